// Whole Database Monte Carlo studies, many times over, on a small lattice with the cubic term.
#include "check.h"

#include "models/tdgl/ensemble.h"
#include "models/tdgl/results.h"

#include <string.h>

enum { STUDIES = 2000, STEPS = 40, STORED = 128, CONTROLS = 2 };
// With the first, poor control the samples' error matters most, and with both the database's.
static const Equation EQUATION = {4, 4, 1, 1, 1 + CONTROLS, {1.265, -6, 2}};
static const double DT = 0.04;

// In each study, the first STORED paths are the database, and the others are fresh.
static Table run_studies(void) {
  Table table = tdgl_table_create(MPI_COMM_SELF, STUDIES * 2L * STORED, EQUATION.thetas);
  Ensemble *e = tdgl_ensemble_create(MPI_COMM_SELF, NULL, &EQUATION, 2L * STORED);
  for (int64_t study = 0; study < STUDIES; study++) {
    tdgl_ensemble_begin(e, 2L * STORED, 1, study, 0, NULL);
    for (int step = 0; step < STEPS; step++)
      tdgl_ensemble_step(e, DT, false);
    tdgl_ensemble_observe(e, STEPS * DT, table.records + study * 2 * STORED * table.thetas);
  }
  tdgl_ensemble_destroy(e);
  return table;
}

static Estimate estimate(Record *study, int observable, bool fresh, int samples, int controls) {
  Table stored = {STORED, EQUATION.thetas, study};
  Table sampled = {samples, EQUATION.thetas, study + (fresh ? STORED * EQUATION.thetas : 0)};
  double y[STORED], columns[CONTROLS][2 * STORED];
  tdgl_table_copy(&sampled, observable, 0, y);
  for (int k = 0; k < controls; k++) {
    tdgl_table_copy(&sampled, observable, 1 + k, columns[k]);
    tdgl_table_copy(&stored, observable, 1 + k, columns[k] + samples);
  }
  return tdgl_regress(y, samples, (double *[]){columns[0], columns[1]}, controls, STORED);
}

static void expect_coverage(const Table *all, int observable, bool fresh, int samples,
                            int controls) {
  double *column = tdgl_table_column(all, observable, 0), covered = 0, misses = 0, claimed = 0;
  double truth = tdgl_regress(column, all->paths, NULL, 0, 0).value;
  free(column);
  for (int64_t study = 0; study < STUDIES; study++) {
    Estimate e = estimate(all->records + study * 2 * STORED * all->thetas, observable, fresh,
                          samples, controls);
    covered += e.low <= truth && truth <= e.high;
    misses += pow(e.value - truth, 2);
    claimed += pow(e.error, 2);
  }
  print_message("%s, %d %s paths, %d controls: coverage %.3f, true over claimed error %.3f\n",
                tdgl_observables[observable].name, samples, fresh ? "fresh" : "rerun", controls,
                covered / STUDIES, sqrt(misses / claimed));
  // The standard errors of these two are 0.005 and 0.016.
  expect_near(covered / STUDIES, 0.95, 0.02);
  double caution = 0.5 * controls / samples; // The jackknife's bias.
  expect_near(sqrt(misses / claimed), 1 - caution, 0.07);
}

TEST(intervals_cover_95_times_in_100) {
  Table all = run_studies();
  for (int observable = 0; observable < OBSERVABLES; observable++)
    for (int fresh = 0; fresh < 2; fresh++)
      for (int controls = 1; controls <= CONTROLS; controls++) {
        expect_coverage(&all, observable, fresh, 18, controls);
        expect_coverage(&all, observable, fresh, STORED, controls);
      }
  free(all.records);
}

// Long paths near the transition, of which a few end in another well than their controls do.
// Studies draw from one pool of them, whose mean is the truth.
TEST(few_paths_near_the_transition_are_covered_too) {
  enum { POOL = 3000, LONG_STEPS = 1200, THETAS = 1 + CONTROLS };
  Table pool = tdgl_table_create(MPI_COMM_SELF, POOL, THETAS);
  Ensemble *e = tdgl_ensemble_create(MPI_COMM_SELF, NULL,
                                     &(Equation){8, 8, 1, 1, THETAS, {1.265, 1.35, 1.2}}, POOL);
  tdgl_ensemble_begin(e, POOL, 1, 1, 0, NULL);
  for (int step = 0; step < LONG_STEPS; step++)
    tdgl_ensemble_step(e, DT / 2, false);
  tdgl_ensemble_observe(e, LONG_STEPS * DT / 2, pool.records);
  tdgl_ensemble_destroy(e);
  double mean_coverage = 0;
  for (int observable = 0; observable <= POINT; observable++)
    for (int samples = 18; samples <= 64; samples += 46)
      for (int controls = 1; controls <= CONTROLS; controls++) {
        double truth = tdgl_plain_mean(&pool, observable, 0).value, covered = 0;
        for (int64_t study = 0; study < STUDIES; study++) {
          Record drawn[STORED][THETAS];
          for (int i = 0; i < STORED; i++)
            memcpy(drawn[i],
                   pool.records + THETAS * (int)(POOL * nacre_random_uniform(2, study, i, 0)),
                   sizeof *drawn);
          Estimate found = estimate(*drawn, observable, false, samples, controls);
          covered += found.low <= truth && truth <= found.high;
        }
        print_message("%s, %d paths, %d controls: coverage %.3f\n",
                      tdgl_observables[observable].name, samples, controls, covered / STUDIES);
        expect_near(covered / STUDIES, 0.95, 0.025);
        mean_coverage += covered / STUDIES / 12;
      }
  expect_near(mean_coverage, 0.95, 0.01);
  free(pool.records);
}

TEST(the_interval_of_a_plain_mean_is_students) {
  double y[16];
  for (int i = 0; i < 16; i++)
    y[i] = 3 + (i % 2 ? 1 : -1);
  Estimate e = tdgl_regress(y, 16, NULL, 0, 0);
  expect_near(e.value, 3, 1e-15);
  expect_near(e.error, 1 / sqrt(15), 1e-15);
  expect_near((e.high - e.value) / e.error, 2.131450, 2e-6);
}

TEST(constant_and_repeated_controls_add_nothing) {
  enum { SAMPLES = 20, ALL = 60 };
  double y[2][SAMPLES], x[4][ALL];
  for (int i = 0; i < ALL; i++) {
    x[0][i] = x[1][i] = nacre_random_normal(1, 0, i, 0);
    x[2][i] = 0.1;
    x[3][i] = 5 - 3 * x[0][i];
  }
  for (int i = 0; i < SAMPLES; i++)
    y[0][i] = y[1][i] = x[0][i] + nacre_random_normal(1, 1, i, 0);
  Estimate one = tdgl_regress(y[0], SAMPLES, (double *[]){x[0]}, 1, ALL - SAMPLES);
  Estimate all = tdgl_regress(y[1], SAMPLES, (double *[]){x[2], x[1], x[3]}, 3, ALL - SAMPLES);
  expect_near(all.value, one.value, 1e-14);
  expect_near(all.high, one.high, 1e-14);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(intervals_cover_95_times_in_100),
      cmocka_unit_test(few_paths_near_the_transition_are_covered_too),
      cmocka_unit_test(the_interval_of_a_plain_mean_is_students),
      cmocka_unit_test(constant_and_repeated_controls_add_nothing),
  };
  MPI_Init(NULL, NULL);
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  MPI_Finalize();
  return failures;
}
