// The implicit solve of a time step, when it takes in the Coriolis force as well as viscosity.
#pragma once

#include "models/shell/shell.h"

typedef struct Coriolis Coriolis;

// The rank must hold every degree of its orders.
Coriolis *shell_coriolis_create(const Shell *s);
void shell_coriolis_destroy(Coriolis *coriolis);

// Prepares to solve x - weight × (diffusion + Coriolis force)(x) = y.
void shell_coriolis_factor(Coriolis *coriolis, double weight);

// Gives a panel's part of y, as a column of Y or Z whose wall rows are the data of x.
void shell_coriolis_put(Coriolis *coriolis, const NacrePanel *panel, int variable,
                        const double *column);
void shell_coriolis_solve(Coriolis *coriolis);

// The interior of a panel's part of x.
void shell_coriolis_get(Coriolis *coriolis, const NacrePanel *panel, int variable, double *x);

// The bytes that a rank needs for all this.
double shell_coriolis_memory(const NacreLayout *layout, int rank);
