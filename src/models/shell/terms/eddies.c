// Eddy mixing that is stronger across the radius than along it, by a factor A. With L = l(l+1),
//
//   a scalar gains      -(A - 1) κ L f/r²
//   the velocity gains  -(A - 1) (L - 2) u/r²
//
// The second is the divergence of the horizontal stress of a toroidal flow, which spares rigid
// rotations. A poloidal flow is damped at the same rate.
#include "models/shell/terms/terms.h"

// clang-format off
static const NacreKey keys[] = {
  {"physics.horizontal_viscosity", NACRE_REAL, "Viscosity across the radius, over that along it",
   .range = "[1, inf)", FLOWS},
  {"physics.horizontal_diffusivity", NACRE_REAL, "The same for each scalar's diffusivity", POSITIVE,
   FLOWS},
  {0}};
// clang-format on

typedef struct {
  int field;
  double excess; // A - 1
} Mixing;

static double rate(const void *data, const Physics *physics, int l, double r) {
  const Mixing *mixing = data;
  const Field *field = &physics->fields[mixing->field];
  const double L = l * (l + 1.0) - (mixing->field == VELOCITY && l > 0 ? 2 : 0);
  return -mixing->excess * field->diffusivity * shell_diffusivity_profile(field, r) *
         shell_hyper_factor(field, l) * L / (r * r);
}

static void describe(const NacreCase *c, Physics *physics) {
  const bool torqued = physics->torqued;
  for (int f = 0; f < physics->field_count; f++) {
    const char *key =
        f == VELOCITY ? "physics.horizontal_viscosity" : "physics.horizontal_diffusivity";
    const Mixing mixing = {f, nacre_case_number_or(c, key, 1) - 1};
    if (mixing.excess != 0 && (f == VELOCITY || physics->fields[f].advected))
      nacre_physics_add_coupling(
          physics,
          (NacreCoupling){f, f, rate, nacre_physics_keep(physics, &mixing, sizeof mixing)});
  }
  physics->torqued = torqued; // Unlike other couplings of the flow to itself, this has no torque.
}

const NacreTerm shell_eddies_term = {"eddy", keys, .describe = describe};
