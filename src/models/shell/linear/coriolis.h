// The implicit solve of a time step, when it takes in the Coriolis force as well as viscosity.
#pragma once

#include "models/shell/shell.h"

typedef struct Coriolis Coriolis;

// The rank must hold every degree of its orders.
Coriolis *shell_coriolis_create(const Shell *s);
void shell_coriolis_destroy(Coriolis *coriolis);

// Prepares to solve x - weight × (diffusion + Coriolis force)(x) = y.
void shell_coriolis_factor(Coriolis *coriolis, double weight);

// Gives a panel's part of y, as the interior of Y or Z. The walls are those of the state.
void shell_coriolis_put(Coriolis *coriolis, const NacrePanel *panel, int field, const double *y);
void shell_coriolis_solve(Coriolis *coriolis);
void shell_coriolis_get(Coriolis *coriolis, const NacrePanel *panel, int field, double *x);

// The bytes that a rank needs for all this.
double shell_coriolis_memory(const NacreLayout *layout, int rank);
