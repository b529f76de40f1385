// Task evolve: all the paths side by side in time.
#include "models/tdgl/fields.h"
#include "models/tdgl/results.h"
#include "models/tdgl/tdgl.h"

#include <math.h>

static void plan(const Problem *problem, NacrePlan *plan) {
  for (int k = 0; k < OBSERVABLES; k++)
    nacre_plan_series(plan, tdgl_observables[k].name, tdgl_observables[k].long_name, "1");
  if (problem->paths == 1)
    return;
  nacre_plan_series(plan, "magnetization_spread", "standard deviation among the paths", "1");
  tdgl_plan_results(plan, "", STANDARD_ERROR);
}

static void create(Tdgl *t) {
  tdgl_ensemble_begin(t->ensemble, t->problem.paths, t->problem.start, t->seed, 0, NULL);
}

static void start_from(Tdgl *t, NacreFile *from, const NacreCase *from_case) {
  NacreCase *c = t->run->input;
  const Equation *e = &t->problem.equation;
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (nacre_file_shape(from, "phi", shape) != 3)
    nacre_case_refuse(c, "initial.from", "is a run of task %s, which keeps no fields",
                      nacre_case_text(from_case, "task"));
  else if (shape[1] != e->ny || shape[2] != e->nx)
    nacre_case_refuse(c, "initial.from", "has grid.nx = %lld and grid.ny = %lld: give the same",
                      (long long)shape[2], (long long)shape[1]);
  else if (shape[0] != 1 && shape[0] != t->problem.paths)
    nacre_case_refuse(c, "initial.from", "has paths = %lld: give the same, or start from one path",
                      (long long)shape[0]);
  else
    tdgl_read_phi(t->ensemble, from, shape[0] == 1);
  // Counting from 0 again would drive the state with the very noise that made it.
  t->ensemble->step = (int64_t)nacre_file_number(from, "noise_step");
}

static void save(Tdgl *t, NacreFile *checkpoint) {
  tdgl_save_state(t->ensemble, checkpoint, "");
}

static void load(Tdgl *t, NacreFile *checkpoint) {
  tdgl_load_state(t->ensemble, checkpoint, "");
}

static void step(Tdgl *t, double dt) {
  tdgl_ensemble_step(t->ensemble, dt, t->run->sample_follows);
}

void tdgl_evolve_diagnose(Tdgl *t, NacreValues *values) {
  const Table *table = &t->table;
  tdgl_ensemble_observe(t->ensemble, t->run->time, table->records);
  if (!table->records)
    return;
  Record mean = {0};
  double paths = (double)table->paths, squares = 0;
  for (int k = 0; k < OBSERVABLES; k++) {
    for (int64_t i = 0; i < table->paths; i++)
      mean.of[k] += table->records[i].of[k];
    nacre_values_set(values, tdgl_observables[k].name, mean.of[k] /= paths);
  }
  for (int64_t i = 0; i < table->paths; i++)
    squares += pow(table->records[i].of[MAGNETIZATION] - mean.of[MAGNETIZATION], 2);
  if (table->paths > 1)
    nacre_values_set(values, "magnetization_spread", sqrt(squares / (paths - 1)));
}

// The closing sample has filled the table.
static void finish(Tdgl *t) {
  if (t->table.paths == 1)
    return;
  for (int k = 0; t->table.records && k < OBSERVABLES; k++)
    tdgl_set_result(t->run, "", k, STANDARD_ERROR, tdgl_plain_mean(&t->table, k, 0).error);
  NacreFile *file = nacre_run_create_file(t->run, "paths.h5");
  tdgl_table_write(&t->table, NULL, t->problem.equation.theta, file);
  nacre_run_publish_file(t->run, file);
}

// The paths lie one above another.
void tdgl_evolve_view(NacreFile *file, NacreView *view) {
  (void)file;
  nacre_view_set_box(view, (const char *[]){"path", "y", "x"});
  nacre_view_show(view, "phi");
}

const TaskHooks tdgl_evolve = {plan, create, start_from, save, load, step, finish};
