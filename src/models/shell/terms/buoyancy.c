// Boussinesq buoyancy: F = g(r) [(Ra/Pr) T + (Ra_C/Sc) C] r̂
#include "models/shell/terms/scalars.h"

#include "nacre/text.h"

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
  {0}};
// clang-format on

static const char *const gravities[] = {"r / r_outer", "1", "(r_outer / r)^2"};

static void check(NacreCase *c) {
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

static void describe(const NacreCase *c, Physics *physics) {
  const int choice = nacre_case_choice(c, "physics.gravity");
  physics->gravity = choice < 0 ? shell_formula(physics, c, "physics.gravity")
                                : shell_own_formula(physics, gravities[choice]);
  for (int k = THERMAL; k <= shell_has_composition(c); k++) {
    physics->rayleigh[k] = shell_real_or_zero(c, "physics", shell_scalar_names[k].rayleigh);
    nacre_physics_add_coupling(physics, (NacreCoupling){VELOCITY, TEMPERATURE + k, buoyancy,
                                                        nacre_physics_keep(physics, &k, sizeof k)});
  }
}

const NacreTerm shell_buoyancy_term = {"buoyancy", keys, check, describe};
