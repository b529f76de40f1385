#include "models/darcy/sample/moments.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Bins bound the cost. Averaging within them loses nothing that the error of a mean depends on.
enum { MOST_BINS = 128 };

// The draws that count, `length` of each chain.
typedef struct {
  const Draws *draws;
  const Team *team;
  int64_t modes, first, length;
} Window;

static void average(const Window *w, int chain, int64_t first, int64_t count, double *mean) {
  memset(mean, 0, w->modes * sizeof *mean);
  for (int64_t k = first; k < first + count; k++)
    add_scaled(w->modes, 1, draw_of(w->draws, chain, w->first + k), mean);
  for (int64_t m = 0; m < w->modes; m++)
    mean[m] /= (double)count;
}

// W, from the means of the group's chains.
static void covariance_within(const Window *w, const double *means, double *within) {
  int64_t modes = w->modes, size = modes * modes;
  NACRE_SCOPED double *parts = nacre_alloc(w->team->count * size, sizeof *parts);
  NACRE_SCOPED double *centred = nacre_alloc(w->length * modes, sizeof *centred);
  for (int c = 0; c < w->team->count; c++) {
    memcpy(centred, draw_of(w->draws, c, w->first), w->length * modes * sizeof *centred);
    for (int64_t k = 0; k < w->length; k++)
      add_scaled(modes, -1, means + c * modes, centred + k * modes);
    Matrix x = matrix_of(w->length, modes, centred);
    darcy_multiply(1 / (double)(w->team->chains * (w->length - 1)), transpose(x), x, 0,
                   parts + c * size);
  }
  darcy_team_sum(w->team, size, parts, within);
}

// `ratio` is the variance of the chains' means over the variance within them.
static double reduction_factor(const Window *w, double ratio) {
  double factor = sqrt(1 - 1 / (double)w->length + (1 + 1.0 / w->team->chains) * ratio);
  return isfinite(factor) ? factor : NAN;
}

// The largest eigenvalue of W⁻¹ B, where B = DᵀD / (chains - 1) for the chains' offsets D.
static double largest_ratio(const Window *w, const double *within, const double *offsets) {
  int modes = (int)w->modes, chains = w->team->chains;
  NACRE_SCOPED double *vectors = nacre_alloc((size_t)modes * modes, sizeof(double));
  NACRE_SCOPED double *values = nacre_alloc(modes, sizeof(double));
  NACRE_SCOPED double *whitened = nacre_alloc((size_t)modes * chains, sizeof(double));
  memcpy(vectors, within, sizeof(double) * modes * modes);
  darcy_eigen(modes, vectors, values);
  if (values[0] <= 1e-14 * values[modes - 1])
    return NAN;
  darcy_multiply(1, matrix_of(modes, modes, vectors), transpose(matrix_of(chains, modes, offsets)),
                 0, whitened);
  for (int64_t k = 0; k < (int64_t)modes * chains; k++)
    whitened[k] /= sqrt(values[k / chains]);
  Matrix d = matrix_of(modes, chains, whitened);
  d = modes < chains ? d : transpose(d); // Either product has the eigenvalue: take the smaller.
  darcy_multiply(1.0 / (chains - 1), d, transpose(d), 0, vectors);
  darcy_eigen((int)d.rows, vectors, values);
  return values[d.rows - 1];
}

// Sums of products of binned draws, by lag and mode. They are taken about the mean of all the
// chains, so chains that have not met count as correlated.
static void lagged_products(const Window *w, const double *mean, int64_t bins, double *sums) {
  int64_t modes = w->modes, width = w->length / bins, skipped = w->length - width * bins;
  NACRE_SCOPED double *parts = nacre_alloc(w->team->count * bins * modes, sizeof *parts);
  NACRE_SCOPED double *x = nacre_alloc(bins * modes, sizeof *x);
  for (int c = 0; c < w->team->count; c++) {
    for (int64_t b = 0; b < bins; b++) {
      average(w, c, skipped + b * width, width, x + b * modes);
      add_scaled(modes, -1, mean, x + b * modes);
    }
    for (int64_t lag = 0; lag < bins; lag++)
      for (int64_t b = lag; b < bins; b++)
        for (int64_t m = 0; m < modes; m++)
          parts[(c * bins + lag) * modes + m] += x[b * modes + m] * x[(b - lag) * modes + m];
  }
  darcy_team_sum(w->team, bins * modes, parts, sums);
}

// Geyer's initial monotone sequence gives the variance of each mode's mean.
static void set_effective_samples(const Window *w, Moments *result) {
  int64_t modes = w->modes, width = (w->length + MOST_BINS - 1) / MOST_BINS;
  int64_t bins = w->length / width;
  double count = (double)(bins * w->team->chains), draws = (double)(w->length * w->team->chains);
  NACRE_SCOPED double *sums = nacre_alloc(bins * modes, sizeof *sums);
  lagged_products(w, result->mean, bins, sums);
  double fewest = draws;
  for (int64_t m = 0; m < modes; m++) {
    double total = -sums[m], pair = INFINITY;
    for (int64_t lag = 0; lag + 1 < bins && pair > 0; lag += 2) {
      pair = fmin(pair, sums[lag * modes + m] + sums[(lag + 1) * modes + m]);
      total += 2 * fmax(pair, 0);
    }
    double size = result->covariance[m * modes + m] * count * count / fmax(total, sums[m]);
    fewest = fmin(fewest, result->effective_samples[m] = fmin(size, draws));
  }
  result->convergence.effective_samples = fewest;
}

Moments darcy_moments(const Draws *d, const Team *team, double from) {
  int64_t modes = d->modes, first = (int64_t)fmin(ceil(from / (double)d->stride), (double)d->count);
  Window w = {d, team, modes, first, d->count - first};
  Moments result = {{NAN, NAN, NAN}};
  if (w.length < 2)
    return result;
  double *mean = result.mean = nacre_alloc(modes, sizeof(double));
  double *covariance = result.covariance = nacre_alloc(modes * modes, sizeof(double));
  result.effective_samples = nacre_alloc(modes, sizeof(double));

  int chains = team->chains;
  NACRE_SCOPED double *means = nacre_alloc(team->count * modes, sizeof *means);
  NACRE_SCOPED double *offsets = nacre_alloc(chains * modes, sizeof *offsets);
  for (int c = 0; c < team->count; c++)
    average(&w, c, 0, w.length, means + c * modes);
  darcy_team_gather(team, modes, means, offsets);
  for (int c = 0; c < chains; c++)
    add_scaled(modes, 1.0 / chains, offsets + c * modes, mean);
  for (int c = 0; c < chains; c++)
    add_scaled(modes, -1, mean, offsets + c * modes);
  covariance_within(&w, means, covariance);

  double worst = 0;
  for (int64_t m = 0; m < modes; m++) {
    double between = 0;
    for (int c = 0; c < chains; c++)
      between += pow(offsets[c * modes + m], 2) / (chains - 1);
    worst = fmax(worst, between / covariance[m * modes + m]);
  }
  result.convergence.psrf = reduction_factor(&w, worst);
  if (chains * (w.length - 1) > modes)
    result.convergence.mpsrf = reduction_factor(&w, largest_ratio(&w, covariance, offsets));

  // From W to the covariance of all the draws.
  double length = (double)w.length, freedom = length * chains - 1;
  Matrix spread = matrix_of(chains, modes, offsets);
  darcy_multiply(length / freedom, transpose(spread), spread, chains * (length - 1) / freedom,
                 covariance);
  set_effective_samples(&w, &result);
  return result;
}

void darcy_moments_clear(Moments *m) {
  free(m->mean);
  free(m->covariance);
  free(m->effective_samples);
}

void darcy_convergence_report(Convergence c, NacreValues *values) {
  NacreValue all[] = {
      {"psrf", c.psrf}, {"mpsrf", c.mpsrf}, {"effective_samples", c.effective_samples}};
  for (size_t k = 0; k < NACRE_COUNT(all); k++)
    if (!isnan(all[k].value))
      nacre_values_set(values, all[k].name, all[k].value);
}
