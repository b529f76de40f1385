// modes.h5: eigenvalues, and eigenmodes on the meridional plane.
#pragma once

#include "models/shell/linear/mode.h"

// Collective, for a run on any ranks. Rank 0 has the modes, which share an order and a grid.
void shell_write_modes(NacreRun *run, const Physics *physics, Sector sector, int count,
                       const Mode *modes);
