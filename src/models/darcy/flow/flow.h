// The forward problem: -div(k grad p) = 0, with p = 1 on the left and 0 on the right.
#pragma once

#include "models/darcy/flow/direct.h"
#include "models/darcy/flow/multigrid.h"

typedef enum { MULTIGRID, DIRECT } Method;

typedef struct {
  Network network;
  double *pressure; // Over the network. The ghosts on the open sides hold the pressures there.
  int iterations;
  double *source;
  Direct *direct;
  Multigrid *multigrid;
} Flow;

// All are collective. The direct method takes one rank.
Flow *darcy_flow_create(MPI_Comm comm, Grid grid, Method method);
void darcy_flow_destroy(Flow *flow);

// The resistivities are as for darcy_network_set. Returns NULL, or why the iteration failed.
const char *darcy_flow_solve(Flow *flow, const double *along_x, const double *along_y,
                             int64_t first);

// On each of `ranks`. Not collective.
double darcy_flow_bytes(Grid grid, Method method, int ranks);

#define FLOW_FAILED                                                                                \
  "the pressure did not converge (%s): check PETSc's options, or try solver: direct"
