#include "models/shell/diagnostics/settling.h"

#include "models/shell/diagnostics/transport.h"
#include "models/shell/physics/conduction.h"
#include "nacre/text.h"

#include <math.h>

// The angular frequency of forcing number k, of which there are wave_count + source_count.
static double frequency_of(const Physics *physics, int k) {
  return fabs(k < physics->wave_count
                  ? physics->waves[k].angular_frequency
                  : physics->sources[k - physics->wave_count].shown.angular_frequency);
}

// The period that all the forcings share, if it is at most a dozen of the slowest one's. Else 0.
static double common_period(const Physics *physics) {
  const int count = physics->wave_count + physics->source_count;
  double slowest = INFINITY;
  for (int k = 0; k < count; k++)
    slowest = frequency_of(physics, k) > 0 ? fmin(slowest, frequency_of(physics, k)) : slowest;
  for (int periods = 1; periods <= 12 && isfinite(slowest); periods++) {
    bool shared = true;
    for (int k = 0; k < count; k++)
      shared &= fabs(remainder(periods * frequency_of(physics, k) / slowest, 1)) < 1e-6;
    if (shared)
      return periods * 2 * M_PI / slowest;
  }
  return 0;
}

static void plan_flow(const Physics *physics, NacrePlan *plan) {
  nacre_plan_target(plan, "reynolds");
  // The jets are slow. The rest of the flow is watched apart, since an instability may grow unseen
  // on a forced flow.
  nacre_plan_settling(plan, "zonal_energy");
  nacre_plan_settling(plan, "nonaxisymmetric_energy");
  const char *energies[] = {"zonal_energy", "poloidal_energy", "toroidal_energy"};
  for (size_t k = 0; k < NACRE_COUNT(energies); k++)
    nacre_plan_scale(plan, energies[k], "kinetic_energy");
  const char *speeds[] = {"angular_momentum_x", "angular_momentum_y", "angular_momentum_z",
                          "equatorial_velocity"};
  for (size_t k = 0; k < NACRE_COUNT(speeds); k++)
    nacre_plan_scale(plan, speeds[k], "reynolds");
  if (physics->no_slip[OUTER])
    nacre_plan_scale(plan, "equatorial_flow", "reynolds");
  nacre_plan_budget(plan, "energy", "kinetic_energy", "dissipation");
  if (physics->no_slip[INNER] || physics->no_slip[OUTER])
    nacre_plan_budget(plan, "angular momentum", "angular_momentum_z", "gross_torque");
}

static void plan_scalar(const Physics *physics, int f, NacrePlan *plan) {
  const Field *field = &physics->fields[f];
  const Conductor conductor = shell_conductor(physics, f);
  NACRE_SCOPED char *content = nacre_format("%s_volume", field->name);
  NACRE_SCOPED char *exchange = nacre_format("%s_exchange", field->name);
  NACRE_SCOPED char *level = nacre_format("%s_inner", field->name);
  nacre_plan_scale(plan, content, level);
  // Between two fixed fluxes, nothing would stop the content's drift by the error of the grid.
  if (conductor.flux_wall < 0 || field->wall[!conductor.flux_wall].value != 0) {
    nacre_plan_settling(plan, content);
    nacre_plan_budget(plan, f == TEMPERATURE ? "heat" : field->name, content, exchange);
  }
  if (!field->nusselt_name)
    return;
  NACRE_SCOPED char *outer = nacre_format("%s_outer", field->nusselt_name);
  NACRE_SCOPED char *inner = nacre_format("%s_inner", field->nusselt_name);
  nacre_plan_target(plan, outer);
  // With sources, the inner wall's flux may be next to nothing.
  (conductor.source_flux[INNER] == 0 ? nacre_plan_target : nacre_plan_settling)(plan, inner);
}

void shell_plan_settling(const Physics *physics, NacrePlan *plan) {
  plan_flow(physics, plan);
  for (int f = 0; f < physics->field_count; f++)
    if (physics->fields[f].kind == SCALAR)
      plan_scalar(physics, f, plan);
  nacre_plan_period(plan, common_period(physics));
}

enum { RADII = 16 };

// A scalar's part of N², at one of so many radii.
static double stability(const Physics *physics, int field, int i) {
  const double r = physics->radius[INNER] + (i + 0.5) / RADII;
  return physics->fields[field].kind == SCALAR
             ? shell_buoyancy(physics, field, r) * shell_conduction_derivative(physics, field, r)
             : 0;
}

double shell_buoyancy_frequency(const Physics *physics) {
  double greatest = 0;
  for (int i = 0; i < RADII; i++) {
    double square = 0;
    for (int f = 0; f < physics->field_count; f++)
      square += stability(physics, f, i);
    greatest = fmax(greatest, square);
  }
  return sqrt(greatest);
}

// The energy of a gravity wave swings at twice its frequency.
double shell_sample_interval(const Physics *physics) {
  const double rate = fmax(shell_buoyancy_frequency(physics), 4 * shell_forcing_frequency(physics));
  return rate > 0 ? 0.75 / rate : 0;
}

static bool could_convect(const Physics *physics) {
  bool unstable = false;
  for (int f = 0; f < physics->field_count; f++)
    for (int i = 0; i < RADII; i++)
      unstable |= stability(physics, f, i) < -1;
  return unstable;
}

// Noise has a share of every mode, so any unstable one shows long before the flow has died away.
// Without noise it starts from round-off.
const char *shell_unsettled(void *self, const NacreValues *series, bool vanished) {
  const Shell *s = self;
  const NacreCase *c = s->run->input;
  const double reynolds = nacre_values_get(series, "reynolds");
  if (nacre_case_real(c, "initial.noise") > 0 || !could_convect(s->physics))
    return NULL;
  if (reynolds == 0 && !nacre_case_has(c, "time.end") && !nacre_case_has(c, "time.steps"))
    nacre_run_fail(s->run, "nothing disturbs the fluid, so it would never convect: give "
                           "initial.noise, and -o a new folder");
  return reynolds == 0                  ? "nothing has disturbed the fluid, which may be unstable"
         : vanished && reynolds > 1e-17 ? "convection may yet grow from round-off"
                                        : NULL;
}
