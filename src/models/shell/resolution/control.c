#include "models/shell/resolution/control.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/plan.h"
#include "models/shell/resolution/change.h"
#include "models/shell/resolution/errors.h"
#include "models/shell/resolution/sizes.h"
#include "models/shell/step/stepper.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stddef.h>

// In stages, between looks at the spectra. A look costs about one.
enum { SHORTEST_WAIT = 8, LONGEST_WAIT = 80 };

// Errors are shares of the tolerance. It is their mean over time that spoils the averages, so each
// is summed over the steps, as in Page's CUSUM test. A size grows once its error has been above
// REFINE, or shrinks once a smaller one's has been below COARSEN, by an allowance in all.
static const double REFINE = 0.85, COARSEN = 0.7;
// The allowances are these shares of the steps so far, and at least so many steps.
static const double REFINE_SHARE = 0.02, COARSEN_SHARE = 0.03, REFINE_STEPS = 3, COARSEN_STEPS = 12;

// A single look past OUTGROWN spoils the averages. A size changes by one NOTCH, or by a few.
static const double OUTGROWN = 4, NOTCH = 1.08;

// A long transient has this many times the tolerance, while its means drift by over DRIFT from one
// span of time to the next. Each span is SPAN_SHARE of the time before it.
static const double TRANSIENT_SLACK[] = {[IN_RADIUS] = 2, [IN_DEGREE] = 4};
static const double DRIFT = 0.08, SPAN_SHARE = 0.25, LEAST_SPAN_STEPS = 80;

static const char *const size_keys[] = {"grid.nr", "grid.lmax"};

static GridSize size_of(const Shell *s) {
  return (GridSize){{s->layout.sphere.nr, s->layout.sphere.lmax}};
}

// Counts of steps below are in those of ars343. One of cnab2 is about a quarter as long.
static double in_long_steps(const Shell *s, double steps) {
  return steps * shell_scheme(s->run->input)->stages / 4;
}

void shell_choose_first_grid(Shell *s, const NacreSphere *from) {
  const GridSizes *sizes = s->sizes;
  GridSize size = sizes->first;
  for (int d = IN_RADIUS; d <= IN_DEGREE && from; d++)
    size.of[d] = (int)nacre_least(nacre_most(size.of[d], d == IN_RADIUS ? from->nr : from->lmax),
                                  sizes->most.of[d]);
  shell_reset_grid(s, size);
}

// The walls' data are found once, on the first grid, and must then stay whole.
static double highest_imposed_degree(const Shell *s) {
  const int rows = s->physics->imposed_rows;
  double largest = 0, degree = 0;
  for (int pass = 0; pass < 2; pass++) {
    FOR_PANELS(panel, s)
      for (int at = 0; at < rows * panel->width && panel->l > 0; at++) {
        const double size = fabs(shell_rows(s, s->imposed, rows, panel)[at]);
        largest = pass ? largest : fmax(largest, size);
        degree = pass && size > 1e-4 * largest + 1e-12 ? fmax(degree, panel->l) : degree;
      }
    MPI_Allreduce(MPI_IN_PLACE, pass ? &degree : &largest, 1, MPI_DOUBLE, MPI_MAX, s->run->comm);
  }
  return degree;
}

static bool has_end(const Shell *s) {
  return nacre_case_has(s->run->input, "time.end") || nacre_case_has(s->run->input, "time.steps");
}

void shell_begin_control(Shell *s) {
  s->control.least_lmax = highest_imposed_degree(s);
  s->control.in_transient = !has_end(s);
}

// ---- Looking at the flow.

typedef struct {
  double error[2], smaller_error[2]; // As shares of the tolerance: now, and one size down.
  double energy, slow[SLOW_QUANTITIES];
} Look;

static int smaller_size(const Shell *s, int d) {
  const int size = size_of(s).of[d];
  const double least = fmax(s->sizes->least.of[d], d == IN_DEGREE ? s->control.least_lmax : 0);
  return (int)nacre_least(size, shell_round_size(d, fmax(fmin(size / NOTCH - 2, size - 4), least)));
}

static Look look(const Shell *s) {
  double **details;
  const Totals *totals = shell_present_details(s, &details);
  const FieldTotals *flow = &totals->fields[VELOCITY], *heat = &totals->fields[TEMPERATURE];
  Look found = {.energy = flow->poloidal_energy + flow->toroidal_energy};
  found.slow[0] = found.energy;
  found.slow[1] = flow->poloidal_energy;
  found.slow[2] =
      fabs(heat->wall_value[INNER] - heat->wall_value[OUTER]) + fabs(heat->wall_flux[OUTER]);
  for (int d = IN_RADIUS; d <= IN_DEGREE && nacre_rank(s->run->comm) == 0; d++) {
    const double *const *spectra = (const double *const *)details;
    found.error[d] =
        shell_truncation_error(s, spectra, d, size_of(s).of[d]) / SHELL_TOLERANCE_OF_AVERAGES;
    found.smaller_error[d] =
        shell_truncation_error(s, spectra, d, smaller_size(s, d)) / SHELL_TOLERANCE_OF_AVERAGES;
  }
  shell_free_details(details);
  MPI_Bcast(&found, sizeof found, MPI_BYTE, 0, s->run->comm);
  return found;
}

// The transient is over once two spans of time in a row have about the same means.
static void follow_transient(const Shell *s, Control *control, const Look *found, double steps) {
  const double time = s->run->time;
  control->span_steps += steps;
  for (int k = 0; k < SLOW_QUANTITIES; k++)
    control->span_sum[k] += steps * found->slow[k];
  if (control->span_steps < LEAST_SPAN_STEPS || time < control->span_start * (1 + SPAN_SHARE))
    return;
  bool drifts = s->accelerated_since > 0;
  for (int k = 0; k < SLOW_QUANTITIES; k++) {
    const double mean = control->span_sum[k] / control->span_steps;
    drifts |= fabs(mean - control->last_mean[k]) > DRIFT * mean;
    control->last_mean[k] = mean;
    control->span_sum[k] = 0;
  }
  control->span_steps = 0;
  control->span_start = time;
  control->in_transient = drifts;
}

// ---- Choosing.

// A single look past this cannot wait. A run that has an end may be meant to show its path. In a
// transient, too few degrees only pile energy up, whose release a finer grid would then chase.
static double outgrown_error(const Shell *s, const Control *control, int d) {
  return OUTGROWN * (has_end(s) ? 0.5 : control->in_transient != 0 && d == IN_DEGREE ? 2 : 1);
}

// `steps` have passed since the last look.
static int next_size(const Shell *s, Control *control, const Look *found, int d, double steps) {
  const int size = size_of(s).of[d];
  const double step = in_long_steps(s, (double)s->run->step);
  const bool passing = control->in_transient != 0;
  const double slack = passing ? TRANSIENT_SLACK[d] : 1;
  const double error = found->error[d] / slack, smaller_error = found->smaller_error[d] / slack;
  control->excess[d] = fmax(control->excess[d] + steps * (error - REFINE), 0);
  control->surplus[d] = fmax(control->surplus[d] + steps * (COARSEN - smaller_error), 0);
  if (error > outgrown_error(s, control, d) ||
      control->excess[d] > fmax(REFINE_SHARE * step, passing ? LEAST_SPAN_STEPS : REFINE_STEPS)) {
    // A flow that comes and goes must not take the grid up and down with it for ever.
    if (control->has_shrunk[d] != 0)
      control->patience[d] = fmax(2 * control->patience[d], 3 * COARSEN_SHARE * step);
    control->has_shrunk[d] = 0;
    const int notches = error > OUTGROWN ? 3 : error > OUTGROWN / 2 ? 2 : 1;
    return shell_round_size(d, fmax(size * pow(NOTCH, notches) - 2, size + 1));
  }
  const double allowance = fmax(fmax(COARSEN_SHARE * step, COARSEN_STEPS), control->patience[d]);
  if (control->surplus[d] < allowance || smaller_size(s, d) == size)
    return size;
  control->has_shrunk[d] = 1;
  return smaller_size(s, d);
}

// Why the run cannot have a grid, or NULL. One that passes a limit by little is cut down to it.
static char *find_obstacle(const Shell *s, GridSize *wanted) {
  const GridSize now = size_of(s), needed = *wanted;
  for (int d = IN_RADIUS; d <= IN_DEGREE; d++) {
    wanted->of[d] = (int)nacre_least(needed.of[d], s->sizes->most.of[d]);
    if (needed.of[d] > now.of[d] && wanted->of[d] <= now.of[d])
      return nacre_format(
          "at time %g the flow needs %s = %d or more, past the limit of %d: raise %s_max",
          s->run->time, size_keys[d], needed.of[d], s->sizes->most.of[d], size_keys[d]);
  }
  // Both grids are there for a moment.
  const int ranks = nacre_ranks(s->run->comm);
  const double bytes = shell_grid_memory(s->run->input, s->physics, *wanted, ranks) +
                       shell_grid_memory(s->run->input, s->physics, now, ranks);
  if (bytes <= nacre_run_memory(s->run))
    return NULL;
  NACRE_SCOPED char *need = nacre_bytes_text(bytes),
                    *have = nacre_bytes_text(nacre_run_memory(s->run));
  return nacre_format(
      "at time %g the flow needs %d radii and degree %d, which take %s on each rank, and "
      "only %s is there: use more nodes",
      s->run->time, wanted->of[IN_RADIUS], wanted->of[IN_DEGREE], need, have);
}

// A flow that changes fast, or has just been given another grid, is looked at again soon.
static void schedule(const Shell *s, Control *control, const Look *found, bool changed) {
  const double rise = fabs(log(found->energy / control->last_energy));
  const double stages = changed || rise > 0.5 ? control->wait / 4
                        : rise > 0.2          ? control->wait
                                              : 2 * control->wait;
  const double shortest =
      found->energy < control->last_energy && !changed ? 4 * SHORTEST_WAIT : SHORTEST_WAIT;
  control->wait = fmin(fmax(stages, shortest), LONGEST_WAIT);
  control->next_look =
      (double)s->run->step + ceil(control->wait / shell_scheme(s->run->input)->stages);
  control->last_look = (double)s->run->step;
  control->last_energy = found->energy;
}

void shell_control_grid(Shell *s) {
  const bool *adapts = s->sizes->adapts;
  if (!(adapts[IN_RADIUS] || adapts[IN_DEGREE]) ||
      (double)s->run->step < fmax(s->control.next_look, 1))
    return;
  Control control = s->control; // It stays as it was if the run must stop, to choose alike again.
  Look found = look(s);
  if (!isfinite(found.energy))
    return;
  // Before more radii are taken, the step is judged, as it may be the cause.
  const double step = (double)s->run->step, steps = in_long_steps(s, step - control.last_look);
  const bool just_tried = control.tried_at == step - 1;
  if (just_tried)
    found.error[IN_RADIUS] -= control.step_tail / SHELL_TOLERANCE_OF_AVERAGES;
  if (control.in_transient != 0)
    follow_transient(s, &control, &found, steps);
  const GridSize now = size_of(s);
  GridSize wanted = now;
  bool changed = false, outgrown = false;
  for (int d = IN_RADIUS; d <= IN_DEGREE; d++)
    if (adapts[d]) {
      wanted.of[d] = next_size(s, &control, &found, d, steps);
      changed |= wanted.of[d] != now.of[d];
      outgrown |= found.error[d] > (control.in_transient != 0 ? 1 : OUTGROWN);
    }
  if (wanted.of[IN_RADIUS] > now.of[IN_RADIUS] && !just_tried) {
    s->control.next_try = step;
    return;
  }
  if (changed && (s->obstacle = find_obstacle(s, &wanted)))
    return;
  for (int d = IN_RADIUS; d <= IN_DEGREE; d++) {
    if (wanted.of[d] != now.of[d])
      control.excess[d] = control.surplus[d] = 0;
    const double weight = fmin(4 * (step - control.last_look) / step, 1);
    control.smoothed[d] =
        outgrown ? 0 : weight * found.error[d] + (1 - weight) * control.smoothed[d];
  }
  schedule(s, &control, &found, changed);
  s->control = control;
  if (outgrown)
    nacre_run_restart_averages(s->run);
  if (!changed)
    return;
  nacre_run_log(s->run, "At time %g the grid changes to %d radii and degree %d.", s->run->time,
                wanted.of[IN_RADIUS], wanted.of[IN_DEGREE]);
  shell_change_grid(s, wanted);
}

// ---- Checkpoints.

static const NacreArray stored_control = {
    "control",
    "what the choices of grid and step remember",
    "1",
    1,
    {{"control_number", sizeof(Control) / sizeof(double), NULL, "number", "1"}}};

void shell_save_control(const Shell *s, NacreFile *file) {
  nacre_file_set_number(file, "nr", s->layout.sphere.nr);
  nacre_file_set_number(file, "lmax", s->layout.sphere.lmax);
  nacre_file_write_whole(file, &stored_control, (const double *)&s->control);
}

// In format 1 the case gives it.
GridSize shell_stored_size(NacreFile *file, const NacreCase *its_case) {
  return (GridSize){
      {(int)nacre_case_number_or(its_case, "grid.nr", nacre_file_number(file, "nr")),
       (int)nacre_case_number_or(its_case, "grid.lmax", nacre_file_number(file, "lmax"))}};
}

void shell_load_control(Shell *s, NacreFile *file) {
  shell_reset_grid(s, shell_stored_size(file, s->run->input));
  NacreArray array = stored_control;
  array.box_count = 1;
  array.boxes = &(NacreBox){.count = {array.axes[0].size}};
  if (nacre_file_shape(file, array.name, NULL) > 0)
    nacre_file_read(file, &array, (double *)&s->control);
}
