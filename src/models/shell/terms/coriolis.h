// The linear operator of the Coriolis force, for other terms that have its form.
#pragma once

#include "models/shell/linear/operator.h"

// Ω, from whichever Ekman number the case gives.
double shell_rotation(const NacreCase *c);

// As LinearTerm's `ties`.
bool shell_coriolis_ties(const void *data, Block row, Block column);

// Adds the entries of F = v × (strength ẑ), for blocks whose variables are POLOIDAL or TOROIDAL.
void shell_add_cross_axis(const Linear *linear, double strength, Block row, Block column,
                          Entries out);
