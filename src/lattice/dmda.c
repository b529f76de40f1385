#include "nacre/lattice/dmda.h"

#include <stdlib.h>

DM nacre_partition_create_dmda(const NacrePartition *partition, MPI_Comm comm,
                               DMDAStencilType stencil) {
  const NacreLatticeShape *shape = &partition->shape;
  PetscInt *counts[2];
  DMBoundaryType ends[2];
  for (int axis = 0; axis < 2; axis++) {
    int parts = partition->parts[axis];
    counts[axis] = nacre_alloc(parts, sizeof(PetscInt));
    for (int part = 0; part < parts; part++)
      counts[axis][part] = nacre_int(nacre_split(shape->size[axis], parts, part + 1) -
                                     nacre_split(shape->size[axis], parts, part));
    ends[axis] = shape->periodic[axis] ? DM_BOUNDARY_PERIODIC : DM_BOUNDARY_NONE;
  }
  DM dmda;
  DMDACreate2d(comm, ends[1], ends[0], stencil, nacre_int(shape->size[1]),
               nacre_int(shape->size[0]), partition->parts[1], partition->parts[0], 1,
               PetscMax(shape->halo[0], shape->halo[1]), counts[1], counts[0], &dmda);
  DMSetUp(dmda);
  free(counts[0]);
  free(counts[1]);
  return dmda;
}
