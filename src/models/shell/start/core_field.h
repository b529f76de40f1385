// From a potential's values in a conducting core to its modes there: see magnetic/core.h.
#pragma once

#include "models/shell/shell.h"

// The boundary that holds a variable's modes in the core, or NULL if it has none.
const Boundary *shell_core_boundary(const Physics *physics, int variable);

// Radii from the centre to the inner wall that integrate those modes, up to degree lmax.
NacreRadial shell_core_radii(const Physics *physics, const Boundary *core, int lmax);

// Sets a panel's modes from the potential at those radii.
void shell_set_core(const Shell *s, const Boundary *core, const NacreRadial *radii,
                    const NacrePanel *panel, const double *potential);
