// The pressure, which a step never forms. It includes the hydrostatic part, and its volume mean is
// 0.
#pragma once

#include "models/shell/diagnostics/forces.h"

// Collective, and borrows the transform. The harmonics of the present state's pressure, with nr
// rows in each panel. Released with free().
double *shell_pressure(const Shell *s);

// After shell_find_forces: sets a panel of the pressure, as the potential of its force.
void shell_find_pressure(const Shell *s, const NacrePanel *panel, const Forces *forces);
