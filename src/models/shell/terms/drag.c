// Linear drag: F = -drag(r) u
#include "models/shell/terms/terms.h"

static const NacreKey keys[] = {{"physics.drag", NACRE_REAL,
                                 "Rate at which a linear drag slows the flow", "nu/D^2", POSITIVE,
                                 .variables = OF_RADIUS, FLOWS},
                                {0}};

static double drag(const void *rate, const Physics *physics, int l, double r) {
  (void)physics, (void)l;
  return -shell_formula_at_radius(rate, r);
}

static void describe(const NacreCase *c, Physics *physics) {
  Formula *rate = shell_formula(physics, c, "physics.drag");
  if (!rate)
    return;
  rate->sign = NOT_NEGATIVE;
  nacre_physics_add_coupling(physics, (NacreCoupling){VELOCITY, VELOCITY, drag, rate});
}

const NacreTerm shell_drag_term = {"drag", keys, .describe = describe};
