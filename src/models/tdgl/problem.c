#include "models/tdgl/problem.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

const NacreKey tdgl_keys[] = {
    {"physics.theta", NACRE_REAL, "Linear growth rate, which rises as the temperature falls", "1",
     "[-1e6, 1e6]", .required = true, .tasks = "evolve estimate"},
    {"physics.chi", NACRE_REAL, "Strength of the cubic term", "1", "[0, 1e6]", .fallback = "1"},
    {"grid.nx", NACRE_INTEGER, "Sites along x", .range = "[1, 1e7]", .fallback = "40"},
    {"grid.ny", NACRE_INTEGER, "Sites along y", .range = "[1, 1e7]", .derived = "grid.nx"},
    {"grid.dx", NACRE_REAL, "Spacing of the sites", "1", "[1e-6, 1e6]", .fallback = "1"},
    {"initial.value", NACRE_REAL, "The uniform field at time 0", "1", "[-1e6, 1e6]",
     .derived = "1, unless an evolve run has initial.from"},
    {"paths", NACRE_INTEGER, "Independent histories of the noise", .range = "[1, 16777216]",
     .derived = "1 to evolve, 4096 for a database and 256 for an estimate"},
    {"controls", NACRE_REALS, "The nominal thetas that a database holds, or that an estimate uses",
     "1", "[-1e6, 1e6]", .required = true, .tasks = "database estimate"},
    {"database", NACRE_PATH, "The folder of a database run, or its database.h5", .required = true,
     .tasks = "estimate"},
    {"sampling", NACRE_CHOICE, "Rerun some of the database's paths, or draw new ones",
     .choices = "resample fresh", .fallback = "resample", .tasks = "estimate"},
    {"batch", NACRE_INTEGER, "Paths in memory at once, over all ranks. No result depends on it",
     .range = "[1, 16777216]", .derived = "about 64 MB of them", .tasks = "database estimate"},
    {0}};

static Task task_of(const NacreCase *c) {
  return (Task)nacre_case_choice(c, "task");
}

// All but the step and the batch, whose defaults follow from the rest.
static Problem read_physics(const NacreCase *c) {
  Problem p = {
      task_of(c),
      {nacre_case_integer(c, "grid.nx"), nacre_case_integer(c, "grid.ny"),
       nacre_case_real(c, "grid.dx"), nacre_case_real(c, "physics.chi")},
      .controls = nacre_case_length(c, "controls"),
      .fresh = nacre_case_is(c, "sampling", "fresh"),
      .start = nacre_case_number_or(c, "initial.value", 0),
      .paths = nacre_case_integer(c, "paths"),
  };
  Equation *equation = &p.equation;
  if (p.task != DATABASE)
    equation->theta[equation->thetas++] = nacre_case_real(c, "physics.theta");
  for (int k = 0; k < p.controls; k++) {
    p.control[k] = nacre_case_real(c, "controls[%d]", k);
    if (p.task == DATABASE || p.fresh)
      equation->theta[equation->thetas++] = p.control[k];
  }
  return p;
}

static double steps_in_path(const NacreCase *c) {
  double steps = nacre_case_number_or(c, "time.end", INFINITY) / nacre_case_real(c, "time.dt");
  return fmin(steps, nacre_case_number_or(c, "time.steps", INFINITY));
}

Problem tdgl_problem(const NacreCase *c) {
  Problem p = read_physics(c);
  p.dt = nacre_case_number_or(c, "time.dt", 0);
  p.batch = p.paths;
  if (p.task != EVOLVE) {
    p.batch = nacre_case_integer(c, "batch");
    p.path_steps = llround(steps_in_path(c));
  }
  return p;
}

// ---- The step.

// The largest eigenvalue of minus the Laplacian.
static double fastest_diffusion(const Equation *e) {
  double x = sin(M_PI * floor((double)e->nx / 2) / (double)e->nx);
  double y = sin(M_PI * floor((double)e->ny / 2) / (double)e->ny);
  return 4 * (x * x + y * y) / (e->dx * e->dx);
}

// Euler's method is unstable above this, even at the bottom of the potential.
static double unstable_step(const Equation *e) {
  double curvature = -INFINITY;
  for (int k = 0; k < e->thetas; k++)
    curvature = fmax(curvature, e->theta[k] > 0 && e->chi > 0 ? 2 * e->theta[k] : -e->theta[k]);
  return 2 / fmax(fastest_diffusion(e) + curvature, 0);
}

// Within the first bound the variance of the shortest wave is off by under 7%. The second keeps
// the step stable out to `amplitude`, and to fields whose Boltzmann weight at a site is e^-30.
double tdgl_good_step(const Equation *e, double amplitude) {
  double theta = 0, area = e->dx * e->dx;
  for (int k = 0; k < e->thetas; k++)
    theta = fmax(theta, fabs(e->theta[k]));
  double linear = 8 / area + theta;
  double cubic =
      fmax(theta + sqrt(theta * theta + 120 * e->chi / area), e->chi * amplitude * amplitude);
  return fmin(0.125 / linear, 1 / (linear + 3 * cubic));
}

// Such a step stays finite for a while, but it has thrown the field into the other well.
void tdgl_refuse_overshoot(NacreCase *c, const Problem *p, double amplitude) {
  const Equation *e = &p->equation;
  double theta = INFINITY;
  for (int k = 0; k < e->thetas; k++)
    theta = fmin(theta, fmax(0, e->theta[k]));
  if (p->dt * (e->chi * amplitude * amplitude - theta) >= 1)
    nacre_case_refuse(c, "time.dt",
                      "is too long for the cubic term: one step would carry the starting field, "
                      "which reaches %.3g, past 0. Try %.2g, or leave it out",
                      amplitude, tdgl_good_step(e, amplitude));
}

// A round default is the same for neighbouring thetas, as a database and its estimates need.
// Another run's field is not known yet, so for that start it only bounds the step.
static void derive_step(NacreCase *c, const Problem *p) {
  double good = tdgl_good_step(&p->equation, p->start);
  double decade = floor(log10(good)), leading = good / pow(10, decade);
  NACRE_SCOPED char *text = nacre_format("%de%.0f",
                                         leading >= 5   ? 5
                                         : leading >= 2 ? 2
                                                        : 1,
                                         decade);
  if (p->task == EVOLVE && nacre_case_has(c, "initial.from")) {
    if (!nacre_case_has(c, "time.dt"))
      nacre_case_derive(c, "time.dt_max", "%s", text);
    return;
  }
  double dt = fmin(strtod(text, NULL), nacre_case_number_or(c, "time.dt_max", INFINITY));
  double end = nacre_case_number_or(c, "time.end", 0), steps = ceil(end / dt * (1 - 1e-12));
  bool fits = p->task == EVOLVE || steps * dt <= end * (1 + 1e-12);
  nacre_case_derive(c, "time.dt", "%.17g", fits ? dt : end / steps);
}

// ---- Databases and estimates.

static void check_controls(NacreCase *c) {
  int count = nacre_case_length(c, "controls");
  if (count < 1 || count > MOST_CONTROLS)
    nacre_case_refuse(c, "controls", "give from 1 to %d thetas", MOST_CONTROLS);
  for (int k = 0; k < count && !nacre_case_refused(c); k++)
    for (int j = 0; j < k; j++)
      if (nacre_case_real(c, "controls[%d]", j) == nacre_case_real(c, "controls[%d]", k))
        nacre_case_refuse(c, "controls", "has %g twice", nacre_case_real(c, "controls[%d]", k));
}

static void refuse_time_series_keys(NacreCase *c) {
  const char *key = isfinite(nacre_case_real(c, "time.average_from")) ? "time.average_from"
                    : isfinite(nacre_case_real(c, "output.snapshot_every"))
                        ? "output.snapshot_every"
                    : isfinite(nacre_case_real(c, "output.series_every")) ? "output.series_every"
                    : task_of(c) == ESTIMATE && nacre_case_has(c, "initial.from") ? "initial.from"
                                                                                  : NULL;
  if (key)
    nacre_case_refuse(c, key, "does not apply to task %s: remove it", nacre_case_text(c, "task"));
}

static void check_paths(NacreCase *c, const Problem *p) {
  const Equation *e = &p->equation;
  double paths = (double)p->paths, fewest = 14 + 2 * p->controls;
  if (paths < fewest)
    nacre_case_refuse(c, "paths", "is too few for an error bar: give at least %.0f", fewest);
  if (paths * p->controls > MOST_RECORDS)
    nacre_case_refuse(c, "paths", "is over the limit of %d for %d controls",
                      MOST_RECORDS / p->controls, p->controls);
  double padded = ((double)e->nx + 8) * ((double)e->ny + 4),
         fitting = ceil(8e6 / (padded * e->thetas));
  nacre_case_derive(c, "batch", "%.0f", ceil(paths / ceil(paths / fitting)));
  double batch = (double)nacre_case_integer(c, "batch");
  if (batch > paths)
    nacre_case_refuse(c, "batch", "is more than the %.0f paths", paths);

  double steps = steps_in_path(c);
  const char *end =
      nacre_case_has(c, "time.steps") && steps == (double)nacre_case_integer(c, "time.steps")
          ? "time.steps"
          : "time.end";
  if (isinf(nacre_case_number_or(c, "time.end", INFINITY)) && !nacre_case_has(c, "time.steps"))
    return; // Core refuses that.
  if (steps * ceil(paths / batch) > 9e15)
    nacre_case_refuse(c, end, "is too long: all the batches would take over 9e15 steps");
  else if (steps == 0)
    nacre_case_refuse(c, end, "leaves a path with no steps");
  else if (fabs(steps - round(steps)) > 1e-11 * steps)
    nacre_case_refuse(c, end, "is %.12g steps of time.dt, and a path needs a whole number", steps);
}

void tdgl_check(NacreCase *c) {
  Task task = task_of(c);
  if (task != EVOLVE) {
    check_controls(c);
    refuse_time_series_keys(c);
  }
  if (task != EVOLVE || !nacre_case_has(c, "initial.from"))
    nacre_case_derive(c, "initial.value", "1");
  else if (nacre_case_has(c, "initial.value"))
    nacre_case_refuse(c, "initial.value", "conflicts with initial.from: give one of the two");
  nacre_case_derive(c, "grid.ny", "%lld", (long long)nacre_case_integer(c, "grid.nx"));
  nacre_case_derive(c, "paths", "%d", task == EVOLVE ? 1 : task == DATABASE ? 4096 : 256);
  if (nacre_case_refused(c))
    return;
  Problem p = read_physics(c);
  derive_step(c, &p);
  if (nacre_case_number_or(c, "time.dt", 0) >= unstable_step(&p.equation))
    nacre_case_refuse(c, "time.dt",
                      "is unstable, as is any step from %.3g up: try %.2g, or leave it out",
                      unstable_step(&p.equation), tdgl_good_step(&p.equation, p.start));
  if (task != EVOLVE)
    check_paths(c, &p);
}
