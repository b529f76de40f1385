#include "models/chimera/coarse.h"

#include <stdlib.h>
#include <string.h>

// Bin k starts at this point, and ends where bin k + 1 starts.
static int64_t bin_start(const Coarse *coarse, const Ring *ring, int k) {
  return k * ring->layout.points / coarse->count;
}

static int64_t bin_middle(const Coarse *coarse, const Ring *ring, int k) {
  return (bin_start(coarse, ring, k) + bin_start(coarse, ring, k + 1)) / 2;
}

void coarse_create(Coarse *coarse, const Ring *ring, const NacreCase *c) {
  int count = (int)nacre_case_integer(c, "history.points");
  *coarse = (Coarse){count,
                     nacre_alloc(count, sizeof(double)),
                     nacre_alloc(count, sizeof(double complex)),
                     nacre_alloc(count, sizeof(double complex)),
                     .orders = nacre_alloc(count, sizeof(double)),
                     .phases = nacre_alloc(count, sizeof(double))};
  for (int k = 0; k < count; k++)
    coarse->x[k] = (double)bin_middle(coarse, ring, k) * ring->spacing;
  double width = nacre_case_real(c, "history.smoothing") * count / ring->physics.length, sum = 0;
  coarse->reach = (int)fmin(4 * width, (count - 1) / 2.0);
  coarse->weights = nacre_alloc(2 * coarse->reach + 1, sizeof(double));
  coarse->scratch = nacre_alloc(6 * count, sizeof(double));
  for (int k = -coarse->reach; k <= coarse->reach; k++)
    sum += coarse->weights[k + coarse->reach] = k ? exp(-k * k / (2 * width * width)) : 1;
  for (int k = 0; k <= 2 * coarse->reach; k++)
    coarse->weights[k] /= sum;
}

void coarse_destroy(Coarse *coarse) {
  free(coarse->x);
  free(coarse->bins);
  free(coarse->local);
  free(coarse->orders);
  free(coarse->phases);
  free(coarse->weights);
  free(coarse->scratch);
}

// Adds one part of z to every other number of `sums`. Each cell's share of a bin is rounded to a
// common grid, on which sums are exact: so they do not depend on which rank holds which cell.
static void add_to_bins(const Coarse *coarse, const Ring *ring, const double *z, double *sums) {
  const Layout *layout = &ring->layout;
  const double rounder = 4 * ceil((double)layout->points / coarse->count);
  // A tile of one row is in the ring's order, and serves as one cell.
  const int64_t rows = layout->rows > 1 ? layout->rows : LANES,
                stride = layout->rows > 1 ? LANES : 1;
  int64_t first = layout->box.start[0], count = layout->box.count[0], end = 0;
  for (int64_t i = 0, cell = 0, k = -1; i < count; cell++) {
    int64_t lane = cell & (stride - 1);
    const double *value = z + (cell - lane) * rows + lane;
    for (int64_t cell_end = i + rows < count ? i + rows : count; i < cell_end;) {
      while (end <= first + i)
        end = bin_start(coarse, ring, (int)++k + 1);
      double share = 0;
      for (int64_t stop = end - first < cell_end ? end - first : cell_end; i < stop; i++) {
        share += *value;
        value += stride;
      }
      sums[2 * k] += (share + rounder) - rounder;
    }
  }
}

void coarse_measure(Coarse *coarse, const Ring *ring) {
  double *sums = memset(coarse->bins, 0, coarse->count * sizeof *coarse->bins);
  for (int part = 0; part < 2; part++)
    add_to_bins(coarse, ring, ring->z[part], sums + part);
  MPI_Allreduce(MPI_IN_PLACE, sums, 2 * coarse->count, MPI_DOUBLE, MPI_SUM, ring->comm);
  coarse->mean = 0;
  for (int k = 0; k < coarse->count; k++) {
    coarse->mean += coarse->bins[k];
    coarse->bins[k] /= (double)(bin_start(coarse, ring, k + 1) - bin_start(coarse, ring, k));
  }
  coarse->mean /= (double)ring->layout.points;
}

void coarse_smooth(Coarse *coarse) {
  int size = 2 * coarse->count;
  double *local = memset(coarse->local, 0, size * sizeof(double));
  for (int lap = 0; lap < 3; lap++)
    memcpy(coarse->scratch + lap * size, coarse->bins, size * sizeof(double));
  for (int k = -coarse->reach; k <= coarse->reach; k++) {
    const double weight = coarse->weights[k + coarse->reach],
                 *shifted = coarse->scratch + size + 2 * k;
    for (int i = 0; i < size; i++)
      local[i] += weight * shifted[i];
  }
  double least = INFINITY, greatest = 0;
  for (int k = 0; k < coarse->count; k++) {
    double order = sqrt(local[2 * k] * local[2 * k] + local[2 * k + 1] * local[2 * k + 1]);
    coarse->orders[k] = order;
    least = order < least ? order : least;
    greatest = order > greatest ? order : greatest;
  }
  coarse->least_order = least;
  coarse->greatest_order = greatest;
}

void coarse_pick_phases(Coarse *coarse, const Ring *ring) {
  for (int k = 0; k < coarse->count; k++) {
    int64_t i = bin_middle(coarse, ring, k) - ring->layout.box.start[0];
    coarse->phases[k] = 0;
    if (i >= 0 && i < ring->layout.box.count[0]) {
      int64_t slot = layout_slot(&ring->layout, i);
      coarse->phases[k] =
          ring->is_field ? atan2(ring->z[1][slot], ring->z[0][slot]) : ring->state[0][slot];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, coarse->phases, coarse->count, MPI_DOUBLE, MPI_SUM, ring->comm);
}
