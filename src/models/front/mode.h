// The principal mode θ = φ(x, y) exp(μt − kx) of the equation linearised about θ = 0, where φ is
// periodic and positive. For each decay rate k, the growth rate μ is an eigenvalue.
#pragma once

#include "models/front/flow.h"
#include "nacre/journal.h"

typedef struct Mode Mode;

// Collective. `journal` keeps the work, and `coarser` is a solved mode of the same flow to start
// from. Either may be NULL. A mode whose solves all come from the journal holds no eigenvector.
Mode *front_mode_create(MPI_Comm comm, NacreJournal *journal, const Flow *flow, int64_t rows,
                        int64_t columns, const Mode *coarser);
void front_mode_destroy(Mode *mode);
double front_mode_bytes(double rows, double columns, int ranks);

// Collective. μ, or NAN if the grid is too coarse to have a positive mode or the run must stop.
double front_mode_growth(Mode *mode, double decay);

// Collective. The last call on a mode: writes the latest φ, with a maximum of 1, and the flow.
void front_mode_write(Mode *mode, NacreFile *file);
