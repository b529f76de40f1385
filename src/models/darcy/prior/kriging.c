#include "models/darcy/prior/kriging.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Past these, round-off in the coefficients would show in the data's tenth digit.
static const double LEAST_FREEDOM = 1e-7, LARGEST_TARGET = 1e3;

bool darcy_kriging_add(Kriging *k, const double *values, double target) {
  int modes = k->modes;
  k->directions = nacre_grow(k->directions, k->count, modes * sizeof(double));
  double *row = memcpy(k->directions + (size_t)k->count * modes, values, modes * sizeof *row);
  double deviation = sqrt(dot(modes, row, row));
  for (int pass = 0; pass < 2; pass++) // Gram and Schmidt's process is accurate if done twice.
    for (int d = 0; d < k->count; d++) {
      const double *direction = k->directions + (size_t)d * modes;
      double overlap = dot(modes, direction, row);
      add_scaled(modes, -overlap, direction, row);
      target -= overlap * k->targets[d];
    }
  double freedom = sqrt(dot(modes, row, row));
  if (freedom <= LEAST_FREEDOM * deviation || fabs(target) >= LARGEST_TARGET * freedom)
    return false;
  for (int m = 0; m < modes; m++)
    row[m] /= freedom;
  NACRE_APPEND(k->targets, k->count) = target / freedom;
  return true;
}

void darcy_kriging_clear(Kriging *k) {
  free(k->directions);
  free(k->targets);
  *k = (Kriging){0};
}

void darcy_kriging_project(const Kriging *k, double *coefficients) {
  for (int d = 0; d < k->count; d++) {
    const double *direction = k->directions + (size_t)d * k->modes;
    add_scaled(k->modes, -dot(k->modes, direction, coefficients), direction, coefficients);
  }
}

void darcy_kriging_apply(const Kriging *k, double *coefficients) {
  darcy_kriging_project(k, coefficients);
  for (int d = 0; d < k->count; d++)
    add_scaled(k->modes, k->targets[d], k->directions + (size_t)d * k->modes, coefficients);
}
