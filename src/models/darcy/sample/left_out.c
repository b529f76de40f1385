#include "models/darcy/sample/left_out.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>

// In units of their errors, the data d = J θ + noise have the covariance C = J Jᵀ + 1. Datum i then
// misses its prediction from the others by (C⁻¹d)ᵢ / C⁻¹ᵢᵢ, which has the variance 1 / C⁻¹ᵢᵢ.
void darcy_left_out_linearised(Guide *g, const double *draw, const double *readings, double *means,
                               double *variances, Interrupt *interrupt) {
  const Problem *p = g->likelihood->problem;
  Wells wells = p->survey.all;
  int64_t count = p->unknowns.count, noisy = (int64_t)p->noisy;
  NACRE_SCOPED double *jacobian = nacre_alloc(noisy * count, sizeof(double));
  NACRE_SCOPED double *inverse = nacre_alloc(noisy * noisy, sizeof(double));
  NACRE_SCOPED double *data = nacre_alloc(noisy, sizeof(double));
  NACRE_SCOPED double *weights = nacre_alloc(wells.count, sizeof(double));
  darcy_guide_penalty(g, draw);
  for (size_t w = 0, i = 0; w < wells.count && !gives_up(interrupt); w++) {
    const Well *well = &wells.items[w];
    if (!well->error)
      continue;
    double *row = jacobian + i * count;
    weights[w] = 1 / well->error;
    darcy_guide_pull_back(g, weights, row);
    weights[w] = 0;
    data[i] = (well->value - readings[w]) / well->error + dot(count, row, draw);
    inverse[i * noisy + i] = 1;
    i++;
  }
  Matrix j = matrix_of(noisy, count, jacobian);
  darcy_multiply(1, j, transpose(j), 1, inverse);
  bool inverted = darcy_invert((int)noisy, inverse);
  for (size_t w = 0, i = 0; w < wells.count; w++) {
    const Well *well = &wells.items[w];
    means[w] = variances[w] = NAN;
    if (!well->error || !inverted)
      continue;
    double variance = 1 / inverse[i * noisy + i];
    means[w] = well->value - well->error * variance * dot(noisy, inverse + i * noisy, data);
    variances[w] = well->error * well->error * variance;
    i++;
  }
}

void darcy_left_out_by_moments(const Well *well, double mean, double deviation, double *left_mean,
                               double *left_deviation) {
  double left = 1 - pow(deviation / well->error, 2); // The share of the fit that others decide.
  *left_mean = left > 0 ? well->value - (well->value - mean) / left : NAN;
  *left_deviation = left > 0 ? well->error / sqrt(left) : NAN;
}
