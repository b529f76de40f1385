// Modes on the meridional plane, in a file.
#pragma once

#include "models/shell/linear/mode.h"

// Collective. One number for each place along `axis`.
void shell_write_list(NacreFile *file, NacreAxis axis, const char *name, const char *long_name,
                      const char *units, const double *values);

// Collective, for a run on any ranks. Writes each mode's symmetry and fields along `axis`.
// Rank 0 has the modes, which share the grid of `sector`. The others give NULL.
void shell_write_fields(NacreFile *file, const Physics *physics, Sector sector, NacreAxis axis,
                        const Mode *modes);

// The same for eigenmodes of one order, as modes.h5.
void shell_write_modes(NacreRun *run, const Physics *physics, Sector sector, int count,
                       const Mode *modes);
