#include "models/shell/physics/physics.h"

#include <math.h>

const char *const shell_wall_names[2] = {"inner", "outer"};

double shell_diffusivity_profile(const Field *field, double r) {
  return field->profile ? shell_formula_at_radius(field->profile, r) : 1;
}

double shell_diffusivity_derivative(const Field *field, double r) {
  return field->profile ? shell_formula_derivative(field->profile, r) : 0;
}

// Past 1e15 a harmonic is gone in any step, and nothing may overflow.
double shell_hyper_factor(const Field *field, int l) {
  return field->hyper_factor > 0 && l > field->hyper_degree
             ? fmin(pow(field->hyper_factor, l - field->hyper_degree), 1e15)
             : 1;
}

// ∇·(κ ∇f) = κ (f'' + 2f'/r - L f/r²) + κ' f'
static void scalar_diffusion(const Field *field, int part, int l, double r, double weights[5]) {
  (void)part;
  const double kappa = field->diffusivity * shell_diffusivity_profile(field, r);
  weights[0] = -kappa * l * (l + 1.0) / (r * r);
  weights[1] = 2 * kappa / r + field->diffusivity * shell_diffusivity_derivative(field, r);
  weights[2] = kappa;
}

static NacreWalls scalar_walls(const Physics *physics, const Field *field, int part) {
  (void)part;
  NacreWalls walls = {.per_wall = 1};
  for (int w = INNER; w <= OUTER; w++) {
    walls.condition[w][0][0] = field->wall[w].value;
    walls.condition[w][0][1] =
        -field->wall[w].flux * shell_diffusivity_profile(field, physics->radius[w]);
  }
  return walls;
}

Field shell_scalar_field(NacreScalar scalar) {
  Field field = {.kind = SCALAR,
                 .name = scalar.name,
                 .long_name = scalar.long_name ? scalar.long_name : scalar.name,
                 .units = "1",
                 .diffusion = scalar_diffusion,
                 .diffusivity = scalar.diffusivity,
                 .walls = scalar_walls,
                 .advected = true};
  for (int w = INNER; w <= OUTER; w++)
    field.wall[w] = (ScalarWall){!scalar.fixed_flux[w], scalar.fixed_flux[w], scalar.wall[w]};
  return field;
}
