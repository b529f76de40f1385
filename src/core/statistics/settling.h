// Whether one quantity has settled, and where its transient ends.
#pragma once

#include "core/statistics/history.h"

typedef struct {
  double mean, error;
  bool settled;
  bool converging; // Its trend is fading.
  bool drifting;   // Steadily, and by more than round-off, with no end in sight.
  bool vanished;   // It has died away.
  double longer;   // If not settled: about how much more time it needs.
} NacreSettling;

// The time by which a column's transient has sunk into its fluctuations, looking from `from` on.
double nacre_transient_end(const NacreHistory *history, size_t column, double from);

// Judges a column from an edge of the history to its end. `transient_end` is from the above.
NacreSettling nacre_settling(const NacreHistory *history, size_t column, size_t edge,
                             double transient_end);

// The mean of a column over the same window.
double nacre_window_mean(const NacreHistory *history, size_t column, size_t edge);

// How many equal bins that window is judged in, and how many cosines give their error.
enum { NACRE_MOST_BINS = 112 };
int nacre_window_bins(const NacreHistory *history, size_t edge);
int nacre_window_cosines(const NacreHistory *history, size_t edge);
