// Conjugate gradients with multigrid for a network split over ranks, through PETSc and its options.
#pragma once

#include "models/darcy/flow/network.h"
#include "nacre/lattice/partition.h"
#include "nacre/model.h"

typedef struct Multigrid Multigrid;

// Every rank gets whole rows.
NacrePartition darcy_partition(Grid grid, int ranks);
Rows darcy_own_rows(Grid grid, MPI_Comm comm);

// All are collective. The network has the rank's own rows, and must outlive the solver.
Multigrid *darcy_multigrid_create(MPI_Comm comm, const Network *network);
void darcy_multigrid_destroy(Multigrid *multigrid);

// Takes in the network's present conductances. Returns false if `watched`, which may be NULL, is
// told to stop meanwhile. It then ends the iterations of later solves too.
bool darcy_multigrid_prepare(Multigrid *multigrid, NacreRun *watched);

// The pressure, with the rows of the ranks beside. It owes nothing to earlier calls. Returns NULL,
// or why the iteration failed.
const char *darcy_multigrid_solve(Multigrid *multigrid, const double *source, double *pressure,
                                  int *iterations);

// As measured. PETSc keeps more of its products' workspace when the matrices are split.
static inline double multigrid_bytes_per_cell(int ranks) {
  return ranks > 1 ? 1200 : 550;
}
