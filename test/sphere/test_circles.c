#include "check.h"
#include "sphere/circles.h"

#include <complex.h>

enum { POINTS = 8, ORDERS = (2 * NACRE_MOST_WRAPS + 1) * POINTS / 2 + 1 };

static double complex *pairs(Cell *cell) {
  return (double complex *)cell;
}

// The wave of order m, which may be negative, as the FFT takes it.
static double complex ring_wave(Cell *orders, int m, int radius) {
  const ptrdiff_t line = 2 * (ptrdiff_t)abs(m);
  const double complex even = pairs(orders + line)[radius], odd = pairs(orders + line + 1)[radius];
  return m < 0 ? conj(even + odd) + I * conj(even - odd) : even + odd + I * (even - odd);
}

static void compare_with_sums(const Circles *c, Cell *orders, int highest, Cell *grid) {
  for (int circle = 0; circle < c->cut.circles; circle++)
    for (int radius = 0; radius < CELL_RADII; radius++) {
      double complex waves[POINTS] = {0};
      for (int m = -highest; m <= highest; m++)
        waves[m & (POINTS - 1)] += ring_wave(orders, m, radius) *
                                   cexp(2 * M_PI * I * m * nacre_cut_turn(c->cut, circle) / POINTS);
      for (int k = 0; k < POINTS; k++)
        expect_near(cabs(pairs(grid + circle * c->circle_stride + k)[radius] - waves[k]), 0, 1e-12);
    }
}

// Every number of wraps, with odd and even numbers of circles.
TEST(spreading_matches_plain_sums_and_collecting_undoes_it) {
  for (int highest = 0; highest < ORDERS - 1; highest++) {
    const NacreCut cut = {3 * highest / POINTS + 1, POINTS, (highest + POINTS / 2) / POINTS};
    Circles c = nacre_circles_create_double(cut, 1);
    Cell *grid = nacre_alloc(cut.circles * c.circle_stride, sizeof(Cell));
    Cell orders[2 * ORDERS] = {0}, back[2 * ORDERS] = {0}, *in[2 * ORDERS], *out[2 * ORDERS];
    for (int line = 0; line < 2 * ORDERS; line++) {
      in[line] = orders + line;
      out[line] = back + line;
      for (int k = 0; k < CELL_REALS && line / 2 <= highest; k += line < 2 ? 2 : 1)
        orders[line].real[k] = nacre_random_normal(highest, line, k, 0);
    }
    nacre_circles_spread_double(&c, in, 1, grid);
    compare_with_sums(&c, orders, highest, grid);
    nacre_circles_collect_double(&c, out, 1, grid, 0.25 / cut.circles);
    for (int line = 0; line / 2 <= highest; line++)
      for (int k = 0; k < CELL_REALS; k++)
        expect_near(back[line].real[k], orders[line].real[k], 1e-13);
    free(grid);
    nacre_circles_destroy_double(&c);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(spreading_matches_plain_sums_and_collecting_undoes_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
