#include "check.h"

#include "core/statistics/history.h"
#include "nacre/random.h"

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

static NacreColumn columns[] = {{"line", .averaged = true}, {"constant", .averaged = true}};
static const NacrePlan plan = {.column_count = 2, .columns = columns};

TEST(the_mean_is_over_time_and_passes_over_gaps) {
  NacreHistory history = nacre_history_create(&plan);
  nacre_history_add(&history, (NacreMoment){1, 1}, (double[]){2, 0.1});
  nacre_history_add(&history, (NacreMoment){2, 2}, (double[]){NAN, 0.1});
  nacre_history_add(&history, (NacreMoment){5, 3}, (double[]){6, 0.1});
  double bins[5];
  expect_near(nacre_history_bins(&history, 0, 0, 5, 5, bins), 5, 1e-15);
  expect_near(bins[0], 2, 0);
  expect_near(bins[1], 5, 1e-15);
  expect_near(nacre_history_bins(&history, 1, 0.3, 4.9, 3, bins), 0.1, 0);
  assert_true(isnan(nacre_history_bins(&history, 0, 1, 2, 1, bins)));
  nacre_history_destroy(&history);
}

TEST(a_long_history_stays_small_and_keeps_its_integrals) {
  NacreHistory history = nacre_history_create(&plan);
  double time = 0, mean;
  for (int step = 1; step <= 100000; step++) {
    double before = time;
    time += nacre_random_uniform(1, 0, 0, step);
    nacre_history_add(&history, (NacreMoment){time, step}, (double[]){(before + time) / 2, 0.1});
  }
  assert_in_range(history.count, 4096, 8192);
  double from = history.times[nacre_history_edge(&history, (NacreMoment){INFINITY, 30000})];
  expect_near(nacre_history_bins(&history, 0, from, time, 1, &mean), (from + time) / 2, 1e-8);
  expect_near(nacre_history_bins(&history, 1, from, time, 1, &mean), 0.1, 0);
  nacre_history_destroy(&history);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(draws_are_philox),
      cmocka_unit_test(normal_draws_have_the_right_moments_and_are_unrelated),
      cmocka_unit_test(the_mean_is_over_time_and_passes_over_gaps),
      cmocka_unit_test(a_long_history_stays_small_and_keeps_its_integrals)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
