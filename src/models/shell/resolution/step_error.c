// The two tries end with different energies. Over the step, that difference acts as a false power,
// and its share of the true budget is about the error that it leaves in the averages.
//
// A long step also leaves ripples by the walls. They look like too few radii, but more radii only
// make them worse.
#include "models/shell/resolution/step_error.h"

#include "models/shell/resolution/errors.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/stepper.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A try costs two steps and two changes of step. Tries thin out until that is about 1% of the run.
enum { FIRST_TRY = 8, FIRST_TRY_OF_FIXED_STEP = 32, LONGEST_WAIT = 500, CORIOLIS_COST = 8 };

// A factor below this would only hide some other fault.
static const double LEAST_FACTOR = 0.1;

// All that a step changes.
typedef struct {
  int count;
  struct Copy {
    double *array, *kept;
    size_t bytes;
  } * copies;
  double last_dt;
} Backup;

static void keep(const Shell *s, Backup *backup, double *array, int rows) {
  const size_t bytes = s->layout.field_size / s->layout.sphere.nr * rows * sizeof *array;
  backup->copies[backup->count++] =
      (struct Copy){array, memcpy(shell_alloc_rows(s, rows), array, bytes), bytes};
}

static Backup back_up(const Shell *s) {
  const Physics *physics = s->physics;
  const History *history = shell_history(s);
  Backup backup = {0, nacre_alloc(2 * (size_t)physics->variable_count + 2, sizeof *backup.copies),
                   history->dt};
  for (int part = 0; part <= physics->variable_count; part++) {
    const bool walls = part == physics->variable_count;
    const int rows = walls ? physics->wall_unknowns : s->layout.sphere.nr;
    keep(s, &backup, walls ? s->on_walls : s->state[part], rows);
    if (shell_scheme(s->run->input)->keeps_tendency)
      keep(s, &backup, history->tendency[part], rows);
  }
  return backup;
}

static void restore(const Shell *s, Backup *backup) {
  for (const struct Copy *copy = backup->copies; copy < backup->copies + backup->count; copy++) {
    memcpy(copy->array, copy->kept, copy->bytes);
    free(copy->kept);
  }
  free(backup->copies);
  shell_history(s)->dt = backup->last_dt;
}

typedef struct {
  double energy, largest_power, radial_error;
} Outcome;

// Core moves the run's time on only after the hook returns, so here it is moved and put back.
static Outcome try_steps(Shell *s, double time, double dt, int count) {
  for (int k = 0; k < count; k++) {
    shell_step(s, s->run->time, dt / count);
    s->run->time = time + (k + 1) * dt / count;
  }
  double **details;
  const Totals *totals = shell_present_details(s, &details);
  const FieldTotals *flow = &totals->fields[VELOCITY];
  Outcome outcome = {flow->poloidal_energy + flow->toroidal_energy, flow->dissipation};
  for (int k = 0; k < s->physics->series_count; k++)
    if (s->physics->series[k].is_power)
      outcome.largest_power = fmax(outcome.largest_power, fabs(totals->series[k]));
  if (nacre_rank(s->run->comm) == 0)
    outcome.radial_error =
        shell_truncation_error(s, (const double *const *)details, IN_RADIUS, s->layout.sphere.nr);
  MPI_Bcast(&outcome.radial_error, 1, MPI_DOUBLE, 0, s->run->comm);
  shell_free_details(details);
  s->run->time = time;
  shell_borrow_transform(s);
  return outcome;
}

static double step_with_error(Shell *s, double time, double dt) {
  Backup backup = back_up(s);
  const Outcome halves = try_steps(s, time, dt, 2);
  restore(s, &backup);
  const Outcome whole = try_steps(s, time, dt, 1);
  const double share_left = pow(0.5, shell_scheme(s->run->input)->order);
  // A rigid rotation has no budget, and a fluid at rest only round-off.
  const double scale = dt * whole.largest_power + 1e-4 * whole.energy + 1e-20;
  s->control.step_tail = fmax(whole.radial_error - halves.radial_error, 0);
  s->control.tried_at = (double)s->run->step;
  return fmax(fabs(whole.energy - halves.energy) / (1 - share_left) / scale, s->control.step_tail);
}

static void adjust(Shell *s, double error) {
  Control *control = &s->control;
  const double aim = SHELL_TOLERANCE_OF_AVERAGES / 4;
  const double change = pow(aim / error, 1.0 / shell_scheme(s->run->input)->order);
  const double before = control->step_factor;
  if (error > 2 * aim || error < aim / 2)
    control->step_factor = fmin(fmax(before * fmin(fmax(change, 0.5), 1.25), LEAST_FACTOR), 1);
  if (control->step_factor >= before)
    return;
  nacre_run_log(s->run,
                "At time %g the step's error is %.2g%%, so it is cut to %.2g of the stable one.",
                s->run->time, 100 * error, control->step_factor);
  control->next_try = (double)s->run->step + 2 * FIRST_TRY;
  if (error > 3 * SHELL_TOLERANCE_OF_AVERAGES)
    nacre_run_restart_averages(s->run);
}

void shell_judged_step(Shell *s, double time, double dt) {
  Control *control = &s->control;
  const NacreCase *c = s->run->input;
  const bool fixed = nacre_case_has(c, "time.dt");
  const double cost = shell_coriolis_is_implicit(c) ? CORIOLIS_COST : 1,
               step = (double)s->run->step;
  const double stages = shell_scheme(c)->stages, slower = cost * 4 / stages;
  if (control->next_try == 0)
    control->next_try = slower * (fixed ? FIRST_TRY_OF_FIXED_STEP : FIRST_TRY);
  if (step < control->next_try) {
    shell_step(s, time, dt);
    return;
  }
  const double error = step_with_error(s, time, dt);
  control->next_try = step + fmin(2 * step + FIRST_TRY, slower * LONGEST_WAIT);
  control->step_error =
      control->step_error > 0 && fixed ? (control->step_error + error) / 2 : error;
  // A user who raises time.courant has chosen speed.
  if (!fixed && nacre_case_real(c, "time.courant") <= 1)
    adjust(s, error);
}
