// Task evolve: all the paths side by side in time.
#include "models/tdgl/fields.h"
#include "models/tdgl/results.h"
#include "models/tdgl/tdgl.h"

#include <math.h>

static void plan(const Problem *problem, NacrePlan *plan) {
  for (int k = 0; k < OBSERVABLES; k++) // A running mean has no time average of its own.
    (k == TIME_AVERAGE ? nacre_plan_progress : nacre_plan_series)(
        plan, tdgl_observables[k].name, tdgl_observables[k].long_name, "1");
  nacre_plan_settling(plan, tdgl_observables[MAGNETIZATION].name);
  nacre_plan_settling(plan, tdgl_observables[MEAN_SQUARE].name);
  if (problem->paths == 1)
    return;
  nacre_plan_series(plan, "magnetization_spread", "standard deviation among the paths", "1");
  tdgl_plan_results(plan, "", STANDARD_ERROR);
}

static void check_inputs(MPI_Comm comm, NacreCase *c, const Problem *p, NacreFile *from) {
  if (!from)
    return;
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (nacre_file_shape(from, "phi", shape) != 3)
    nacre_case_refuse(c, "initial.from", "keeps no fields: name a run of task evolve");
  else if (shape[1] != p->equation.ny || shape[2] != p->equation.nx)
    nacre_case_refuse(c, "initial.from", "has grid.nx = %lld and grid.ny = %lld: give the same",
                      (long long)shape[2], (long long)shape[1]);
  else if (shape[0] != 1 && shape[0] != p->paths)
    nacre_case_refuse(c, "initial.from", "has paths = %lld: give the same, or start from one path",
                      (long long)shape[0]);
  else if (p->dt > 0)
    tdgl_refuse_overshoot(c, p, tdgl_read_amplitude(comm, from));
}

static void create(Tdgl *t) {
  tdgl_ensemble_begin(t->ensemble, t->problem.paths, t->problem.start, t->seed, 0, NULL);
}

static void start_from(Tdgl *t, NacreFile *from) {
  int64_t shape[NACRE_MAX_DIMENSIONS];
  nacre_file_shape(from, "phi", shape);
  tdgl_read_phi(t->ensemble, from, shape[0] == 1);
  t->start_amplitude = tdgl_read_amplitude(t->run->comm, from);
  // Counting from 0 again would drive the state with the very noise that made it.
  t->ensemble->step = (int64_t)nacre_file_number(from, "noise_step");
}

static void save(Tdgl *t, NacreFile *checkpoint) {
  tdgl_save_state(t->ensemble, checkpoint, "");
  nacre_file_set_number(checkpoint, "start_amplitude", t->start_amplitude);
}

static void load(Tdgl *t, NacreFile *checkpoint) {
  tdgl_load_state(t->ensemble, checkpoint, "");
  t->start_amplitude = fmax(0, nacre_file_number(checkpoint, "start_amplitude"));
}

// The cubic term pulls a strong starting field down as a / sqrt(1 + 2 chi a^2 t), and the step
// grows with that.
double tdgl_evolve_step_limit(const Tdgl *t) {
  const Problem *p = &t->problem;
  if (p->dt > 0)
    return INFINITY;
  double start = t->start_amplitude;
  double limit = tdgl_good_step(
      &p->equation, start / sqrt(1 + 2 * p->equation.chi * start * start * t->run->time));
  return limit < nacre_case_real(t->run->input, "time.dt_max") ? limit : INFINITY;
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

const TaskHooks tdgl_evolve = {plan, check_inputs, create, start_from, save, load, step, finish};
