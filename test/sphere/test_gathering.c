#include "check.h"
#include "sphere/radial.h"

enum { NR = 49 };

static double wave(int order, double r) {
  return pow(M_PI, order) * sin(M_PI * (r - 2) + order * M_PI_2);
}

static NacreRadial gathered(void) {
  return nacre_radial_create_gathered(NR, 2, 3, (NacreGathering){2.7, 0.15});
}

// The wave is 0 on both walls, and so is its second derivative.
TEST(derivatives_follow_the_chain_rule) {
  NacreRadial radial = gathered();
  const NacreWalls kinds[] = {{0}, {2, {{{1}, {0, 0, 1}}, {{1}, {0, 0, 1}}}}};
  for (int k = 0; k < 2; k++)
    for (int order = 0; order <= (k ? 4 : 1); order++) {
      NacreMatrix matrix = nacre_radial_derivative(&radial, &kinds[k], order, NR - 2, radial.r + 1);
      for (int i = 0; i < NR - 2; i++) {
        double sum = 0;
        for (int j = 1; j < NR - 1; j++)
          sum += nacre_matrix_row(matrix, i)[j] * wave(0, radial.r[j]);
        expect_near(sum, wave(order, radial.r[i + 1]), 1e-12 * pow(300, order));
      }
      free(matrix.entry);
    }
  nacre_radial_destroy(&radial);
}

TEST(both_sets_of_weights_integrate) {
  NacreRadial radial = gathered();
  double whole = 0, interior = 0;
  for (int i = 0; i < NR; i++) {
    whole += radial.weight[i] * exp(radial.r[i]);
    interior += radial.interior_weight[i] * exp(radial.r[i]);
  }
  expect_near(whole, exp(3) - exp(2), 1e-12);
  expect_near(interior, exp(3) - exp(2), 1e-12);
  nacre_radial_destroy(&radial);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(derivatives_follow_the_chain_rule),
                                     cmocka_unit_test(both_sets_of_weights_integrate)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
