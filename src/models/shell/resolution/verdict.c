#include "models/shell/resolution/verdict.h"

#include "models/shell/diagnostics/budget.h"
#include "models/shell/resolution/errors.h"
#include "models/shell/resolution/sizes.h"
#include "nacre/text.h"

#include <math.h>

static const double MOST_IMBALANCE = 0.05;

// A viscous layer reaches from a no-slip wall to the first peak of the horizontal speed.
static int viscous_points(const Shell *s, const double *squares, int wall) {
  const int nr = s->layout.sphere.nr, step = wall == INNER ? 1 : -1;
  const double *u = squares + (wall == INNER ? 0 : nr - 1);
  if (!s->physics->no_slip[wall] || squares[nr / 2] < 1e-20)
    return nr;
  int points = 1;
  if (shell_wall_motion(s->physics, wall).speed >
      0) // Or to where the wall's own speed has decayed.
    while (points < nr / 2 && u[(ptrdiff_t)points * step] > u[0] * exp(-4))
      points++;
  else
    while (points < nr / 2 && u[(ptrdiff_t)(points + 1) * step] > u[(ptrdiff_t)points * step])
      points++;
  return points;
}

// A scalar's layer is as thick as its wall gradient needs to span half of its range.
static int scalar_points(const Shell *s, const double *mean, int wall) {
  const int nr = s->layout.sphere.nr, at = wall == INNER ? 0 : nr - 1;
  const int next = wall == INNER ? 1 : nr - 2;
  const double *r = s->operators.radial.r;
  double lowest = mean[0], highest = mean[0];
  for (int i = 0; i < nr; i++) {
    lowest = fmin(lowest, mean[i]);
    highest = fmax(highest, mean[i]);
  }
  if (highest - lowest < 1e-10)
    return nr;
  double thickness = (highest - lowest) / 2 * fabs((r[next] - r[at]) / (mean[next] - mean[at]));
  int points = 0;
  while (points < nr - 1 && r[points + 1] - r[0] <= thickness)
    points++;
  return points;
}

static int layer_points(const Shell *s, const double *profiles) {
  const ptrdiff_t nr = s->layout.sphere.nr;
  double fewest = (double)nr;
  for (int w = INNER; w <= OUTER; w++) {
    fewest = fmin(fewest, viscous_points(s, profiles + TANGENT_SQUARE * nr, w));
    for (int f = 0; f < s->physics->field_count; f++)
      if (s->physics->fields[f].kind == SCALAR)
        fewest =
            fmin(fewest,
                 scalar_points(s, profiles + (shell_first_profile(s->physics, f) + MEAN) * nr, w));
  }
  return (int)fewest;
}

void shell_plan_verdict(NacrePlan *plan) {
  nacre_plan_result(plan, "resolved radial_truncation degree_truncation step_truncation "
                          "power_imbalance radial_tail degree_tail layer_points");
}

static int size_of(const Shell *s, int direction) {
  return direction == IN_RADIUS ? s->layout.sphere.nr : s->layout.sphere.lmax;
}

// A size that follows the flow may have shrunk since the averages began, and is too small for them.
// It was then judged as the run went.
static double truncation(const Shell *s, const double *const *means, const double *const *now,
                         int d) {
  const double on_average = shell_truncation_error(s, means, d, size_of(s, d));
  const double lately = fmax(shell_truncation_error(s, now, d, size_of(s, d)),
                             s->control.smoothed[d] * SHELL_TOLERANCE_OF_AVERAGES);
  return s->sizes->adapts[d] ? fmin(on_average, lately) : on_average;
}

static double worst_tail(const Shell *s, const double *const *details, int direction) {
  double worst = 0;
  for (int f = 0; f < s->physics->field_count; f++)
    if (!shell_is_idle(&s->physics->fields[f]))
      worst = fmax(worst, shell_tail_height(s, details, direction, f, size_of(s, direction)));
  return worst;
}

// A series of a conducting core's, and NAN without one.
static double core_truncation(const NacreValues *results) {
  const double mean = nacre_values_get(results, "core_truncation_mean");
  return isnan(mean) ? nacre_values_get(results, "core_truncation") : mean;
}

static void give_verdict(const Shell *s, const double *const *means, const double *const *now,
                         double imbalance) {
  const double most = SHELL_TOLERANCE_OF_AVERAGES, step = s->control.step_error;
  const double radial = fmax(truncation(s, means, now, IN_RADIUS) - s->control.step_tail, 0);
  const double degree = truncation(s, means, now, IN_DEGREE);
  const double core = core_truncation(&s->run->results);
  NACRE_SCOPED char *cures = NULL;
  // A step that is too long spoils the radial measures too.
  const bool fails[] = {(radial > most || imbalance > MOST_IMBALANCE) && step <= most,
                        degree > most, core > most, step > most};
  const char *cure[] = {"raise grid.nr", "raise grid.lmax", "raise grid.core_modes",
                        nacre_case_has(s->run->input, "time.dt") ? "lower time.dt"
                                                                 : "lower time.courant"};
  for (size_t k = 0; k < NACRE_COUNT(fails); k++)
    if (fails[k])
      nacre_append(&cures, "%s%s", cures ? " and " : "",
                   k == 1 && fails[0] ? "grid.lmax" : cure[k]);
  const NacreValue values[] = {{"resolved", !cures},
                               {"radial_truncation", radial},
                               {"degree_truncation", degree},
                               {"step_truncation", step > 0 ? step : NAN},
                               {"power_imbalance", imbalance},
                               {"radial_tail", worst_tail(s, means, IN_RADIUS)},
                               {"degree_tail", worst_tail(s, means, IN_DEGREE)},
                               {"layer_points", layer_points(s, means[BY_RADIUS])}};
  for (size_t k = 0; k < NACRE_COUNT(values); k++)
    nacre_values_set(&s->run->results, values[k].name, values[k].value);
  nacre_run_log(
      s->run,
      "Estimated errors: %.2g%% from the radii, %.2g%% from the degrees and %.2g%% from the "
      "step (each at most %g%%). Power imbalance: %.2g%% (at most %g%%).",
      100 * radial, 100 * degree, 100 * step, 100 * most, 100 * imbalance, 100 * MOST_IMBALANCE);
  if (cures)
    nacre_run_log(s->run, "The run is NOT resolved: %s.", cures);
  else
    nacre_run_log(s->run, "The run is resolved.");
}

void shell_judge_resolution(const Shell *s, const double *const *means) {
  double **details;
  const double imbalance = shell_power_imbalance(s, shell_present_details(s, &details));
  const double *const *now = (const double *const *)details;
  if (shell_detail_array(s, BY_RADIUS)->box_count)
    give_verdict(s, means ? means : now, now, imbalance);
  shell_free_details(details);
}
