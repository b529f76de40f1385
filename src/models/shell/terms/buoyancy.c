// Boussinesq buoyancy: F = g(r) [(Ra/Pr) T + (Ra_C/Sc) C] r̂
//
// Water with a density maximum has (T - T_m)² in place of T, where T_m is linear in r.
#include "models/shell/terms/scalars.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

// clang-format off
static const NacreKey keys[] = {
  {"physics.rayleigh", NACRE_REAL, "Rayleigh number, with gravity at the outer wall", FLOWS},
  {"physics.rayleigh_over_critical", NACRE_REAL,
   "In place of rayleigh: its ratio to the critical one, which is found first", POSITIVE,
   .tasks = "evolve growth"},
  {"physics.rayleigh_composition", NACRE_REAL,
   "Compositional Rayleigh number, which turns composition on", FLOWS},
  {"physics.gravity", NACRE_CHOICE, "How gravity varies with radius",
   .choices = "linear uniform inverse_square", .variables = OF_RADIUS, .fallback = "linear", FLOWS},
  {"physics.density_maximum.inner", NACRE_REAL,
   "Temperature T_m at which the water is densest there: buoyancy goes as (T - T_m)^2", "Delta T",
   FLOWS},
  {"physics.density_maximum.outer", NACRE_REAL, "The same at the outer wall", "Delta T", FLOWS},
  {0}};
// clang-format on

static const char *const gravities[] = {"r / r_outer", "1", "(r_outer / r)^2"};

static void check(NacreCase *c) {
  shell_require_both(c, "physics.density_maximum", "inner", "outer");
  const bool onset = shell_task_is(c, "onset");
  const int sought = onset ? nacre_case_choice(c, "onset.parameter") : -1;
  const bool multiple = nacre_case_has(c, "physics.rayleigh_over_critical");
  if (onset) {
    NACRE_SCOPED char *key = nacre_format("physics.%s", shell_scalar_names[sought].rayleigh);
    if (nacre_case_has(c, "%s", key))
      nacre_case_refuse(c, key, "is what task onset finds: remove it");
  }
  if (multiple && nacre_case_has(c, "physics.rayleigh"))
    nacre_case_refuse(c, "physics.rayleigh_over_critical",
                      "conflicts with physics.rayleigh: give only one");
  if (sought != THERMAL && !multiple && !nacre_case_has(c, "physics.rayleigh"))
    nacre_case_refuse(c, "physics.rayleigh", "is missing: give %s",
                      onset ? "the thermal Rayleigh number, which may be 0"
                            : "a number, or physics.rayleigh_over_critical");
}

static double buoyancy(const void *data, const Physics *physics, int l, double r) {
  (void)l;
  const int k = *(const int *)data;
  return nacre_physics_gravity(physics, r) * physics->rayleigh[k] *
         physics->fields[TEMPERATURE + k].diffusivity;
}

typedef struct {
  double at_centre, gradient;
} DensityMaximum;

static const int thermal = THERMAL;

static double linearised(const void *data, const Physics *physics, int l, double r) {
  const DensityMaximum *maximum = data;
  return 2 * buoyancy(&thermal, physics, l, r) *
         (nacre_physics_conduction(physics, TEMPERATURE, r) - maximum->at_centre -
          maximum->gradient * r);
}

// Water colder than T_m is stable. However thin its layer, the waves on it are no faster than those
// on a sharp interface with its contrast of buoyancy, which is measured from the top.
static void quadratic(const NacrePoints *points, const double *const *in, double *const *out) {
  const DensityMaximum maximum = *(const DensityMaximum *)points->data;
  const Physics *physics = points->physics;
  const double factor = physics->rayleigh[THERMAL] * physics->fields[TEMPERATURE].diffusivity;
  const double top = nacre_physics_conduction(physics, TEMPERATURE, physics->radius[OUTER]);
  const double *t = in[0], *r = in[1], *gravity = in[2], *wavenumber = in[4];
  double *restrict force = out[0], *restrict rate = out[3];
  for (int k = 0; k < points->count; k++) {
    const double excess = t[k] - maximum.at_centre - maximum.gradient * r[k];
    force[k] = factor * gravity[k] * excess * excess;
    const double cold = excess < 0 ? -excess : 0, rise = fabs(t[k] - top);
    rate[k] =
        sqrt(2 * fabs(factor * gravity[k]) * cold * (rise < cold ? rise : cold) * wavenumber[k]);
  }
  memset(out[1], 0, points->count * sizeof **out);
  memset(out[2], 0, points->count * sizeof **out);
}

static void add_density_maximum(const NacreCase *c, Physics *physics) {
  const double inner = nacre_case_real(c, "physics.density_maximum.inner");
  const double gradient = nacre_case_real(c, "physics.density_maximum.outer") - inner;
  const DensityMaximum *maximum = nacre_physics_keep(
      physics, &(DensityMaximum){inner - gradient * physics->radius[INNER], gradient},
      sizeof *maximum);
  nacre_physics_add_kernel(physics, (NacreKernel){.inputs = {{NACRE_VALUE, TEMPERATURE},
                                                             {NACRE_RADIUS},
                                                             {NACRE_GRAVITY},
                                                             {NACRE_WAVENUMBER}},
                                                  .outputs = {{NACRE_FORCE}, {NACRE_RATE}},
                                                  .compute = quadratic,
                                                  .data = maximum,
                                                  .linearised = true,
                                                  .torque_free = true});
  nacre_physics_add_coupling(
      physics, (NacreCoupling){VELOCITY, TEMPERATURE, linearised, maximum, .linearisation = true});
}

static void describe(const NacreCase *c, Physics *physics) {
  const int choice = nacre_case_choice(c, "physics.gravity");
  physics->gravity = choice < 0 ? shell_formula(physics, c, "physics.gravity")
                                : shell_own_formula(physics, gravities[choice]);
  for (int k = THERMAL; k <= shell_has_composition(c); k++) {
    physics->rayleigh[k] = shell_real_or_zero(c, "physics", shell_scalar_names[k].rayleigh);
    if (k == THERMAL && nacre_case_has(c, "physics.density_maximum.inner"))
      add_density_maximum(c, physics);
    else
      nacre_physics_add_coupling(physics,
                                 (NacreCoupling){VELOCITY, TEMPERATURE + k, buoyancy,
                                                 nacre_physics_keep(physics, &k, sizeof k)});
  }
}

const NacreTerm shell_buoyancy_term = {"buoyancy", keys, check, describe};
