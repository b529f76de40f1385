#include "models/chimera/survey.h"

#include <stdlib.h>
#include <string.h>

// Bin k starts at this point, and ends where bin k + 1 starts.
static int64_t bin_start(const Survey *survey, const Ring *ring, int k) {
  return k * ring->layout.points / survey->count;
}

static int64_t bin_middle(const Survey *survey, const Ring *ring, int k) {
  return (bin_start(survey, ring, k) + bin_start(survey, ring, k + 1)) / 2;
}

void survey_create(Survey *survey, const Ring *ring, const NacreCase *c) {
  int count = (int)nacre_case_integer(c, "history.points");
  *survey = (Survey){count,
                     nacre_alloc(count, sizeof(double)),
                     nacre_alloc(count, sizeof(double complex)),
                     nacre_alloc(count, sizeof(double complex)),
                     .orders = nacre_alloc(count, sizeof(double)),
                     .phases = nacre_alloc(count, sizeof(double))};
  for (int k = 0; k < count; k++)
    survey->x[k] = (double)bin_middle(survey, ring, k) * ring->spacing;
  double width = nacre_case_real(c, "history.smoothing") * count / ring->physics.length, sum = 0;
  survey->reach = (int)fmin(4 * width, (count - 1) / 2.0);
  survey->weights = nacre_alloc(2 * survey->reach + 1, sizeof(double));
  survey->scratch = nacre_alloc(6 * count, sizeof(double));
  for (int k = -survey->reach; k <= survey->reach; k++)
    sum += survey->weights[k + survey->reach] = k ? exp(-k * k / (2 * width * width)) : 1;
  for (int k = 0; k <= 2 * survey->reach; k++)
    survey->weights[k] /= sum;
}

void survey_destroy(Survey *survey) {
  free(survey->x);
  free(survey->bins);
  free(survey->local);
  free(survey->orders);
  free(survey->phases);
  free(survey->weights);
  free(survey->scratch);
}

// Adds one part of z to every other number of `sums`. Each cell's share of a bin is rounded to a
// common grid, on which sums are exact: so they do not depend on which rank holds which cell.
static void add_to_bins(const Survey *survey, const Ring *ring, const double *z, double *sums) {
  const Layout *layout = &ring->layout;
  const double rounder = 4 * ceil((double)layout->points / survey->count);
  // A tile of one row is in the ring's order, and serves as one cell.
  const int64_t rows = layout->rows > 1 ? layout->rows : LANES,
                stride = layout->rows > 1 ? LANES : 1;
  int64_t first = layout->box.start[0], count = layout->box.count[0], end = 0;
  for (int64_t i = 0, cell = 0, k = -1; i < count; cell++) {
    int64_t lane = cell & (stride - 1);
    const double *value = z + (cell - lane) * rows + lane;
    for (int64_t cell_end = i + rows < count ? i + rows : count; i < cell_end;) {
      while (end <= first + i)
        end = bin_start(survey, ring, (int)++k + 1);
      double share = 0;
      for (int64_t stop = end - first < cell_end ? end - first : cell_end; i < stop; i++) {
        share += *value;
        value += stride;
      }
      sums[2 * k] += (share + rounder) - rounder;
    }
  }
}

void survey_take(Survey *survey, const Ring *ring) {
  double *sums = memset(survey->bins, 0, survey->count * sizeof *survey->bins);
  for (int part = 0; part < 2; part++)
    add_to_bins(survey, ring, ring->z[part], sums + part);
  MPI_Allreduce(MPI_IN_PLACE, sums, 2 * survey->count, MPI_DOUBLE, MPI_SUM, ring->comm);
  survey->mean = 0;
  for (int k = 0; k < survey->count; k++) {
    survey->mean += survey->bins[k];
    survey->bins[k] /= (double)(bin_start(survey, ring, k + 1) - bin_start(survey, ring, k));
  }
  survey->mean /= (double)ring->layout.points;
}

void survey_smooth(Survey *survey) {
  int size = 2 * survey->count;
  double *local = memset(survey->local, 0, size * sizeof(double));
  for (int lap = 0; lap < 3; lap++)
    memcpy(survey->scratch + lap * size, survey->bins, size * sizeof(double));
  for (int k = -survey->reach; k <= survey->reach; k++) {
    const double weight = survey->weights[k + survey->reach],
                 *shifted = survey->scratch + size + 2 * k;
    for (int i = 0; i < size; i++)
      local[i] += weight * shifted[i];
  }
  double least = INFINITY, greatest = 0;
  for (int k = 0; k < survey->count; k++) {
    double order = sqrt(local[2 * k] * local[2 * k] + local[2 * k + 1] * local[2 * k + 1]);
    survey->orders[k] = order;
    least = order < least ? order : least;
    greatest = order > greatest ? order : greatest;
  }
  survey->least_order = least;
  survey->greatest_order = greatest;
}

void survey_pick_phases(Survey *survey, const Ring *ring) {
  for (int k = 0; k < survey->count; k++) {
    int64_t i = bin_middle(survey, ring, k) - ring->layout.box.start[0];
    survey->phases[k] = 0;
    if (i >= 0 && i < ring->layout.box.count[0]) {
      int64_t slot = layout_slot(&ring->layout, i);
      survey->phases[k] =
          ring->is_field ? atan2(ring->z[1][slot], ring->z[0][slot]) : ring->state[0][slot];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, survey->phases, survey->count, MPI_DOUBLE, MPI_SUM, ring->comm);
}
