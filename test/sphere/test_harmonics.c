#include "check.h"
#include "sphere/harmonics.h"

TEST(low_degrees_have_their_closed_forms) {
  const double x = 0.3, s = sqrt(1 - x * x);
  double p[3];
  nacre_harmonic_table(0, 2, 1, &(NacreRing){x, s}, p);
  expect_near(p[2], sqrt(5) * (3 * x * x - 1) / 2, 1e-15);
  nacre_harmonic_table(1, 2, 1, &(NacreRing){x, s}, p);
  expect_near(p[0], sqrt(1.5) * s, 1e-15);
  // The Schmidt P_2^1 is √3 x s, and a real field is twice the real part.
  expect_near(2 * nacre_harmonic_from_schmidt(2, 1) * p[1], sqrt(3) * x * s, 1e-15);
}

// Degree 2200 is past where sin^m θ underflows a double.
TEST(harmonics_are_orthonormal_on_the_rings) {
  enum { LMAX = 2200, RINGS = LMAX / 2 + 1 };
  NacreRing *rings = nacre_rings_create(RINGS);
  for (int m = 0; m < LMAX - 2; m += 800) {
    size_t count = LMAX - m + 1;
    double *p = nacre_alloc(RINGS * count, sizeof *p), norm = 0, overlap = 0;
    nacre_harmonic_table(m, LMAX, RINGS, rings, p);
    for (size_t j = 0; j < RINGS; j++) {
      const double *last = p + (j + 1) * count - 1;
      norm += 2 * rings[j].weight * last[0] * last[0];
      overlap += 2 * rings[j].weight * last[0] * last[-2];
    }
    expect_near(norm, 1, 1e-12);
    expect_near(overlap, 0, 1e-12);
    free(p);
  }
  free(rings);
}

TEST(what_is_said_to_vanish_does_and_little_else) {
  enum { L = 214, RINGS = 160 };
  NacreRing *rings = nacre_rings_create(RINGS);
  double p[L + 1];
  for (int m = 0; m <= L; m++)
    for (int j = 0; j < RINGS; j++) {
      nacre_harmonic_table(m, L, 1, &rings[j], p);
      if (nacre_harmonic_vanishes(L, m, (double)acosl(rings[j].cosine), 1e-14))
        expect_near(p[L - m], 0, 1e-13);
      else
        assert_true(fabs(p[L - m]) > 1e-16);
    }
  free(rings);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(low_degrees_have_their_closed_forms),
                                     cmocka_unit_test(harmonics_are_orthonormal_on_the_rings),
                                     cmocka_unit_test(what_is_said_to_vanish_does_and_little_else)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
