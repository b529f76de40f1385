// The velocity and its viscosity:
//
//   ∂u/∂t = ∇²u - ∇p + F      ∇·u = 0
//
// Let u = ∇ × ∇ × (W r̂) + ∇ × (Z r̂). For degree l, with L = l(l+1), Δ = ∂²/∂r² - L/r² and Y = -ΔW,
// the radial parts of the first and second curl of that equation are
//
//   ∂Z/∂t = ΔZ + r̂·∇₁ × (rF) / L
//   ∂Y/∂t = ΔY + F_r + ∂/∂r ∇₁·(rF) / L
//
// where ∇₁ is the gradient on the unit sphere. The other terms make up the force F.
#include "models/shell/terms/terms.h"

#include <string.h>

// clang-format off
static const NacreKey keys[] = {
  {"inner.velocity", NACRE_CHOICE, "Condition on the flow along the wall",
   .choices = "no_slip stress_free", .fallback = "no_slip", FLOWS},
  {"outer.velocity", NACRE_CHOICE, "Condition on the flow along the wall",
   .choices = "no_slip stress_free", .fallback = "no_slip", FLOWS},
  VECTOR_KEYS("initial.velocity", "A flow added at the start", "nu/D"),
  {0}};
// clang-format on

static void viscosity(const Field *field, int part, int l, double r, double weights[5]) {
  (void)field;
  const double L = l * (l + 1.0), k2 = L / (r * r);
  if (part == TOROIDAL) { // ΔZ
    weights[0] = -k2;
    weights[2] = 1;
  } else { // ΔY = -ΔΔW
    weights[0] = k2 * (6 - L) / (r * r);
    weights[1] = -4 * k2 / r;
    weights[2] = 2 * k2;
    weights[4] = -1;
  }
}

static NacreWalls walls(const Physics *physics, const Field *field, int part) {
  (void)field;
  NacreWalls result = nacre_walls_value;
  for (int w = INNER; w <= OUTER; w++) {
    double(*condition)[3] = result.condition[w], r = physics->radius[w];
    if (part == POLOIDAL) { // W = 0, and W' = 0 or W'' = 2W'/r
      result.per_wall = 2;
      condition[1][1] = physics->no_slip[w] ? 1 : -2 / r;
      condition[1][2] = !physics->no_slip[w];
    } else if (!physics->no_slip[w]) { // Z' = 2Z/r in place of Z = 0
      condition[0][0] = -2 / r;
      condition[0][1] = 1;
    }
  }
  return result;
}

bool shell_has_no_slip(const NacreCase *c, int wall) {
  return !strcmp(nacre_case_text(c, "%s.velocity", shell_wall_names[wall]), "no_slip");
}

static void describe(const NacreCase *c, Physics *physics) {
  for (int w = INNER; w <= OUTER; w++)
    physics->no_slip[w] = shell_has_no_slip(c, w);
  shell_add_field(physics, (Field){.kind = SOLENOIDAL,
                                   .name = "velocity",
                                   .long_name = "velocity",
                                   .units = "nu/D",
                                   .symbol = "u",
                                   .potentials = {"poloidal", "toroidal"},
                                   .diffusion = viscosity,
                                   .diffusivity = 1,
                                   .walls = walls,
                                   .stepped_as_vorticity = true,
                                   .initial_key = "initial.velocity"});
}

const NacreTerm shell_velocity_term = {"velocity", keys, .describe = describe};
