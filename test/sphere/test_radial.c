#include "check.h"
#include "sphere/derivative.h"
#include "sphere/layout.h"
#include "sphere/radial.h"

enum { NR = 21 };

// The derivative of `order` of sin(k (r - 2)).
static double wave(double k, int order, double r) {
  return pow(k, order) * sin(k * (r - 2) + order * M_PI_2);
}

static void expect_derivatives(const NacreWalls *walls, double k, double inner, double outer) {
  NacreRadial radial = nacre_radial_create(NR, 2, 3);
  const double at[] = {2, 2.3, 2.95};
  for (int order = 0; order <= 4; order++) {
    NacreMatrix d = nacre_radial_derivative(&radial, walls, order, 3, at);
    for (int i = 0; i < 3; i++) {
      const double *row = nacre_matrix_row(d, i);
      double sum = row[0] * inner + row[NR - 1] * outer;
      for (int j = 1; j < NR - 1; j++)
        sum += row[j] * wave(k, 0, radial.r[j]);
      expect_near(sum, wave(k, order, at[i]), 1e-13 * pow(300, order));
    }
    free(d.entry);
  }
  nacre_radial_destroy(&radial);
}

TEST(derivatives_follow_each_kind_of_wall) {
  expect_derivatives(&nacre_walls_value, 2, 0, wave(2, 0, 3));
  expect_derivatives(&(NacreWalls){1, {{{0, -1}}, {{3, 1}}}}, 2, -2,
                     3 * wave(2, 0, 3) + wave(2, 1, 3));
  expect_derivatives(&(NacreWalls){2, {{{1}, {0, 0, 1}}, {{1}, {0, 0, 1}}}}, M_PI, 0, 0);
  expect_derivatives(&(NacreWalls){0}, 2, 5, 7);
}

TEST(weights_integrate) {
  for (int nr = 16; nr <= 17; nr++) {
    NacreRadial radial = nacre_radial_create(nr, 2, 3);
    double sum = 0;
    for (int i = 0; i < nr; i++)
      sum += radial.weight[i] * exp(radial.r[i]);
    expect_near(sum, exp(3) - exp(2), 1e-13);
    nacre_radial_destroy(&radial);
  }
}

TEST(coefficients_pick_out_a_polynomial) {
  NacreRadial radial = nacre_radial_create(NR, -1, 1);
  NacreMatrix matrix = nacre_radial_coefficients(NR);
  for (int degree = 0; degree < NR; degree++)
    for (int k = 0; k < NR; k++) {
      double sum = 0;
      for (int i = 0; i < NR; i++)
        sum += nacre_matrix_row(matrix, k)[i] * cos(degree * acos(radial.r[i]));
      expect_near(sum, k == degree, 1e-13);
    }
  free(matrix.entry);
  nacre_radial_destroy(&radial);
}

TEST(the_folded_slope_matches_the_whole_matrix) {
  enum { WIDTH = NACRE_PANEL_WIDTH };
  for (int nr = 5; nr <= 12; nr++) {
    NacreRadial radial = nacre_radial_create(nr, 2, 3);
    NacreMatrix whole =
        nacre_radial_derivative(&radial, &nacre_walls_value, 1, nr - 2, radial.r + 1);
    NacreDerivative slope = nacre_derivative_create(whole);
    double *in = nacre_alloc(nr, WIDTH * sizeof *in), *out = nacre_alloc(nr, WIDTH * sizeof *out);
    for (int k = 0; k < nr * WIDTH; k++)
      in[k] = nacre_random_normal(1, 0, k, 0);
    nacre_matrix_apply(whole, WIDTH, in, out);
    nacre_derivative_apply(&slope, WIDTH, in, in, NULL);
    for (int k = 0; k < (nr - 2) * WIDTH; k++)
      expect_near(in[k], out[k], 1e-11);
    free(in);
    free(out);
    free(whole.entry);
    nacre_derivative_destroy(&slope);
    nacre_radial_destroy(&radial);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(derivatives_follow_each_kind_of_wall),
                                     cmocka_unit_test(weights_integrate),
                                     cmocka_unit_test(the_folded_slope_matches_the_whole_matrix),
                                     cmocka_unit_test(coefficients_pick_out_a_polynomial)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
