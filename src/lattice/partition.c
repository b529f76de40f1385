#include "lattice/halo.h"

#include <math.h>
#include <petscsys.h>

// A column's halo is gathered point by point, and a cut along it shortens the vector loops.
static const double COLUMN_COST = 4;
static const double BYTES_PER_HALO_POINT = 64; // PETSc's indices and buffers.

static int most_parts(const NacreLatticeShape *shape, int axis, int ranks) {
  int64_t most = shape->size[axis] / (shape->least[axis] > 1 ? shape->least[axis] : 1);
  return most < 1 ? 1 : most < ranks ? (int)most : ranks;
}

NacrePartition nacre_partition(const NacreLatticeShape *shape, int ranks) {
  NacrePartition best = {*shape};
  double least_cost = INFINITY;
  for (int across = 1; across <= most_parts(shape, 1, ranks); across++) {
    int down = most_parts(shape, 0, ranks / across), used = down * across;
    double cost = (down > 1) * (double)shape->size[1] / across +
                  (across > 1) * COLUMN_COST * (double)shape->size[0] / down;
    if (used > best.ranks || (used == best.ranks && cost < least_cost)) {
      best = (NacrePartition){*shape, {down, across}, used};
      least_cost = cost;
    }
  }
  return best;
}

NacreBox nacre_partition_box(const NacrePartition *partition, int rank) {
  NacreBox box = {0};
  int place[2] = {rank / partition->parts[1], rank % partition->parts[1]};
  for (int axis = 0; axis < 2; axis++) {
    int64_t size = partition->shape.size[axis];
    box.start[axis] = nacre_split(size, partition->parts[axis], place[axis]);
    box.count[axis] = nacre_split(size, partition->parts[axis], place[axis] + 1) - box.start[axis];
  }
  return box;
}

int nacre_partition_owner(const NacrePartition *partition, const int64_t point[2]) {
  int place[2];
  for (int axis = 0; axis < 2; axis++) {
    int low = 0, high = partition->parts[axis];
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (nacre_split(partition->shape.size[axis], partition->parts[axis], middle) <= point[axis])
        low = middle;
      else
        high = middle;
    }
    place[axis] = low;
  }
  return place[0] * partition->parts[1] + place[1];
}

NacreStorage nacre_partition_storage(const NacrePartition *partition, int rank) {
  NacreBox box = nacre_partition_box(partition, rank);
  const int *halo = partition->shape.halo;
  ptrdiff_t before = align_up(halo[1]), stride = before + align_up(box.count[1] + halo[1]);
  // The last vector of the last row may be read with a stencil's offset.
  return (NacreStorage){stride, halo[0] * stride + before,
                        (box.count[0] + 2L * halo[0]) * stride + ALIGNMENT};
}

// In reals, since a case may ask for any size.
static double longest(const NacrePartition *partition, int axis) {
  return ceil((double)partition->shape.size[axis] / partition->parts[axis]);
}

static double longest_field(const NacrePartition *partition) {
  const int *halo = partition->shape.halo;
  return (longest(partition, 0) + 2.0 * halo[0] + 1) *
         (longest(partition, 1) + 2.0 * (halo[1] + ALIGNMENT));
}

double nacre_partition_bytes(const NacrePartition *partition, double fields) {
  double rows = longest(partition, 0), columns = longest(partition, 1);
  const int *halo = partition->shape.halo;
  double halo_points = (rows + 2.0 * halo[0]) * (columns + 2.0 * halo[1]) - rows * columns;
  double block = fmin(rows * columns, fmax(BLOCK_POINTS, columns));
  return sizeof(double) * (fields * longest_field(partition) + block) +
         (partition->ranks > 1) * BYTES_PER_HALO_POINT * halo_points;
}

const char *nacre_partition_problem(const NacrePartition *partition) {
  double largest_index = ldexp(1, 8 * sizeof(PetscInt) - 1) - 1;
  return partition->ranks > 1 && longest_field(partition) > largest_index
             ? "a rank's part has too many points for PETSc's indices: use more ranks"
             : NULL;
}
