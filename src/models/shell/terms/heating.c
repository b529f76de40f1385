// Sources within the fluid: ∂T/∂t gains H/Pr, and ∂C/∂t gains S/Sc.
#include "models/shell/terms/heating.h"

#include "models/shell/terms/scalars.h"

// clang-format off
static const NacreKey keys[] = {
  {"physics.internal_heating", NACRE_REAL, "Heating H, so that conduction has lap T = -H",
   "Delta T/D^2", .variables = OF_POSITION, FLOWS},
  {"physics.composition_source", NACRE_REAL, "Source S, so that diffusion has lap C = -S",
   "Delta C/D^2", .variables = OF_POSITION, FLOWS},
  {0}};
// clang-format on

typedef struct {
  const Formula *formula;
  double diffusivity;
} Heating;

static void heating(const void *data, double r, double theta, double phi, double *value) {
  const Heating *self = data;
  *value = self->diffusivity * shell_formula_at(self->formula, r, theta, phi);
}

static double mean_heating(const void *data, double r) {
  const Heating *self = data;
  return self->diffusivity * shell_formula_mean(self->formula, r);
}

void shell_add_heating(Physics *physics, int field, const Formula *formula) {
  const Heating self = {formula, physics->fields[field].diffusivity};
  if (!formula)
    return;
  nacre_physics_add_source(physics, (NacreSource){field, heating,
                                                  nacre_physics_keep(physics, &self, sizeof self),
                                                  shell_formula_is_spherical(formula)});
  physics->sources[physics->source_count - 1].mean = mean_heating;
}

static void describe(const NacreCase *c, Physics *physics) {
  for (int k = THERMAL; k <= shell_has_composition(c); k++)
    shell_add_heating(physics, TEMPERATURE + k,
                      shell_formula(physics, c, "physics.%s", shell_scalar_names[k].source));
}

const NacreTerm shell_heating_term = {"heating", keys, .describe = describe};
