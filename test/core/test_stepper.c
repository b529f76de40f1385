#include "check.h"

#include "core/evolution/schedule.h"
#include "core/evolution/stepper.h"
#include "nacre/random.h"

TEST(a_step_that_divides_the_run_never_changes) {
  for (int fixed = 0; fixed < 2; fixed++) {
    NacreStepper stepper = {fixed ? 1e-5 : 0, fixed ? INFINITY : 1e-5, 15};
    int steps = 0;
    for (; nacre_stepper_remaining(&stepper) > 0; steps++)
      expect_near(nacre_stepper_advance(&stepper, 1.1e-5), 1e-5, 0);
    assert_int_equal(steps, 1500000);
    expect_near(nacre_stepper_remaining(&stepper), 0, 0);
  }
}

TEST(steps_follow_a_wandering_limit_and_land_without_a_sliver) {
  for (int trial = 0; trial < 300; trial++) {
    double end = 1 + nacre_random_uniform(trial, 0, 0, 0), limit = 3e-3, last = 0, sum = 0;
    NacreStepper stepper = {0, INFINITY, end};
    int steps = 0, changes = 0;
    for (; nacre_stepper_remaining(&stepper) > 0; steps++) {
      limit *= 1 + 0.005 * nacre_random_normal(trial, 1, 0, steps);
      bool landing = nacre_stepper_remaining(&stepper) < 2 * limit;
      double dt = nacre_stepper_advance(&stepper, limit);
      assert_true(dt <= limit && dt >= (landing ? 0.4 : 0.85) * limit);
      changes += dt != last;
      sum += last = dt;
    }
    expect_near(sum, end, 1e-11);
    expect_near(nacre_stepper_remaining(&stepper), 0, 0);
    assert_true(changes < steps / 20);
  }
}

TEST(a_collapse_is_noticed) {
  NacreStepper stepper = {0, INFINITY, 1};
  assert_true(isinf(nacre_stepper_advance(&stepper, INFINITY)));
  nacre_stepper_advance(&stepper, 1e-3);
  assert_false(nacre_stepper_collapsed(&stepper, 1e-8) ||
               nacre_stepper_collapsed(&stepper, INFINITY));
  assert_true(nacre_stepper_collapsed(&stepper, 1e-11) && nacre_stepper_collapsed(&stepper, NAN));
}

TEST(an_interval_is_met_once_despite_round_off) {
  for (int step = 1; step < 100000; step++)
    assert_int_equal(nacre_interval_passed(0.003, (step - 1) * 1e-4, step * 1e-4), step % 30 == 0);
}

TEST(long_runs_are_written_more_thinly) {
  int samples[2] = {0};
  for (int64_t step = 1; step <= 4000000; step++)
    samples[step > 1000000] += nacre_step_is_written(step);
  assert_int_equal(samples[0], 100000);
  assert_int_equal(samples[1], 100000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_step_that_divides_the_run_never_changes),
      cmocka_unit_test(steps_follow_a_wandering_limit_and_land_without_a_sliver),
      cmocka_unit_test(a_collapse_is_noticed),
      cmocka_unit_test(an_interval_is_met_once_despite_round_off),
      cmocka_unit_test(long_runs_are_written_more_thinly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
