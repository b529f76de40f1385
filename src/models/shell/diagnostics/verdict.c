#include "models/shell/diagnostics/verdict.h"

#include "models/shell/diagnostics/budget.h"

#include <math.h>
#include <stdlib.h>

// What a resolved run must meet.
static const double MOST_DEGREE_TAIL = 1e-2, MOST_RADIAL_TAIL = 1e-4, MOST_IMBALANCE = 0.05;

// The largest of a spectrum's last few entries over its peak, for the worst of its quantities.
static double tail(const Shell *s, const double *const *details, int detail) {
  const NacreArray *array = shell_detail_array(s, detail);
  const int size = (int)array->axes[1].size, few = size < 40 ? 2 : size / 20;
  double worst = 0;
  for (int quantity = 0; quantity < array->axes[0].size; quantity++) {
    const double *spectrum = details[detail] + (ptrdiff_t)quantity * size;
    double peak = 0, last = 0;
    // A scalar's constant part says nothing of resolution.
    for (int k = s->physics->fields[quantity].kind == SCALAR; k < size; k++) {
      peak = fmax(peak, spectrum[k]);
      last = fmax(last, k < size - few ? 0 : spectrum[k]);
    }
    if (peak > 1e-20) // Less is a field at rest, with round-off for a spectrum.
      worst = fmax(worst, last / peak);
  }
  return worst;
}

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

static const char *const verdict_results[] = {"resolved", "degree_tail", "radial_tail",
                                              "layer_points", "power_imbalance"};

void shell_plan_verdict(NacrePlan *plan) {
  for (size_t k = 0; k < NACRE_COUNT(verdict_results); k++)
    nacre_plan_result(plan, verdict_results[k]);
}

static void give_verdict(const Shell *s, const double *const *details, double power) {
  double degree = tail(s, details, BY_DEGREE), radial = tail(s, details, BY_CHEBYSHEV);
  int points = layer_points(s, details[BY_RADIUS]);
  bool lmax_serves = degree <= MOST_DEGREE_TAIL;
  bool nr_serves =
      radial <= MOST_RADIAL_TAIL && points >= FEWEST_LAYER_POINTS && power <= MOST_IMBALANCE;
  double values[] = {lmax_serves && nr_serves, degree, radial, points, power};
  for (size_t k = 0; k < NACRE_COUNT(values); k++)
    nacre_values_set(&s->run->results, verdict_results[k], values[k]);
  nacre_run_log(s->run, "Spectral tails: %.1e in degree (at most %g), %.1e in radius (at most %g).",
                degree, MOST_DEGREE_TAIL, radial, MOST_RADIAL_TAIL);
  nacre_run_log(s->run,
                "Boundary layers: %d points (at least %d). Power imbalance: %.1e (at most %g).",
                points, FEWEST_LAYER_POINTS, power, MOST_IMBALANCE);
  nacre_run_log(s->run, "%s",
                lmax_serves && nr_serves ? "The run is resolved."
                : nr_serves              ? "The run is NOT resolved: raise grid.lmax."
                : lmax_serves            ? "The run is NOT resolved: raise grid.nr."
                                         : "The run is NOT resolved: raise grid.nr and grid.lmax.");
}

void shell_judge_resolution(const Shell *s, const double *const *means) {
  double *now[DETAILS];
  for (int k = 0; k < DETAILS; k++)
    now[k] = nacre_alloc(nacre_array_local_size(shell_detail_array(s, k)), sizeof(double));
  const double power = shell_power_imbalance(s, shell_measure(s, now));
  if (shell_detail_array(s, BY_RADIUS)->box_count)
    give_verdict(s, means ? means : (const double *const *)now, power);
  for (int k = 0; k < DETAILS; k++)
    free(now[k]);
}
