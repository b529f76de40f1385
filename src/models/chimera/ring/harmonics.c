#include "models/chimera/ring/harmonics.h"

#include "models/chimera/ring/circle.h"

#include <stdlib.h>
#include <string.h>

// The sums of both parts of z with a harmonic's cosine, and with its sine.
typedef struct {
  double cosine[2], sine[2];
} Projection;

struct Harmonics {
  MPI_Comm comm;
  Layout layout;
  int count;
  const double *amplitudes;
  Pair *first;             // e^(2πix/L) at each point.
  Projection *projections; // [group][harmonic]
};

Harmonics *harmonics_create(MPI_Comm comm, const Layout *layout, const double *amplitudes,
                            int count) {
  Harmonics *h = nacre_alloc(1, sizeof *h);
  *h = (Harmonics){comm,
                   *layout,
                   count,
                   amplitudes,
                   nacre_alloc(layout->tiles, sizeof(Pair)),
                   nacre_alloc(layout->groups, count * sizeof(Projection))};
  for (int64_t i = 0; i < layout->box.count[0]; i++) {
    double angle = 2 * M_PI * (double)(layout->box.start[0] + i) / (double)layout->points;
    h->first[i / LANES].re[i % LANES] = cos(angle);
    h->first[i / LANES].im[i % LANES] = sin(angle);
  }
  return h;
}

void harmonics_destroy(Harmonics *h) {
  if (!h)
    return;
  free(h->first);
  free(h->projections);
  free(h);
}

// e^(ikx) for k below `count`, by Chebyshev's recurrence.
NACRE_INLINE void find_waves(int count, Pair first, Pair *waves) {
  waves[0] = (Pair){vector_splat(1), vector_splat(0)};
  waves[1] = first;
#pragma GCC unroll 8
  for (int k = 2; k < count; k++)
    waves[k] = (Pair){2 * first.re * waves[k - 1].re - waves[k - 2].re,
                      2 * first.re * waves[k - 1].im - waves[k - 2].im};
}

NACRE_INLINE void project(int count, const Harmonics *h, int group, double *const z[2]) {
  const Layout *layout = &h->layout;
  int64_t offset = layout_group_start(layout, layout->first_group);
  int64_t end = layout_group_start(layout, group + 1) - offset;
  Pair sums[MOST_HARMONICS][2], waves[MOST_HARMONICS];
  memset(sums, 0, count * sizeof *sums);
  for (int64_t at = layout_group_start(layout, group) - offset; at < end; at++) {
    find_waves(count, h->first[at], waves);
#pragma GCC unroll 8
    for (int k = 0; k < count; k++)
      for (int part = 0; part < 2; part++) {
        sums[k][part].re += waves[k].re * ((const Vector *)z[part])[at];
        sums[k][part].im += waves[k].im * ((const Vector *)z[part])[at];
      }
  }
  for (int k = 0; k < count; k++)
    for (int part = 0; part < 2; part++)
      for (int lane = 0; lane < LANES; lane++) {
        h->projections[group * count + k].cosine[part] += sums[k][part].re[lane];
        h->projections[group * count + k].sine[part] += sums[k][part].im[lane];
      }
}

NACRE_INLINE void expand(int count, const Harmonics *h, double *const coupling[2]) {
  Projection totals[MOST_HARMONICS] = {0};
  for (int group = 0; group < h->layout.groups; group++)
    for (int k = 0; k < count; k++)
      for (int part = 0; part < 2; part++) {
        double gain = h->amplitudes[k] / (double)h->layout.points;
        totals[k].cosine[part] += gain * h->projections[group * count + k].cosine[part];
        totals[k].sine[part] += gain * h->projections[group * count + k].sine[part];
      }
  for (int64_t at = 0; at < h->layout.tiles; at++) {
    Pair waves[MOST_HARMONICS];
    find_waves(count, h->first[at], waves);
    for (int part = 0; part < 2; part++) {
      Vector sum = vector_splat(totals[0].cosine[part]);
#pragma GCC unroll 8
      for (int k = 1; k < count; k++)
        sum = (sum + totals[k].cosine[part] * waves[k].re) + totals[k].sine[part] * waves[k].im;
      ((Vector *)coupling[part])[at] = sum;
    }
  }
}

// Only one rank has anything to add for each group, so no sum depends on the ranks.
NACRE_INLINE void apply(int count, Harmonics *h, double *const z[2], double *const coupling[2]) {
  size_t bytes = h->layout.groups * count * sizeof(Projection);
  memset(h->projections, 0, bytes);
  for (int group = h->layout.first_group; group < h->layout.end_group; group++)
    project(count, h, group, z);
  MPI_Allreduce(MPI_IN_PLACE, h->projections, (int)(bytes / sizeof(double)), MPI_DOUBLE, MPI_SUM,
                h->comm);
  expand(count, h, coupling);
}

// With the count known to the compiler, the sums stay in registers.
void harmonics_apply(Harmonics *h, double *const z[2], double *const coupling[2]) {
#pragma GCC unroll 8
  for (int count = 1; count <= MOST_HARMONICS; count++)
    if (h->count == count)
      apply(count, h, z, coupling);
}
