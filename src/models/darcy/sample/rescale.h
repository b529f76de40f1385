// Moves of the prior's unknown variance and lengths, which trajectories leave alone.
//
// With the coefficients fixed, a new variance spoils the fit. With the field fixed, thousands of
// modes hold the variance where it is. So a move keeps the field along the few axes that the wells
// decide, and keeps the coefficients along all the others.
#pragma once

#include "models/darcy/sample/hamiltonian.h"

// Takes several Metropolis steps, which together are reversible for the guide's posterior.
// `penalty` is the guide's for the unknowns, and that for the new ones is returned.
double darcy_rescale(const Hamiltonian *hamiltonian, Rng rng, double *unknowns, double penalty,
                     Interrupt *interrupt);
