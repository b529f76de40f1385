#include "core/statistics/statistics.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// Bins bound the cost. Averaging within them loses nothing that the error of the mean depends on.
enum { MOST_BINS = 4096 };

// Averages the line through the samples over bins of equal duration.
static void fill_bins(const double *t, const double *y, size_t count, double *bins,
                      size_t bin_count) {
  double width = (t[count - 1] - t[0]) / (double)bin_count, from = t[0];
  size_t i = 0;
  for (size_t bin = 0; bin < bin_count; bin++) {
    double edge = bin + 1 == bin_count ? t[count - 1] : t[0] + width * (double)(bin + 1);
    while (from < edge && i + 1 < count) {
      double to = fmin(edge, t[i + 1]), middle = ((from - t[i]) + (to - t[i])) / 2;
      bins[bin] += (to - from) / width * (y[i] + (y[i + 1] - y[i]) * middle / (t[i + 1] - t[i]));
      i += to == t[i + 1];
      from = to;
    }
  }
}

static double autocovariance(const double *x, size_t n, size_t lag) {
  double sum = 0;
  for (size_t i = lag; i < n; i++)
    sum += x[i] * x[i - lag];
  return sum / (double)n;
}

// Geyer's initial positive sequence: sum the autocovariances of the deviations `x` in pairs, for as
// long as a pair is positive. Taking deviations from their own mean lowers each of the terms by the
// very variance that is sought, hence n - terms.
static double variance_of_mean(const double *x, size_t n) {
  double variance = autocovariance(x, n, 0), sum = -variance;
  size_t lag = 0;
  for (; lag + 1 < n / 2; lag += 2) {
    double pair = autocovariance(x, n, lag) + autocovariance(x, n, lag + 1);
    if (pair <= 0)
      break;
    sum += 2 * pair;
  }
  size_t terms = lag ? 2 * lag - 1 : 1;
  return fmin(fmax(sum, variance) / (double)(n - terms), variance);
}

NacreEstimate nacre_estimate_mean(const double *times, const double *values, size_t count) {
  NACRE_SCOPED double *t = nacre_alloc(count, sizeof *t), *y = nacre_alloc(count, sizeof *y);
  size_t n = 0;
  double first = NAN; // Subtracted from all, so that a constant has exactly no error.
  for (size_t i = 0; i < count; i++)
    if (!isnan(values[i]) && (!n || times[i] > t[n - 1])) {
      first = n ? first : values[i];
      t[n] = times[i];
      y[n++] = values[i] - first;
    }
  if (n < 2)
    return (NacreEstimate){first, NAN};

  size_t bin_count = n < 3 ? 2 : n <= MOST_BINS ? n - 1 : MOST_BINS;
  NACRE_SCOPED double *bins = nacre_alloc(bin_count, sizeof *bins);
  fill_bins(t, y, n, bins, bin_count);
  double mean = 0;
  for (size_t i = 0; i < bin_count; i++)
    mean += bins[i] / (double)bin_count;
  for (size_t i = 0; i < bin_count; i++)
    bins[i] -= mean;
  return (NacreEstimate){first + mean, sqrt(variance_of_mean(bins, bin_count))};
}
