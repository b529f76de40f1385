// The forward problem on a site: -div(k grad p) = recharge - pumping, for each pumping test.
#pragma once

#include "models/darcy/flow/direct.h"
#include "models/darcy/flow/multigrid.h"

typedef enum { MULTIGRID, DIRECT } Method;

// What is added to the site's heads and recharge, where they are unknown.
typedef struct {
  double heads[SIDES], recharge;
} Shifts;

// A term of a linear map from cells to points.
typedef struct {
  int point, cell;
  double weight;
} Tap;

typedef struct {
  size_t count;
  Tap *items;
} Taps;

typedef struct {
  const Site *site;
  MPI_Comm comm;
  Network network;
  Rows held;         // The network's rows, and those beside them.
  int tests;         // How many of the site's are solved for. It may be lowered.
  NacreRun *watched; // If it is set, a solve fails as soon as that run is told to stop.
  // Over the network.
  double *shares; // Of each cell, that lie in the aquifer.
  double *given;  // A cell's recharge; in a ghost, the side's head or the inflow through its face.
  double *pressure; // For one test after another. The ghosts on open sides hold the heads there.
  double *source;
  Taps pumps;
  // Of the last solve. Resistivities are those for flow along x, on the held rows.
  Shifts shifts;
  const double *resistivity, *masked_resistivity;
  int iterations;
  double *masking;
  Direct *direct;
  Multigrid *multigrid;
} Flow;

// All are collective. The direct method takes one rank. The grid may be coarser than the site's.
Flow *darcy_flow_create(MPI_Comm comm, const Site *site, Grid grid, Method method);
void darcy_flow_destroy(Flow *flow);

// The resistivities are as for darcy_network_set, and with a mask both are one array. Returns NULL,
// or why the solve failed.
const char *darcy_flow_solve(Flow *flow, Shifts shifts, const double *along_x,
                             const double *along_y, int64_t first);

// Its two parts. The first returns false if the watched run is told to stop.
bool darcy_flow_prepare(Flow *flow, Shifts shifts, const double *along_x, const double *along_y,
                        int64_t first);
const char *darcy_flow_solve_test(Flow *flow, int test);

// The rest do not communicate.

// A test's heads on the rank's own rows, without ghosts.
void darcy_flow_own_heads(const Flow *flow, int test, double *heads);
// In place of solving for a test: its heads on the held rows, from an earlier solve.
void darcy_flow_set_heads(Flow *flow, int test, const double *heads);

// On each of `ranks`.
double darcy_flow_bytes(const Site *site, Grid grid, Method method, int ranks);

// Adds this rank's taps for the head at a point, which is interpolated bilinearly between cell
// centres and the open sides. A pump draws from the same cells, in the same shares.
void darcy_flow_tap(const Flow *flow, double x, double y, int point, Taps *taps);

// What flows into one of the rank's cells through its face on `side`.
double darcy_face_inflow(const Flow *flow, int test, int64_t i, int64_t j, Side side);

static inline double *pressure_of(const Flow *f, int test) {
  return f->pressure + test * f->network.size;
}

static inline double cell_area(const Flow *f) {
  return f->site->size[X] * f->site->size[Y] / (double)(f->network.grid.nx * f->network.grid.ny);
}

#define FLOW_FAILED                                                                                \
  "the pressure did not converge (%s): check PETSc's options, or try solver: direct"
