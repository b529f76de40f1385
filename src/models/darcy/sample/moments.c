#include "models/darcy/sample/moments.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Bins bound the cost. Averaging within them loses nothing that the error of a mean depends on.
enum { MOST_BINS = 128 };

// A variance this far below the mean square is round-off, in something that the data fix.
static const double FIXED = 1e-24;

// The draws that count, `length` of each chain, as `size` numbers each: those at the places
// `picked`, or else all of them, conditioned.
typedef struct {
  const Draws *draws;
  const Team *team;
  int64_t size, first, length;
  const int *picked;
  const Kriging *kriging;
} Window;

static Window window_of(const Draws *d, const Team *team, double from, int size) {
  return (Window){d, team, size, first_draw(d, from), d->count - first_draw(d, from)};
}

static void average(const Window *w, int chain, int64_t first, int64_t count, double *mean) {
  memset(mean, 0, w->size * sizeof *mean);
  for (int64_t k = first; k < first + count; k++) {
    const double *draw = draw_of(w->draws, chain, w->first + k);
    for (int64_t m = 0; m < w->size; m++)
      mean[m] += draw[w->picked ? w->picked[m] : m];
  }
  for (int64_t m = 0; m < w->size; m++)
    mean[m] /= (double)count;
  if (w->kriging)
    darcy_kriging_apply(w->kriging, mean);
}

// Sets the mean of all the chains, and returns each chain's offset from it, released with free().
static double *chain_offsets(const Window *w, double *mean) {
  int chains = w->team->chains;
  NACRE_SCOPED double *means = nacre_alloc(w->team->count * w->size, sizeof *means);
  double *offsets = nacre_alloc(chains * w->size, sizeof *offsets);
  for (int c = 0; c < w->team->count; c++)
    average(w, c, 0, w->length, means + c * w->size);
  darcy_team_gather(w->team, w->size, means, offsets);
  for (int c = 0; c < chains; c++)
    add_scaled(w->size, 1.0 / chains, offsets + c * w->size, mean);
  for (int c = 0; c < chains; c++)
    add_scaled(w->size, -1, mean, offsets + c * w->size);
  return offsets;
}

// A draw less the mean of its chain.
static void centre(const Window *w, int chain, int64_t draw, const double *mean,
                   const double *offsets, double *centred) {
  average(w, chain, draw, 1, centred);
  add_scaled(w->size, -1, mean, centred);
  add_scaled(w->size, -1, offsets + (w->team->first + chain) * w->size, centred);
}

// Sets W, the mean covariance within a chain, and returns the chains' offsets.
static double *covariance_within(const Window *w, double *within) {
  int64_t size = w->size;
  NACRE_SCOPED double *mean = nacre_alloc(size, sizeof *mean);
  NACRE_SCOPED double *parts = nacre_alloc(w->team->count * size * size, sizeof *parts);
  NACRE_SCOPED double *centred = nacre_alloc(w->length * size, sizeof *centred);
  double *offsets = chain_offsets(w, mean);
  for (int c = 0; c < w->team->count; c++) {
    for (int64_t k = 0; k < w->length; k++)
      centre(w, c, k, mean, offsets, centred + k * size);
    Matrix x = matrix_of(w->length, size, centred);
    darcy_multiply(1 / (double)(w->team->chains * (w->length - 1)), transpose(x), x, 0,
                   parts + c * size * size);
  }
  darcy_team_sum(w->team, size * size, parts, within);
  return offsets;
}

// The diagonal of W.
static void variance_within(const Window *w, const double *mean, const double *offsets,
                            double *within) {
  NACRE_SCOPED double *parts = nacre_alloc(w->team->count * w->size, sizeof *parts);
  NACRE_SCOPED double *centred = nacre_alloc(w->size, sizeof *centred);
  double share = 1 / (double)(w->team->chains * (w->length - 1));
  for (int c = 0; c < w->team->count; c++)
    for (int64_t k = 0; k < w->length; k++) {
      centre(w, c, k, mean, offsets, centred);
      for (int64_t m = 0; m < w->size; m++)
        parts[c * w->size + m] += share * centred[m] * centred[m];
    }
  darcy_team_sum(w->team, w->size, parts, within);
}

static bool is_fixed(const Window *w, const Moments *result, int64_t m) {
  return result->variance[m] <= FIXED * (pow(result->mean[m], 2) + (w->kriging->count > 0));
}

// `ratio` is the variance of the chains' means over the variance within them.
static double reduction_factor(const Window *w, double ratio) {
  double factor = sqrt(1 - 1 / (double)w->length + (1 + 1.0 / w->team->chains) * ratio);
  return isfinite(factor) ? factor : NAN;
}

// The largest eigenvalue of W⁻¹ B, where B = DᵀD / (chains - 1) for the chains' offsets D.
static double largest_ratio(const Window *w, const double *within, const double *offsets) {
  int modes = (int)w->size, chains = w->team->chains;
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
  int64_t modes = w->size, width = w->length / bins, skipped = w->length - width * bins;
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
  int64_t modes = w->size, width = (w->length + MOST_BINS - 1) / MOST_BINS;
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
    double size = result->variance[m] * count * count / fmax(total, sums[m]);
    size = is_fixed(w, result, m) ? draws : size;
    fewest = fmin(fewest, result->effective_samples[m] = fmin(size, draws));
  }
  result->convergence.effective_samples = fewest;
}

Moments darcy_moments(const Draws *d, const Team *team, double from, const Kriging *kriging) {
  Window w = window_of(d, team, from, d->modes);
  w.kriging = kriging;
  Moments result = {{NAN, NAN, NAN}};
  if (w.length < 2)
    return result;
  result.mean = nacre_alloc(3 * w.size, sizeof(double));
  result.variance = result.mean + w.size;
  result.effective_samples = result.variance + w.size;
  NACRE_SCOPED double *offsets = chain_offsets(&w, result.mean);
  variance_within(&w, result.mean, offsets, result.variance);
  double worst = 0, length = (double)w.length, chains = team->chains;
  for (int64_t m = 0; m < w.size; m++) {
    double squares = 0, within = result.variance[m];
    for (int c = 0; c < team->chains; c++)
      squares += pow(offsets[c * w.size + m], 2);
    result.variance[m] =
        (chains * (length - 1) * within + length * squares) / (length * chains - 1);
    worst = is_fixed(&w, &result, m) ? worst : fmax(worst, squares / (chains - 1) / within);
  }
  result.convergence.psrf = reduction_factor(&w, worst);
  set_effective_samples(&w, &result);
  return result;
}

void darcy_moments_clear(Moments *m) {
  free(m->mean);
}

double darcy_mpsrf(const Draws *d, const Team *team, double from, int count, const int *picked) {
  Window w = window_of(d, team, from, count);
  w.picked = picked;
  if (team->chains * (w.length - 1) <= count)
    return NAN;
  NACRE_SCOPED double *within = nacre_alloc(w.size * w.size, sizeof *within);
  NACRE_SCOPED double *offsets = covariance_within(&w, within);
  return reduction_factor(&w, largest_ratio(&w, within, offsets));
}

double *darcy_covariance(const Draws *d, const Team *team) {
  Window w = window_of(d, team, 0, d->modes);
  if (w.length < 2)
    return NULL;
  double *covariance = nacre_alloc(w.size * w.size, sizeof *covariance);
  NACRE_SCOPED double *offsets = covariance_within(&w, covariance);
  double length = (double)w.length, freedom = length * team->chains - 1;
  Matrix spread = matrix_of(team->chains, w.size, offsets);
  darcy_multiply(length / freedom, transpose(spread), spread, team->chains * (length - 1) / freedom,
                 covariance);
  return covariance;
}

void darcy_convergence_report(Convergence c, NacreValues *values) {
  NacreValue all[] = {
      {"psrf", c.psrf}, {"mpsrf", c.mpsrf}, {"effective_samples", c.effective_samples}};
  for (size_t k = 0; k < NACRE_COUNT(all); k++)
    if (!isnan(all[k].value))
      nacre_values_set(values, all[k].name, all[k].value);
}
