// The exchange is a PetscSF, the star forest that a DMDA's own exchanges run on. A DMDA's forest
// lists every point and copies the whole field between two vectors. This one lists only the halo,
// and has its roots and leaves in the same array.
#include "lattice/halo.h"

#include <petscsf.h>
#include <stdlib.h>
#include <string.h>

struct NacreHalo {
  PetscSF forest;
};

static int64_t wrap(int64_t index, int64_t size) {
  return (index % size + size) % size;
}

// Finds who owns a point of the halo, and where they keep it. False past a closed end.
static bool find_source(const NacreLattice *lattice, const int64_t local[2], PetscSFNode *source) {
  const NacrePartition *partition = &lattice->partition;
  int64_t point[2];
  for (int axis = 0; axis < 2; axis++) {
    int64_t index = lattice->box.start[axis] + local[axis];
    point[axis] = wrap(index, partition->shape.size[axis]);
    if (point[axis] != index && !partition->shape.periodic[axis])
      return false;
  }
  int owner = nacre_partition_owner(partition, point);
  NacreBox box = nacre_partition_box(partition, owner);
  NacreStorage storage = nacre_partition_storage(partition, owner);
  source->rank = owner;
  source->index = (PetscInt)(storage.origin + (point[0] - box.start[0]) * storage.stride +
                             point[1] - box.start[1]);
  return true;
}

struct NacreHalo *nacre_halo_create(const NacreLattice *lattice) {
  if (lattice->partition.ranks == 1)
    return NULL;
  const int *width = lattice->partition.shape.halo;
  int64_t rows = lattice->box.count[0], columns = lattice->box.count[1];
  size_t most = (rows + 2L * width[0]) * (columns + 2L * width[1]) - rows * columns;
  PetscInt count = 0, *leaves = nacre_alloc(most, sizeof *leaves);
  PetscSFNode *sources = nacre_alloc(most, sizeof *sources);
  for (int64_t i = -width[0]; i < rows + width[0]; i++)
    for (int64_t j = -width[1]; j < columns + width[1]; j++)
      if (j == 0 && i >= 0 && i < rows)
        j = columns - 1;
      else if (find_source(lattice, (int64_t[]){i, j}, &sources[count]))
        leaves[count++] = (PetscInt)(lattice->storage.origin + i * lattice->storage.stride + j);

  struct NacreHalo *halo = nacre_alloc(1, sizeof *halo);
  PetscSFCreate(lattice->comm, &halo->forest);
  PetscSFSetGraph(halo->forest, (PetscInt)lattice->storage.length, count, leaves, PETSC_COPY_VALUES,
                  sources, PETSC_COPY_VALUES);
  PetscSFSetUp(halo->forest);
  free(leaves);
  free(sources);
  return halo;
}

void nacre_halo_destroy(struct NacreHalo *halo) {
  if (halo)
    PetscSFDestroy(&halo->forest);
  free(halo);
}

// Working outwards lets a halo be wider than the lattice.
static void wrap_whole(const NacreLattice *lattice, double *field) {
  const NacreLatticeShape *shape = &lattice->partition.shape;
  int64_t rows = shape->size[0], columns = shape->size[1], stride = lattice->storage.stride;
  int64_t beside = shape->periodic[1] ? shape->halo[1] : 0;
  for (int64_t k = 0; k < beside; k++)
    for (double *row = field; row < field + rows * stride; row += stride) {
      row[-1 - k] = row[columns - 1 - k];
      row[columns + k] = row[k];
    }
  double *corner = field - beside;
  size_t bytes = (columns + 2 * beside) * sizeof *field;
  for (int64_t k = 0; shape->periodic[0] && k < shape->halo[0]; k++) {
    memcpy(corner + (-1 - k) * stride, corner + (rows - 1 - k) * stride, bytes);
    memcpy(corner + (rows + k) * stride, corner + k * stride, bytes);
  }
}

void nacre_lattice_begin_exchange(const NacreLattice *lattice, double *field) {
  double *all = field - lattice->storage.origin;
  if (lattice->halo) // Points of this same rank are copied at once.
    PetscSFBcastBegin(lattice->halo->forest, MPI_DOUBLE, all, all, MPI_REPLACE);
  else
    wrap_whole(lattice, field);
}

void nacre_lattice_end_exchange(const NacreLattice *lattice, double *field) {
  double *all = field - lattice->storage.origin;
  if (lattice->halo)
    PetscSFBcastEnd(lattice->halo->forest, MPI_DOUBLE, all, all, MPI_REPLACE);
}
