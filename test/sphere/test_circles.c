#include "check.h"
#include "sphere/circles.h"
#include "sphere/layout.h"

#include "nacre/complex.h"

enum { HIGHEST = 130, MOST_ENTRIES = 8 * HIGHEST };

static double complex *pairs(Cell *cell) {
  return (double complex *)cell;
}

// North and south, as the real and imaginary parts.
static double complex plain_sum(Cell *orders, int highest, int radius, double longitude) {
  double complex sum = 0;
  for (ptrdiff_t m = 0; m <= highest; m++) {
    const double complex wave = (m ? 2 : 1) * cexp(I * (double)m * longitude);
    const double even = creal(wave * pairs(orders + 2 * m)[radius]);
    const double odd = creal(wave * pairs(orders + 2 * m + 1)[radius]);
    sum += CMPLX(even + odd, even - odd);
  }
  return sum;
}

static void there_and_back(NacreCut cut, int highest) {
  static Cell orders[MOST_ENTRIES], back[MOST_ENTRIES], *in[MOST_ENTRIES], *out[MOST_ENTRIES];
  const int longitudes = cut.circles * cut.points;
  Circles c = nacre_circles_create_double(cut, 1);
  Cell *grid = nacre_alloc(cut.circles * c.circle_stride, sizeof(Cell));
  assert_true(nacre_circles_entries(cut) <= MOST_ENTRIES);
  for (int line = 0; line < nacre_circles_entries(cut); line++) {
    in[line] = orders + line;
    out[line] = back + line;
    orders[line] = (Cell){0};
    for (int k = 0; k < CELL_REALS && line / 2 <= highest; k += line < 2 ? 2 : 1)
      orders[line].real[k] = nacre_random_normal(highest, line, k, 0);
  }
  nacre_circles_spread_double(&c, in, 1, 1, grid);
  for (int circle = 0; circle < cut.circles; circle++) {
    Cell *cells = grid + circle * c.circle_stride;
    nacre_fft_to_points_double(&c.fft, cells, 1, 1);
    for (int j = 0; j < cut.points; j++) {
      const double longitude = 2 * M_PI * (j * cut.circles + circle) / longitudes;
      const int radius = j % CELL_RADII;
      expect_near(cabs(pairs(cells + j)[radius] - plain_sum(orders, highest, radius, longitude)), 0,
                  1e-11);
    }
    nacre_fft_to_waves_double(&c.fft, cells, 1, 1);
  }
  nacre_circles_collect_double(&c, out, 1, 1, grid, 0.25 / longitudes);
  for (int line = 0; line / 2 <= highest; line++)
    for (int k = 0; k < CELL_REALS; k++)
      expect_near(back[line].real[k], orders[line].real[k], 1e-13);
  free(grid);
  nacre_circles_destroy_double(&c);
}

TEST(the_chosen_cuts_dealias_and_match_plain_sums) {
  for (int highest = 0; highest <= HIGHEST; highest++) {
    const NacreCut cut = nacre_cut(highest);
    assert_true(cut.circles * cut.points > 3 * highest);
    there_and_back(cut, highest);
  }
}

// Each radix comes first, and in a circle both with and without twiddles.
TEST(every_radix_matches_plain_sums) {
  const int radices[] = {1, 3, 4, 5, 6, 7, 8, 10, 12};
  for (size_t a = 0; a < NACRE_COUNT(radices); a++)
    for (size_t b = 0; b < NACRE_COUNT(radices); b++) {
      there_and_back((NacreCut){radices[a], radices[b]}, (radices[a] * radices[b] - 1) / 3);
      there_and_back((NacreCut){1, radices[a] * radices[b]}, (radices[a] * radices[b] - 1) / 3);
    }
}

TEST(every_degree_has_a_cut_and_every_stored_ring_has_passes) {
  for (int lmax = 1; lmax < 10000; lmax += 1 + lmax / 40) {
    const NacreCut cut = nacre_cut(lmax);
    assert_true(cut.circles * cut.points > 3 * lmax);
  }
  for (int lmax = 1; lmax < 2500; lmax += 1 + lmax / 40) {
    NacreLayout layout = nacre_layout_create((NacreSphere){5, lmax, 1, false, 6, 7});
    const NacreRadices radices = nacre_radices(layout.longitudes);
    int length = 1;
    for (int pass = 0; pass < radices.passes; pass++)
      length *= radices.of[pass];
    assert_int_equal(length, layout.longitudes);
    nacre_layout_destroy(&layout);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_chosen_cuts_dealias_and_match_plain_sums),
      cmocka_unit_test(every_radix_matches_plain_sums),
      cmocka_unit_test(every_degree_has_a_cut_and_every_stored_ring_has_passes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
