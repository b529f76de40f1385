// The window that a run is averaged over, and whether the run has settled there.
#pragma once

#include "core/statistics/settling.h"

typedef struct {
  size_t edge; // Of the history, where the window starts.
  bool settled;
  bool vanished; // A target has died away, or in a model without targets any deciding series.
  char *reason;  // If not settled: why, as a clause.
  double longer; // And about how much more time that needs, or NAN.
} NacreVerdict;

// Judges a given window.
NacreVerdict nacre_verdict_on(const NacreHistory *history, size_t edge);

// The edge at the first of `count` rising times that is not before `time`, or else at the last of
// them. With none, any edge will do.
size_t nacre_verdict_edge(const NacreHistory *history, double time, const double *starts,
                          int count);

// Finds the window among those, from the edge `earliest` on. Unless the run has settled, the
// verdict's edge means nothing.
NacreVerdict nacre_verdict_find(const NacreHistory *history, size_t earliest, const double *starts,
                                int count);

// A run that finishes at the first moment that its errors look small would favour the moments when
// they are underrated. So it must also have met its goal in this earlier view of its history.
NacreHistory nacre_verdict_earlier(const NacreHistory *history);

// The error of a column's mean in a settled run, or NAN if it goes on drifting by itself.
double nacre_verdict_error(const NacreHistory *history, const NacreVerdict *verdict, size_t column);
