// A scalar's profile at rest: diffusion between the walls' means, with the mean of its sources.
#pragma once

#include "models/shell/physics/physics.h"

// Works it out anew, for nacre_physics_conduction. Between two fixed fluxes, its mean is 0.
void shell_find_conduction(Physics *physics, int field);

double shell_conduction_derivative(const Physics *physics, int field, double r);

// The flux through the outer wall of that profile. Between two fixed fluxes it is the one that a
// steady state needs, which may not be the one that the case gives.
double shell_conducted_flux(const Physics *physics, int field, int wall);

// ∫ dr/(κ r²) across the gap. Without sources, the flux at radius r is the contrast over r² × this.
double shell_resistance(const Physics *physics, int field);
