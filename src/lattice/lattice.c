#include "lattice/halo.h"
#include "nacre/team.h"

#include <stdlib.h>

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return value < low ? low : value > high ? high : value;
}

static void add_rim(NacreLattice *lattice, NacreRegion region) {
  if (region.first[0] < region.end[0] && region.first[1] < region.end[1])
    lattice->rim[lattice->rim_count++] = region;
}

// Peels the rims off the part, one axis after the other.
static void divide(NacreLattice *lattice) {
  const NacreLatticeShape *shape = &lattice->partition.shape;
  const NacreBox *box = &lattice->box;
  NacreRegion rest = {{0, 0}, {box->count[0], box->count[1]}};
  for (int axis = 0; axis < 2; axis++) {
    if (lattice->partition.parts[axis] == 1 || !shape->halo[axis])
      continue;
    int64_t count = box->count[axis], first = 0, end = count;
    if (shape->periodic[axis] || box->start[axis] > 0)
      first = axis ? align_up(shape->halo[1]) : shape->halo[0];
    if (shape->periodic[axis] || box->start[axis] + count < shape->size[axis])
      end = axis ? (count - shape->halo[1]) / ALIGNMENT * ALIGNMENT : count - shape->halo[0];
    NacreRegion before = rest, after = rest;
    before.end[axis] = rest.first[axis] = clamp(first, 0, count);
    after.first[axis] = rest.end[axis] = clamp(end, rest.first[axis], count);
    add_rim(lattice, before);
    add_rim(lattice, after);
  }
  lattice->interior = rest;
}

NacreLattice *nacre_lattice_create(MPI_Comm comm, const NacreLatticeShape *shape) {
  NacreLattice *lattice = nacre_alloc(1, sizeof *lattice);
  int ranks = nacre_ranks(comm);
  lattice->rank = nacre_rank(comm);
  lattice->comm = comm;
  lattice->partition = nacre_partition(shape, ranks);
  if (lattice->partition.ranks != ranks)
    nacre_abort("bug: the lattice can use only %d of %d ranks", lattice->partition.ranks, ranks);
  const char *problem = nacre_partition_problem(&lattice->partition);
  if (problem)
    nacre_abort("%s", problem);
  lattice->box = nacre_partition_box(&lattice->partition, lattice->rank);
  lattice->storage = nacre_partition_storage(&lattice->partition, lattice->rank);
  lattice->halo = nacre_halo_create(lattice);
  divide(lattice);
  return lattice;
}

void nacre_lattice_destroy(NacreLattice *lattice) {
  nacre_halo_destroy(lattice->halo);
  free(lattice);
}

double *nacre_lattice_create_field(const NacreLattice *lattice) {
  return (double *)nacre_alloc(lattice->storage.length, sizeof(double)) + lattice->storage.origin;
}

void nacre_lattice_destroy_field(const NacreLattice *lattice, double *field) {
  free(field - lattice->storage.origin);
}

// The rows of `own` that `other` also has, once its rows are renumbered by `shift`.
static void overlap(const NacreBox *own, NacreBox other, int64_t shift, int *start, int *count) {
  int64_t first = other.start[0] + shift - own->start[0];
  *start = nacre_int(clamp(first, 0, own->count[0]));
  *count = nacre_int(clamp(first + other.count[0], 0, own->count[0])) - *start;
}

void nacre_lattice_copy_rows(const NacreLattice *from, const double *from_field, int64_t shift,
                             const NacreLattice *to, double *to_field) {
  int ranks = from->partition.ranks;
  struct {
    int *starts, *counts;
  } sent = {nacre_alloc(ranks, sizeof(int)), nacre_alloc(ranks, sizeof(int))},
    received = {nacre_alloc(ranks, sizeof(int)), nacre_alloc(ranks, sizeof(int))};
  for (int rank = 0; rank < ranks; rank++) {
    overlap(&from->box, nacre_partition_box(&to->partition, rank), shift, &sent.starts[rank],
            &sent.counts[rank]);
    overlap(&to->box, nacre_partition_box(&from->partition, rank), -shift, &received.starts[rank],
            &received.counts[rank]);
  }
  MPI_Datatype points, row;
  MPI_Type_contiguous(nacre_int(from->box.count[1]), MPI_DOUBLE, &points);
  MPI_Type_create_resized(points, 0, from->storage.stride * (MPI_Aint)sizeof(double), &row);
  MPI_Type_commit(&row);
  MPI_Alltoallv(from_field, sent.counts, sent.starts, row, to_field, received.counts,
                received.starts, row, from->comm);
  MPI_Type_free(&row);
  MPI_Type_free(&points);
  free(sent.starts);
  free(sent.counts);
  free(received.starts);
  free(received.counts);
}
