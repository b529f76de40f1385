// A quantity settles in one of four ways: it is constant to round-off, it dies away, it converges
// or wanders within a narrow band, or it fluctuates about one level for many correlation times.
// test/statistics/test_coverage.c calibrates the constants.
#include "core/statistics/settling.h"

#include "core/statistics/error.h"

#include <math.h>

// Shares of the quantity's scale.
static const double ROUND_OFF = 1e-7, CONVERGED = 5e-4, NARROW = 5e-3;
// The share of its peak that is left of one that has died away.
static const double VANISHED = 1e-4;
// The least number of independent samples in a window of fluctuations, and of intervals.
static const double INDEPENDENT = 3;
enum { FEWEST_INTERVALS = 48, FEWEST_IF_STEADY = 8, FEWEST_PERIODS = 4 };

int nacre_window_bins(const NacreHistory *history, size_t edge) {
  return (int)nacre_least(NACRE_MOST_BINS, (int64_t)(history->count - edge));
}

// Neighbouring intervals share a sample, which damps the upper half of their spectrum.
int nacre_window_cosines(const NacreHistory *history, size_t edge) {
  return nacre_window_bins(history, edge) / 2;
}

double nacre_window_mean(const NacreHistory *history, size_t column, size_t edge) {
  double mean;
  return nacre_history_bins(history, column, history->times[edge], nacre_history_end(history), 1,
                            &mean);
}

// The slowest component holds a drift, and the next few show what chance alone would give it.
// This is their ratio, which without a drift is like Student's t.
static double drift_score(const double *bins, int count) {
  enum { NEXT = 8 };
  double components[1 + NEXT], chance = 0;
  nacre_cosine_components(bins, count, 1 + NEXT, components);
  for (int j = 1; j <= NEXT; j++)
    chance += components[j] * components[j] / NEXT;
  return fabs(components[0]) / sqrt(chance);
}

// The time constant, in bins, of the exponential approach that fits them best.
static double relaxation_time(const double *bins, int count) {
  double mean = nacre_mean(bins, count), best = 0, most_explained = 0, curve[NACRE_MOST_BINS];
  for (int k = 0; k < 20; k++) {
    double time = pow(1.3, k), covariance = 0;
    for (int i = 0; i < count; i++) {
      curve[i] = exp(-i / time);
      covariance += curve[i] * (bins[i] - mean);
    }
    double explained = covariance * covariance / nacre_variance(curve, count);
    best = explained > most_explained ? time : best;
    most_explained = fmax(most_explained, explained);
  }
  return best;
}

// White's MSER cuts where the variance of what is left, over its length, is least. In pure
// fluctuations that minimum is shallow and lies anywhere, so the first cut that comes near it wins.
// A slow tail hardly adds to the variance, so the cut then moves on while a drift remains.
double nacre_transient_end(const NacreHistory *history, size_t column, double from) {
  enum { BINS = 48, LAST_CUT = 3 * BINS / 4 };
  // What is left of a transient where it sinks from sight would still bias a long mean.
  const double NEAR = 1.5, MARGIN = 1.5;
  if (!(nacre_history_end(history) > from))
    return from;
  double bins[BINS], score[LAST_CUT + 1], least = INFINITY;
  if (isnan(nacre_history_bins(history, column, from, nacre_history_end(history), BINS, bins)))
    return from;
  for (int cut = 0; cut <= LAST_CUT; cut++) {
    score[cut] = nacre_variance(bins + cut, BINS - cut) / (BINS - cut);
    least = fmin(least, score[cut]);
  }
  int cut = 0;
  while (score[cut] > NEAR * least)
    cut++;
  double tail = drift_score(bins + cut, BINS - cut) > 2.5
                    ? cut + 2.5 * relaxation_time(bins + cut, BINS - cut)
                    : 0;
  while (cut < LAST_CUT && drift_score(bins + cut, BINS - cut) > 2)
    cut++;
  return from + (nacre_history_end(history) - from) * fmax(MARGIN * cut, tail) / BINS;
}

// The window in sixteenths.
enum { BLOCKS = 16 };

static bool is_monotonic(const double *values, int count) {
  int rises = 0, falls = 0;
  for (int i = 1; i < count; i++) {
    rises += values[i] > values[i - 1];
    falls += values[i] < values[i - 1];
  }
  return !rises != !falls;
}

static bool has_trend(const double *blocks) {
  double slowest;
  nacre_cosine_components(blocks, BLOCKS, 1, &slowest);
  return is_monotonic(blocks + BLOCKS / 2, BLOCKS / 2) ||
         slowest * slowest > 0.85 * nacre_variance(blocks, BLOCKS);
}

// The change between two neighbouring stretches of `length` blocks.
static double change(const double *blocks, int length) {
  return fabs(nacre_mean(blocks + length, length) - nacre_mean(blocks, length));
}

// The factor by which the changes shrink across half the window. It is measured at the end as well,
// where a slow transient may emerge from under a fast one.
static double shrinkage(const double *blocks) {
  return fmax(change(blocks + 8, 4) / change(blocks, 4),
              pow(change(blocks + 12, 2) / change(blocks + 8, 2), 2));
}

// As when an instability grows on a steady state.
static bool fluctuations_grow(const double *bins, int count) {
  double variances[4];
  for (int k = 0; k < 4; k++)
    variances[k] = nacre_variance(bins + k * count / 4, count / 4);
  return is_monotonic(variances, 4) && variances[3] > 6 * variances[0];
}

static double largest_size(const double *values, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    largest = fmax(largest, fabs(values[i]));
  return largest;
}

static bool has_vanished(const double *blocks, double peak) {
  double early = largest_size(blocks, BLOCKS / 2), late = largest_size(blocks + 8, BLOCKS / 2);
  return (early < VANISHED * peak && late < early / 2) ||
         fmax(early, late) < ROUND_OFF * ROUND_OFF * peak;
}

NacreSettling nacre_settling(const NacreHistory *history, size_t column, size_t edge,
                             double transient_end) {
  const NacrePlan *plan = history->plan;
  const double from = history->times[edge], to = nacre_history_end(history),
               past = to - history->times[0];
  const int count = nacre_window_bins(history, edge);
  NacreSettling s = {nacre_window_mean(history, column, edge), NAN, .longer = past};
  if (isnan(s.mean) || count < (plan->period > 0 ? FEWEST_PERIODS : FEWEST_IF_STEADY))
    return s;
  double bins[NACRE_MOST_BINS], blocks[BLOCKS];
  nacre_history_bins(history, column, from, to, count, bins);
  nacre_history_bins(history, column, from, to, BLOCKS, blocks);
  s.error = nacre_error_of_mean(bins, count, nacre_window_cosines(history, edge));
  const double variance = nacre_variance(bins, count);
  const double scale =
      fmax(fabs(s.mean), fabs(nacre_window_mean(history, plan->columns[column].scale, edge)));

  s.vanished = has_vanished(blocks, largest_size(history->means[column], history->count));
  if (s.vanished)
    s.error = fmax(s.error, fabs(s.mean));
  if (s.vanished || sqrt(variance) <= ROUND_OFF * scale) {
    s.settled = true;
  } else if (has_trend(blocks)) {
    double shrinks = shrinkage(blocks);
    s.converging = shrinks <= 0.8;
    s.drifting = !s.converging;
    if (s.converging) // The distance to the limit, if the changes go on shrinking so.
      s.error = fmax(s.error, change(blocks, BLOCKS / 2) * (0.5 + shrinks / (1 - shrinks)));
    s.settled = s.converging && s.error <= CONVERGED * scale;
    if (shrinks < 0.9) { // Until the error is that small in the last quarter of the run.
      double rate = -2 * log(shrinks) / (to - from);
      double start = from + log(s.error / (CONVERGED * scale)) / rate - history->times[0];
      s.longer = fmin(fmax(start / 0.75 - past, past / 4), 10 * past);
    }
  } else if (!fluctuations_grow(bins, count)) {
    const bool long_enough = transient_end <= from && variance >= INDEPENDENT * s.error * s.error;
    const bool level = count >= FEWEST_INTERVALS && drift_score(bins, count) < 3;
    s.settled =
        s.error <= CONVERGED * scale || (level && (long_enough || s.error <= NARROW * scale));
    s.longer = past / 2;
  }
  return s;
}
