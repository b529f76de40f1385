// The means of a run's series over consecutive intervals of time, from which its time averages and
// their errors come. However long the run, there are a few thousand: neighbours are joined.
#pragma once

#include "core/evolution/schedule.h"
#include "core/run/plan.h"

// Interval i lies between edges i and i + 1.
typedef struct {
  const NacrePlan *plan;
  size_t count;               // Of intervals.
  double *times, *steps;      // Of the edges.
  double **means;             // By column of the plan, and NAN where undefined.
  double parts, per_interval; // Additions to the last interval, and how many fill one.
} NacreHistory;

// The plan must outlive it.
NacreHistory nacre_history_create(const NacrePlan *plan);
void nacre_history_destroy(NacreHistory *history);

static inline double nacre_history_end(const NacreHistory *history) {
  return history->times[history->count];
}

// Forgets all, and puts the first edge at `start`.
void nacre_history_restart(NacreHistory *history, NacreMoment start);

// Adds each column's mean from the last edge to `end`.
void nacre_history_add(NacreHistory *history, NacreMoment end, const double *means);

// The first edge that has reached `start`, or count + 1.
size_t nacre_history_edge(const NacreHistory *history, NacreMoment start);

// A column's means over `count` equal parts of the time between two others, which lie within the
// history. Where it is undefined, its mean over the rest stands in. Returns that mean, or NAN.
double nacre_history_bins(const NacreHistory *history, size_t column, double from, double to,
                          int count, double *bins);

// Collective. Rank 0's numbers are saved, and all ranks load them.
void nacre_history_save(const NacreHistory *history, NacreFile *checkpoint);
void nacre_history_load(NacreHistory *history, NacreFile *checkpoint);
