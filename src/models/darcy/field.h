// The permeability field that a case names: from a file, from listed coefficients, or drawn.
#pragma once

#include "models/darcy/problem.h"
#include "nacre/model.h"

// Collective over the run's ranks. ln k on the given rows, from darcy_cells_alloc. A field from
// the prior, which must have those rows, obeys `kriging`. A bad file refuses the case on all ranks.
double *darcy_field_create(NacreRun *run, Grid grid, Rows rows, Prior *prior,
                           const Kriging *kriging);

// ln k, with its mean, for coefficients that have yet to be conditioned. `work` has room for them.
void darcy_field_of(Prior *prior, const Kriging *kriging, const double *coefficients, double *work,
                    double *ln_k);
