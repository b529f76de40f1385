// The budget of kinetic energy: it changes by the terms' powers and the walls', less dissipation.
#pragma once

#include "models/shell/diagnostics/totals.h"

// Adds a panel's part of the powers of couplings and sources to the physics' series.
void shell_add_powers(const Shell *s, const NacrePanel *panel, const Profiles *profiles,
                      double *series);

// The same, with the flow `along` in place of the one that the forces act on.
void shell_add_powers_along(const Shell *s, const NacrePanel *panel, const Profiles *profiles,
                            const Profiles *along, double *series);

// Collective. The error of that budget in the present state, over its largest term. It holds
// whether or not the run is steady, so what is left is the grid's own error.
double shell_power_imbalance(const Shell *s, const Totals *totals);
