// The couplings between different fields, which are explicit. Buoyancy is one.
#pragma once

#include "models/shell/shell.h"

typedef struct Couplings Couplings;

// Tabulates their coefficients, so the Rayleigh numbers must be known.
Couplings *shell_couplings_create(const Shell *s);
void shell_couplings_destroy(Couplings *couplings);

// A coupling's coefficient at each radius, walls included, for a panel's degree. NULL if it only
// serves the linear problem.
const double *shell_coefficients(const Shell *s, const NacrePanel *panel, int coupling);

// Adds them to each variable's rate of change.
void shell_add_couplings(const Shell *s, const NacrePanel *panel, double *const *tendency);
