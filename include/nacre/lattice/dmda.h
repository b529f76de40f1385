// A partition as PETSc's DMDA, for matrices, solvers and multigrid.
#pragma once

#include "nacre/lattice/partition.h"

#include <petscdmda.h>

// Collective. A DMDA with one unknown at each point and the wider halo as its stencil's width,
// which no part may be narrower than. Its x is axis 1, so a global vector holds the rank's box
// densely, as files do. It is set up, and released with DMDestroy.
DM nacre_partition_create_dmda(const NacrePartition *partition, MPI_Comm comm,
                               DMDAStencilType stencil);
