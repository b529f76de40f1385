// The eastward part of each force, averaged over time and longitude.
#pragma once

#include "models/shell/diagnostics/forces.h"

int shell_zonal_budget_quantities(const Physics *physics);

// For a panel that starts with m = 0: sets its degree's quantities.
void shell_keep_zonal_forces(const Shell *s, const NacrePanel *panel, const Forces *forces,
                             double *zonal);

// Collective.
void shell_write_zonal_budget(const Shell *s, const double *const *means, NacreFile *file);
