// A direct solver for a whole network on one rank.
#pragma once

#include "models/darcy/flow/network.h"
#include "nacre/model.h"

typedef struct Direct Direct;

// The network must outlive it.
Direct *darcy_direct_create(const Network *network);
void darcy_direct_destroy(Direct *direct);
double darcy_direct_bytes(Grid grid);

// Takes in the network's present conductances. Returns false if `watched`, which may be NULL, is
// told to stop meanwhile.
bool darcy_direct_factor(Direct *direct, NacreRun *watched);

// The pressures that `source` drives when the open sides are held at 0. Ghosts are left alone.
void darcy_direct_solve(Direct *direct, const double *source, double *solution);
