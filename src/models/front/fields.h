// Fields in files, as [x][y].
#pragma once

#include "models/front/flow.h"
#include "nacre/lattice/lattice.h"

// Collective. The lattice's row 0 is row `first_row` of the endless medium.
void front_write_field(NacreFile *file, const char *name, const char *long_name,
                       const Medium *medium, const NacreLattice *lattice, int64_t first_row,
                       const double *field);

// Collective. One period of the density and the mass flux, on the axes period_x and y.
void front_write_flow(NacreFile *file, const Medium *medium);

void front_view(NacreFile *file, NacreView *view);
