// Fields in files, and in ParaView.
#include "lattice/halo.h"

#include <stdlib.h>
#include <string.h>

NacreArray nacre_lattice_array(const NacreLattice *lattice, const char *name, const char *long_name,
                               const char *units, const NacreAxis axes[2]) {
  NacreArray array = {name, long_name, units, 2, {axes[0], axes[1]}, 1, &lattice->box};
  for (int axis = 0; axis < 2; axis++)
    array.axes[axis].size = lattice->partition.shape.size[axis];
  return array;
}

// Every rank makes as many calls as the one with the largest part.
static bool transfer(const NacreLattice *lattice, NacreFile *file, const NacreArray *array,
                     double *field, bool writing) {
  const NacrePartition *partition = &lattice->partition;
  int64_t most_rows = (partition->shape.size[0] - 1) / partition->parts[0] + 1;
  int64_t block_rows = BLOCK_POINTS / (partition->shape.size[1] / partition->parts[1] + 1) + 1;
  block_rows = block_rows < most_rows ? block_rows : most_rows;
  int64_t columns = lattice->box.count[1], stride = lattice->storage.stride;
  double *dense = nacre_alloc(block_rows * columns, sizeof *dense);
  bool good = true;
  for (int64_t first = 0; good && first < most_rows; first += block_rows) {
    int64_t left = lattice->box.count[0] - first, rows = left < block_rows ? left : block_rows;
    NacreBox box = {{lattice->box.start[0] + first, lattice->box.start[1]}, {rows, columns}};
    NacreArray block = *array;
    block.box_count = rows > 0;
    block.boxes = &box;
    if (writing) {
      for (int64_t i = 0; i < rows; i++)
        memcpy(dense + i * columns, field + (first + i) * stride, columns * sizeof *dense);
      nacre_file_write(file, &block, dense);
    } else {
      good = nacre_file_read(file, &block, dense);
      for (int64_t i = 0; good && i < rows; i++)
        memcpy(field + (first + i) * stride, dense + i * columns, columns * sizeof *dense);
    }
  }
  free(dense);
  return good;
}

void nacre_lattice_write(const NacreLattice *lattice, NacreFile *file, const NacreArray *array,
                         const double *field) {
  transfer(lattice, file, array, (double *)field, true);
}

bool nacre_lattice_read(const NacreLattice *lattice, NacreFile *file, const NacreArray *array,
                        double *field) {
  return transfer(lattice, file, array, field, false);
}

// The sheet is axes 1 and 2 of the view, with one point along axis 0.
void nacre_lattice_view(NacreFile *file, NacreView *view, int x_axis, const char *const *names) {
  const char *axes[2] = {x_axis ? "y" : "x", x_axis ? "x" : "y"};
  nacre_view_set_axis(view, 0, 1, (int64_t[]){0});
  for (int axis = 0; axis < 2; axis++) {
    int64_t size[NACRE_MAX_DIMENSIONS] = {0};
    nacre_file_shape(file, axes[axis], size);
    int64_t *picks = nacre_alloc(size[0], sizeof *picks);
    for (int64_t i = 0; i < size[0]; i++)
      picks[i] = i;
    nacre_view_set_axis(view, axis + 1, size[0], picks);
    free(picks);
  }
  nacre_view_borrow(view, axes[0], 1 << 1);
  nacre_view_borrow(view, axes[1], 1 << 2);
  nacre_view_store(view, "z", 1 << 0, (double[]){0});
  nacre_view_set_points(view, (const char *[]){"x", "y", "z"});
  for (; *names; names++)
    if (nacre_file_shape(file, *names, NULL) == 2) {
      nacre_view_borrow(view, *names, 1 << 1 | 1 << 2);
      nacre_view_show(view, *names);
    }
}
