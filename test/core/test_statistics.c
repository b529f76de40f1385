#include "check.h"

#include "core/statistics/statistics.h"
#include "nacre/random.h"
#include "nacre/text.h"

// The first words that Random123 and NumPy's Philox give for these keys and counters.
TEST(draws_are_philox) {
  expect_near(nacre_random_uniform(0, 0, 0, 0), 0x16554d9eca36314cp-64, 0x1p-52);
  expect_near(nacre_random_uniform(1, 2, 3, 4), 0x9c6c7a2a652199cap-64, 0x1p-52);
}

TEST(normal_draws_have_the_right_moments_and_are_unrelated) {
  enum { N = 200000 };
  double mean = 0, square = 0, fourth = 0, related[4] = {0};
  for (int i = 0; i < N; i++) {
    double x = nacre_random_normal(1, 0, i, 0);
    mean += x / N;
    square += x * x / N;
    fourth += x * x * x * x / N;
    for (int k = 0; k < 4; k++)
      related[k] += x * nacre_random_normal(1 + (k == 0), k == 1, i + (k == 2), k == 3) / N;
  }
  expect_near(mean, 0, 4 / sqrt(N));
  expect_near(square, 1, 4 * sqrt(2.0 / N));
  expect_near(fourth, 3, 4 * sqrt(96.0 / N));
  for (int k = 0; k < 4; k++)
    expect_near(related[k], 0, 4 / sqrt(N));
}

TEST(the_mean_is_over_time_not_over_samples) {
  const double times[] = {0, 0.1, 0.2, 3, 4}, line[] = {1, 1.2, NAN, 7, 9}, flat[] = {.1, .1, .1};
  expect_near(nacre_estimate_mean(times, line, 5).mean, 5, 1e-14);
  expect_near(nacre_estimate_mean(times, flat, 3).mean, 0.1, 0);
  expect_near(nacre_estimate_mean(times, flat, 3).error, 0, 0);
  assert_true(isnan(nacre_estimate_mean(times, flat, 1).error));
  assert_true(isnan(nacre_estimate_mean(times, flat, 0).mean));
}

// An Ornstein-Uhlenbeck process of unit variance and correlation time, sampled unevenly, whose mean
// over a time T has variance 2 (T - 1 + exp(-T)) / T^2.
static void check_error_bars(size_t count, double duration, int trials) {
  NACRE_SCOPED double *t = nacre_alloc(count, sizeof *t), *x = nacre_alloc(count, sizeof *x);
  double variance = 0, covered = 0;
  for (int trial = 0; trial < trials; trial++) {
    x[0] = nacre_random_normal(trial, 0, 0, 0);
    for (size_t i = 1; i < count; i++) {
      t[i] = duration * pow((double)i / (double)(count - 1), 1.3);
      double memory = exp(t[i - 1] - t[i]);
      x[i] = memory * x[i - 1] + sqrt(1 - memory * memory) * nacre_random_normal(trial, 0, 0, i);
    }
    NacreEstimate estimate = nacre_estimate_mean(t, x, count);
    variance += estimate.error * estimate.error / trials;
    covered += (fabs(estimate.mean) < 1.96 * estimate.error) / (double)trials;
  }
  expect_near(sqrt(variance / (2 * (duration - 1 + exp(-duration)))) * duration, 1, 0.15);
  expect_near(covered, 0.95, 0.04);
}

TEST(error_bars_allow_for_autocorrelation) {
  check_error_bars(500, 50, 600);
  check_error_bars(6000, 400, 200);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(draws_are_philox),
      cmocka_unit_test(normal_draws_have_the_right_moments_and_are_unrelated),
      cmocka_unit_test(the_mean_is_over_time_not_over_samples),
      cmocka_unit_test(error_bars_allow_for_autocorrelation)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
