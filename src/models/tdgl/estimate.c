// Task estimate: a few paths at a new theta, with a database's values as control variates.
#include "models/tdgl/results.h"
#include "models/tdgl/tdgl.h"
#include "nacre/random.h"

#include <stdlib.h>
#include <string.h>

#define PLAIN "plain_"

static const char *const endings[] = {"",      STANDARD_ERROR,        "_low",
                                      "_high", "_variance_reduction", "_net_variance_reduction"};

static void plan(const Problem *problem, NacrePlan *plan) {
  tdgl_batches_plan(problem, plan);
  for (size_t k = 0; k < NACRE_COUNT(endings); k++)
    tdgl_plan_results(plan, "", endings[k]);
  tdgl_plan_results(plan, PLAIN, "");
  tdgl_plan_results(plan, PLAIN, STANDARD_ERROR);
  nacre_plan_result(plan, "database_paths");
}

// Chooses without replacement, in rising order: Knuth's selection sampling.
static int64_t *pick_paths(uint64_t seed, int64_t wanted, int64_t stored) {
  int64_t *picks = nacre_alloc(wanted, sizeof *picks);
  for (int64_t path = 0, count = 0; count < wanted; path++)
    if (nacre_random_uniform(seed, 0, path, 0) < (double)(wanted - count) / (double)(stored - path))
      picks[count++] = path;
  return picks;
}

static Database open_database(MPI_Comm comm, NacreCase *c, const Problem *p) {
  Database database = tdgl_database_open(comm, c, p);
  if (!p->fresh && p->paths > database.table.paths)
    nacre_case_refuse(c, "paths", "is more than the database's %lld",
                      (long long)database.table.paths);
  return database;
}

static void check_inputs(MPI_Comm comm, NacreCase *c, const Problem *p, NacreFile *from) {
  (void)from;
  free(open_database(comm, c, p).table.records);
}

static void create(Tdgl *t) {
  t->database = open_database(t->run->comm, t->run->input, &t->problem);
  if (t->problem.fresh || nacre_case_refused(t->run->input))
    return;
  t->picks = pick_paths(t->seed, t->problem.paths, t->database.table.paths);
  t->seed = t->database.seed;
}

// What the paths of a half-done estimate depend on, apart from its case.
static void save(Tdgl *t, NacreFile *checkpoint) {
  Table done = tdgl_batches_table(t);
  tdgl_table_write(&done, NULL, t->problem.equation.theta, checkpoint);
  tdgl_batches_save(t, checkpoint);
  nacre_file_set_number(checkpoint, "database_paths", (double)t->database.table.paths);
  tdgl_write_seed(checkpoint, t->database.seed);
}

static void load(Tdgl *t, NacreFile *checkpoint) {
  if (nacre_file_number(checkpoint, "database_paths") != (double)t->database.table.paths ||
      tdgl_read_seed(checkpoint) != t->database.seed)
    nacre_case_refuse(t->run->input, "database",
                      "is not the one that this run began with, which had seed %llu and %.0f "
                      "paths: put that back, or give -o a new folder",
                      (unsigned long long)tdgl_read_seed(checkpoint),
                      nacre_file_number(checkpoint, "database_paths"));
  tdgl_batches_load(t, checkpoint);
}

// Each path at the estimate's theta and then at each control, which a rerun path has in store.
static Table gather_samples(const Tdgl *t) {
  const Problem *p = &t->problem;
  const Table *stored = &t->database.table;
  Table samples = tdgl_table_create(t->run->comm, p->paths, 1 + p->controls);
  for (int64_t i = 0; samples.records && i < p->paths; i++) {
    Record *row = samples.records + i * samples.thetas;
    memcpy(row, t->table.records + i * t->table.thetas, t->table.thetas * sizeof *row);
    for (int k = 0; t->picks && k < p->controls; k++)
      row[1 + k] = stored->records[t->picks[i] * stored->thetas +
                                   tdgl_database_find(&t->database, p->control[k])];
  }
  return samples;
}

// With the `count` controls from `first` on.
static Estimate regress(const Tdgl *t, const Table *samples, int observable, int first, int count) {
  const Table *stored = &t->database.table;
  double *y = tdgl_table_column(samples, observable, 0), *x[MOST_CONTROLS] = {0};
  for (int k = 0; k < count; k++) {
    int column = tdgl_database_find(&t->database, t->problem.control[first + k]);
    x[k] = nacre_alloc(samples->paths + stored->paths, sizeof(double));
    tdgl_table_copy(samples, observable, 1 + first + k, x[k]);
    tdgl_table_copy(stored, observable, column, x[k] + samples->paths);
  }
  Estimate estimate = tdgl_regress(y, samples->paths, x, count, stored->paths);
  for (int k = 0; k < count; k++)
    free(x[k]);
  free(y);
  return estimate;
}

static void set_results(const Tdgl *t, const Table *samples) {
  for (int k = 0; samples->records && k < OBSERVABLES; k++) {
    Estimate e = regress(t, samples, k, 0, t->problem.controls);
    const double values[] = {e.value, e.error, e.low, e.high, e.reduction, e.net_reduction};
    for (size_t j = 0; j < NACRE_COUNT(endings); j++)
      tdgl_set_result(t->run, "", k, endings[j], values[j]);
  }
  tdgl_set_plain_means(t->run, PLAIN, samples, 0);
}

static void write_samples(const Tdgl *t, const Table *samples, NacreFile *file) {
  const Problem *p = &t->problem;
  double thetas[MOST_THETAS] = {p->equation.theta[0]};
  memcpy(thetas + 1, p->control, sizeof p->control);
  double *numbers = t->picks ? nacre_alloc(p->paths, sizeof *numbers) : NULL;
  for (int64_t i = 0; numbers && i < p->paths; i++)
    numbers[i] = (double)t->picks[i];
  tdgl_table_write(samples, numbers, thetas, file);
  free(numbers);
}

static void write_single_reductions(const Tdgl *t, const Table *samples, NacreFile *file) {
  const Problem *p = &t->problem;
  for (int k = 0; k < OBSERVABLES; k++) {
    double reductions[MOST_CONTROLS] = {0};
    for (int j = 0; samples->records && j < p->controls; j++)
      reductions[j] = regress(t, samples, k, j, 1).reduction;
    char *name = nacre_format("%s_variance_reduction", tdgl_observables[k].name);
    NacreArray array = {name,
                        "variance reduction with one control alone",
                        "1",
                        1,
                        {{"control", p->controls, p->control, "theta of the control", "1"}}};
    nacre_file_write_whole(file, &array, reductions);
    free(name);
  }
}

static void finish(Tdgl *t) {
  NacreRun *run = t->run;
  nacre_values_set(&run->results, "paths_done", (double)t->paths_done);
  if (t->paths_done < t->problem.paths)
    return;
  nacre_values_set(&run->results, "database_paths", (double)t->database.table.paths);
  Table samples = gather_samples(t);
  set_results(t, &samples);
  NacreFile *file = nacre_run_create_file(run, "paths.h5");
  write_samples(t, &samples, file);
  write_single_reductions(t, &samples, file);
  nacre_run_publish_file(run, file);
  free(samples.records);
}

const TaskHooks tdgl_estimate = {plan, check_inputs,      create, NULL, save,
                                 load, tdgl_batches_step, finish};
