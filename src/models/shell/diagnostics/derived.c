#include "models/shell/diagnostics/derived.h"

#include "models/shell/diagnostics/balances.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/planes.h"
#include "models/shell/diagnostics/scales.h"
#include "models/shell/files/grid_file.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A band of zonal flow counts as a jet from this share of the fastest one's speed.
static const double WEAKEST_JET = 0.05;

void shell_plan_derived(const NacreCase *c, const Physics *physics, NacrePlan *plan) {
  const char *always[] = {"equatorial_jet", "flux_contrast", "jet_count", "zonal_flow_max",
                          "radial_flow_max"};
  const char *in_si[] = {"speed_si",           "equatorial_jet_si",  "zonal_flow_max_si",
                         "radial_flow_max_si", "heat_flux_polar_si", "heat_flux_equatorial_si"};
  for (size_t k = 0; k < NACRE_COUNT(always); k++)
    nacre_plan_derived(plan, always[k]);
  for (size_t k = 0; k < NACRE_COUNT(in_si) && nacre_case_has(c, "ocean.depth"); k++)
    nacre_plan_derived(plan, in_si[k]);
  shell_plan_balances(c, physics, plan);
  shell_plan_scales(c, physics, plan);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->plan)
      physics->hooks[k]->plan(physics->hooks[k]->data, physics, plan);
}

// U = Ω D Ro, and Ro = Re E.
double shell_speed_unit(const Shell *s) {
  const NacreCase *c = s->run->input;
  return nacre_case_has(c, "ocean.depth")
             ? nacre_case_real(c, "ocean.rotation_rate") * nacre_case_real(c, "ocean.depth") /
                   s->physics->rotation
             : 0;
}

static double mean_of(const NacreValues *means, const char *name, const char *suffix) {
  NACRE_SCOPED char *full_name = nacre_format("%s%s", name, suffix);
  return nacre_values_get(means, full_name);
}

// Where no heat is conducted on the whole, what leaves is a transient or a small remainder of the
// exchange between latitudes, and scaling by it would give any number.
double shell_flux_unit(const Shell *s, const NacreValues *means, const char *suffix) {
  const NacreCase *c = s->run->input;
  if (!nacre_case_has(c, "ocean.depth"))
    return 0;
  // Temperature is then in kelvin.
  if (nacre_case_has(c, "ocean.sets_physics") && nacre_case_boolean(c, "ocean.sets_physics"))
    return nacre_case_real(c, "ocean.density") * nacre_case_real(c, "ocean.heat_capacity") *
           nacre_case_real(c, "ocean.diffusivity") / nacre_case_real(c, "ocean.depth");
  const double value[] = {mean_of(means, "temperature_inner", suffix),
                          mean_of(means, "temperature_outer", suffix)};
  const double flux[] = {mean_of(means, "heat_flux_inner", suffix),
                         mean_of(means, "heat_flux_outer", suffix)};
  const double least = 0.01 * fmax(fabs(mean_of(means, "heat_flux_polar", suffix)),
                                   fabs(mean_of(means, "heat_flux_equatorial", suffix)));
  const double at_rest = shell_flux_at_rest(shell_conductor_of(s, TEMPERATURE), value, flux, OUTER);
  return flux[OUTER] > fmax(least, 1e-12) && at_rest > 1e-4 * flux[OUTER]
             ? nacre_case_real(c, "ocean.heat_flux") / flux[OUTER]
             : 0;
}

static void set_si(NacreValues *results, const char *name, double value, double unit) {
  NACRE_SCOPED char *si_name = nacre_format("%s_si", name);
  nacre_values_set(results, si_name, unit > 0 ? value * unit : NAN);
}

static void set_speed(const Shell *s, NacreValues *results, const char *name, double speed) {
  nacre_values_set(results, name, speed);
  set_si(results, name, speed, shell_speed_unit(s));
}

static void derive_from_series(const Shell *s, const NacreValues *series, NacreValues *results) {
  const double polar = nacre_values_get(series, "heat_flux_polar");
  const double equatorial = nacre_values_get(series, "heat_flux_equatorial");
  const double size = fabs(polar) + fabs(equatorial), unit = shell_flux_unit(s, series, "");
  set_speed(s, results, "equatorial_jet",
            nacre_values_get(series, s->physics->no_slip[OUTER] ? "equatorial_flow"
                                                                : "equatorial_velocity"));
  // By sizes, so that it lies within ±1 and keeps its sign where heat enters too.
  nacre_values_set(results, "flux_contrast", size > 1e-10 ? (polar - equatorial) / size : NAN);
  set_si(results, "speed", nacre_values_get(series, "reynolds"), shell_speed_unit(s));
  set_si(results, "heat_flux_polar", polar, unit);
  set_si(results, "heat_flux_equatorial", equatorial, unit);
}

// Near a pole, a sector is narrower than the convection's cells. They become rings there, which
// stay in place and so survive the average. This is the sine of the colatitude out to which they
// do. Rank 0's counts.
static double polar_cap(const Shell *s, const double *const *means) {
  const int symmetry = s->layout.sphere.symmetry, count = s->layout.sphere.lmax + 1;
  if (symmetry == 1 || !shell_detail_array(s, BY_ORDER)->box_count)
    return 0;
  const double *variance = means[BY_DEGREE] + (ptrdiff_t)TEMPERATURE * count;
  double waves = 0, total = 0, moment = 0;
  for (int k = symmetry; k < count; k++) {
    waves += means[BY_ORDER][k];
    total += variance[k];
    moment += k * variance[k];
  }
  if (!(waves > 1e-3 * means[BY_ORDER][0] && total > 0)) // A flow that is all rings means them.
    return 0;
  return fmin(1.2 * symmetry * total / moment, 0.5);
}

// The colatitudes outside the caps.
typedef struct {
  int64_t first, end, size;
} Belt;

static double largest_in(const Shell *s, Belt belt, const double *plane) {
  double largest = 0;
  for (int64_t i = 0; i < s->layout.sphere.nr; i++)
    for (int64_t j = belt.first; j < belt.end; j++)
      largest = fmax(largest, fabs(plane[i * belt.size + j]));
  return largest;
}

// Bands of alternating direction from pole to pole: on the outer wall, or at mid-depth if the
// fluid sticks to it.
static int count_jets(const Shell *s, Belt belt, const double *zonal_flow, double reynolds) {
  const int nr = s->layout.sphere.nr;
  const double *u = zonal_flow + (s->physics->no_slip[OUTER] ? nr / 2 : nr - 1) * belt.size;
  double threshold = 1e-6 * reynolds; // Above round-off, in a flow that has no jets.
  for (int64_t j = belt.first; j < belt.end; j++)
    threshold = fmax(threshold, WEAKEST_JET * fabs(u[j]));
  int jets = 0;
  for (int64_t j = belt.first, direction = 0; j < belt.end; j++)
    if (fabs(u[j]) > threshold && u[j] * (double)direction <= 0) {
      direction = u[j] > 0 ? 1 : -1;
      jets++;
    }
  return jets;
}

static void derive_from_planes(const Shell *s, const NacreValues *series,
                               const double *const *means, NacreValues *results) {
  const NacreAxis theta = shell_colatitude_axis(s);
  const double cap = polar_cap(s, means);
  Belt belt = {0, theta.size, theta.size};
  for (; sin(theta.values[belt.first]) < cap; belt.end--)
    belt.first++;
  free((double *)theta.values);
  NACRE_SCOPED double *zonal = shell_mean_plane(s, means, VELOCITY, EASTWARD);
  NACRE_SCOPED double *radial = shell_mean_plane(s, means, VELOCITY, RADIAL);
  nacre_values_set(results, "jet_count",
                   count_jets(s, belt, zonal, nacre_values_get(series, "reynolds")));
  set_speed(s, results, "zonal_flow_max", largest_in(s, belt, zonal));
  set_speed(s, results, "radial_flow_max", largest_in(s, belt, radial));
}

void shell_derive(void *self, const NacreValues *series, const double *const *means,
                  NacreValues *results) {
  const Shell *s = self;
  shell_derive_scales(s, series, means, results);
  if (means) {
    derive_from_planes(s, series, means, results);
    shell_derive_balances(s, means, results);
    return;
  }
  derive_from_series(s, series, results);
  for (int k = 0; k < s->physics->hook_count; k++)
    if (s->physics->hooks[k]->derive)
      s->physics->hooks[k]->derive(s->physics->hooks[k]->data, s, series, results);
}
