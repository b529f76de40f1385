#include "models/darcy/flow/shrink.h"

#include "models/darcy/dense.h"

#include <stdlib.h>
#include <string.h>

// Along one axis, a fine cell lies in at most two coarse ones, and makes up these shares of them.
typedef struct {
  int64_t cells[2];
  double shares[2];
} Overlap;

struct Shrinker {
  Grid fine, coarse;
  Overlap *x, *y;
  double *between; // Coarse along y, and fine along x.
};

static Overlap *overlaps(int64_t fine, int64_t coarse) {
  Overlap *all = nacre_alloc(fine, sizeof *all);
  for (int64_t i = 0; i < fine; i++) { // Lengths are in units of 1 / (fine × coarse).
    int64_t first = i * coarse / fine,
            within = nacre_least((first + 1) * fine - i * coarse, coarse);
    all[i] = (Overlap){{first, nacre_least(first + 1, coarse - 1)},
                       {(double)within / (double)fine, (double)(coarse - within) / (double)fine}};
  }
  return all;
}

Shrinker *darcy_shrinker_create(Grid fine, Grid coarse) {
  Shrinker *s = nacre_alloc(1, sizeof *s);
  *s = (Shrinker){fine, coarse, overlaps(fine.nx, coarse.nx), overlaps(fine.ny, coarse.ny),
                  nacre_alloc(coarse.ny * fine.nx, sizeof(double))};
  return s;
}

void darcy_shrinker_destroy(Shrinker *s) {
  if (!s)
    return;
  free(s->x);
  free(s->y);
  free(s->between);
  free(s);
}

void darcy_shrink(Shrinker *s, const double *fine, double *coarse) {
  int64_t nx = s->fine.nx;
  memset(s->between, 0, s->coarse.ny * nx * sizeof(double));
  memset(coarse, 0, s->coarse.ny * s->coarse.nx * sizeof(double));
  for (int64_t j = 0; j < s->fine.ny; j++)
    for (int k = 0; k < 2 && s->y[j].shares[k] > 0; k++)
      add_scaled(nx, s->y[j].shares[k], fine + j * nx, s->between + s->y[j].cells[k] * nx);
  for (int64_t j = 0; j < s->coarse.ny; j++)
    for (int64_t i = 0; i < nx; i++)
      for (int k = 0; k < 2 && s->x[i].shares[k] > 0; k++)
        coarse[j * s->coarse.nx + s->x[i].cells[k]] += s->x[i].shares[k] * s->between[j * nx + i];
}

void darcy_shrink_transposed(Shrinker *s, const double *coarse, double *fine) {
  int64_t nx = s->fine.nx;
  for (int64_t j = 0; j < s->coarse.ny; j++, coarse += s->coarse.nx)
    for (int64_t i = 0; i < nx; i++)
      s->between[j * nx + i] = s->x[i].shares[0] * coarse[s->x[i].cells[0]] +
                               s->x[i].shares[1] * coarse[s->x[i].cells[1]];
  for (int64_t j = 0; j < s->fine.ny; j++) {
    Overlap y = s->y[j];
    for (int64_t i = 0; i < nx; i++)
      fine[j * nx + i] = y.shares[0] * s->between[y.cells[0] * nx + i] +
                         y.shares[1] * s->between[y.cells[1] * nx + i];
  }
}
