// A direct solver for a whole network on one rank.
#pragma once

#include "models/darcy/flow/network.h"

typedef struct Direct Direct;

// The network must outlive it.
Direct *darcy_direct_create(const Network *network);
void darcy_direct_destroy(Direct *direct);
double darcy_direct_bytes(Grid grid);

// Takes in the network's present conductances.
void darcy_direct_factor(Direct *direct);

// The pressures that `source` drives when both open sides are held at 0. Ghosts are left alone.
void darcy_direct_solve(Direct *direct, const double *source, double *solution);
