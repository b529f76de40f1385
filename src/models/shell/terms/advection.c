// Advection: F = u × (∇ × u), and each advected scalar has the flux u f. Every run has it, so it
// has a fused kernel of its own, in advection_real.c. About rest and conduction it leaves
//
//   ∂f/∂t = -u_r df₀/dr
#include "models/shell/terms/advection.h"

#include "models/shell/physics/conduction.h"

static double linearised(const void *field, const Physics *physics, int l, double r) {
  (void)l;
  return -shell_conduction_derivative(physics, *(const int *)field, r);
}

void shell_linearise_advection(Physics *physics, int field) {
  nacre_physics_add_coupling(physics,
                             (NacreCoupling){field, VELOCITY, linearised,
                                             nacre_physics_keep(physics, &field, sizeof field),
                                             .linearisation = true});
}
