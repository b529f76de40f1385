// The bits of nacre_random_normals, which stored results depend on, at one width of vector.
#define nacre_random_normals normals_of_this_width
#include "core/base/normals.c" // NOLINT(bugprone-suspicious-include)

#include "check.h"

TEST(runs_never_change) {
  enum { COUNT = 1600 };
  float normals[COUNT];
  uint64_t hash = 0;
  for (uint64_t run = 0; run < 1000; run++) {
    nacre_random_normals(1, 2, run, run, COUNT, 1, normals);
    for (int k = 0; k < COUNT; k++) {
      uint32_t bits;
      memcpy(&bits, &normals[k], sizeof bits);
      hash = 31 * hash + bits;
    }
  }
  assert_int_equal(hash, 0x17b38284804c7d5c);
}

// A radius's word is rounded to 24 bits first, and an angle's has 23, so these stand for all.
TEST(every_radius_and_direction_is_the_same_with_or_without_fused_arithmetic) {
  Words lanes = {0}, sums = {0};
  for (int k = 0; k < FLOATS; k++)
    lanes[k] = k;
  for (int shift = 0; shift <= 8; shift++)
    for (uint32_t digits = shift ? 1 << 23 : 0; digits < 1 << 24; digits += FLOATS) {
      Words bits = (lanes + digits) << shift;
      Floats radii, cosines, sines;
      find_squared_radii(1, &bits, &radii);
      radii = square_root(radii);
      find_directions(1, &bits, &cosines, &sines);
      sums += ((Words)radii + 1009 * (Words)cosines + 1000003 * (Words)sines) * (bits | 1);
    }
  uint32_t sum = 0;
  for (int k = 0; k < FLOATS; k++)
    sum += sums[k];
  assert_int_equal(sum, 0x45697bed);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(runs_never_change),
      cmocka_unit_test(every_radius_and_direction_is_the_same_with_or_without_fused_arithmetic),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
