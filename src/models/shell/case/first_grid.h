// Choosing a grid before a run, from scaling laws.
#pragma once

#include "models/shell/physics/physics.h"

// Gives grid.nr and grid.lmax their defaults. `stirring` is each field's contrast beyond that of
// conduction, and `degree` the highest that the case names.
void shell_derive_grid(NacreCase *c, const Physics *physics, const double *stirring, int degree);
