// The controls are made orthonormal over the samples, and the stored values follow along. The
// estimate is then the mean of the fit over the database. Its variance is that of this mean, plus
// that of the fit, whether or not the samples are among the stored paths.
#include "models/tdgl/regression.h"

#include "nacre/base.h"
#include "nacre/statistics.h"

#include <math.h>
#include <stdlib.h>

// A column that has shrunk by this much is round-off.
static const double NEGLIGIBLE = 1e-10;

static double dot(const double *a, const double *b, int64_t count) {
  double sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

static double mean(const double *a, int64_t count) {
  double sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += a[i] - a[0];
  return a[0] + sum / (double)count;
}

// Subtracts the mean of the first `samples` values from all `count`, and returns it.
static double centre(double *a, int64_t samples, int64_t count) {
  double middle = mean(a, samples);
  for (int64_t i = 0; i < count; i++)
    a[i] -= middle;
  return middle;
}

static void add(double *a, double factor, const double *b, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    a[i] += factor * b[i];
}

// Gram and Schmidt's method. Returns how many columns are independent, which go to `basis`.
static int orthonormalise(double *const *x, int controls, int64_t samples, int64_t count,
                          double **basis) {
  int rank = 0;
  for (int k = 0; k < controls; k++) {
    double size = sqrt(dot(x[k], x[k], samples));
    for (int pass = 0; pass < 2; pass++) {
      centre(x[k], samples, count);
      for (int j = 0; j < rank; j++)
        add(x[k], -dot(x[k], basis[j], samples), basis[j], count);
    }
    double norm = sqrt(dot(x[k], x[k], samples));
    if (norm <= NEGLIGIBLE * size)
      continue;
    for (int64_t i = 0; i < count; i++)
      x[k][i] /= norm;
    basis[rank++] = x[k];
  }
  return rank;
}

// Long tails make a variance less sure. Near the transition they come from the rare paths that end
// in another well than their controls do. A small sample may have none of those, and then shows too
// low a kurtosis and a high variance reduction, so the reduction raises the kurtosis.
static double freedom_with_tails(double freedom, double kurtosis, double reduction) {
  kurtosis = fmin(fmax(kurtosis, reduction / 2), 3 * kurtosis);
  return kurtosis > 3 ? fmax(2, 2 * freedom / (kurtosis - 1)) : freedom;
}

Estimate tdgl_regress(double *y, int64_t samples, double *const *x, int controls, int64_t stored) {
  double n = (double)samples, **basis = nacre_alloc(controls, sizeof *basis);
  int rank = orthonormalise(x, controls, samples, samples + stored, basis);
  Estimate e = {centre(y, samples, samples)};
  double spread = dot(y, y, samples) / (n - 1);

  // The estimate is a weighted sum of the samples, and `fit` is its value for each stored path.
  double *weights = nacre_alloc(samples, sizeof *weights), *fit = nacre_alloc(stored, sizeof *fit);
  for (int k = 0; k < rank; k++) {
    double slope = dot(y, basis[k], samples);
    add(y, -slope, basis[k], samples);
    add(fit, slope, basis[k] + samples, stored);
    add(weights, mean(basis[k] + samples, stored), basis[k], samples);
  }
  double of_database = 0;
  if (rank) {
    e.value += centre(fit, stored, stored);
    of_database = dot(fit, fit, stored) / ((double)stored * (double)(stored - 1));
  }

  // Each residual stands for its own sample's variance, since those differ, allowing for how far
  // the sample has pulled the fit to itself, as the jackknife does.
  double of_samples = 0, cubes = 0, fourth_powers = 0;
  for (int64_t i = 0; i < samples; i++) {
    double leverage = 1 / n, term = (1 / n + weights[i]) * y[i];
    for (int k = 0; k < rank; k++)
      leverage += basis[k][i] * basis[k][i];
    term *= sqrt(1 - 1 / n) / (1 - leverage);
    of_samples += term * term;
    cubes += pow(term, 3);
    fourth_powers += pow(term, 4);
  }

  double variance = of_samples + of_database, freedom = n - rank - 1;
  double residual = dot(y, y, samples) / freedom;
  e.error = sqrt(variance);
  e.reduction = residual > NEGLIGIBLE * NEGLIGIBLE * spread ? spread / residual : INFINITY;
  if (rank && of_samples > 0)
    freedom = freedom_with_tails(freedom, n * fourth_powers / pow(of_samples, 2), e.reduction);
  if (rank && variance > 0) // Welch and Satterthwaite's rule.
    freedom = pow(variance, 2) /
              (pow(of_samples, 2) / freedom + pow(of_database, 2) / (double)(stored - 1));
  // The first term of Edgeworth's expansion lengthens the side of the longer tail.
  double skew = variance > 0 ? (2 * NACRE_95 * NACRE_95 + 1) / 6 * cubes / variance : 0;
  double reach = nacre_student_point(freedom) * e.error;
  e.low = e.value - reach + fmin(skew, 0);
  e.high = e.value + reach + fmax(skew, 0);
  e.net_reduction = spread / n / variance;
  free(basis);
  free(weights);
  free(fit);
  return e;
}
