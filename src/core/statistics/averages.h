// Integrates the samples of a run over time, by the trapezoid rule: its series into a history, and
// its arrays into sums. Under a periodic forcing both grow by whole periods.
#pragma once

#include "core/statistics/history.h"
#include "core/statistics/sums.h"

typedef struct {
  NacreWindow window;
  NacreHistory history; // Rank 0's numbers count. Its edges are the same on all ranks.
  union {
    struct {
      NacreSums sums, bulky;
    };
    NacreSums both[2];
  };
  double **buffers;    // For a sample: those of both, in that order.
  double window_start; // In the last report.

  NacreMoment latest;    // Of the latest sample. Its step is -1 if the next one starts afresh.
  double *values, *open; // By column: that sample, and the integral since the history's last edge.
  double phase;          // Periods end at phase + n × period.
  double whole_from;     // The first such time, or infinite until then.
} NacreAverages;

// The plan must outlive it.
NacreAverages *nacre_averages_create(NacreWindow window, const NacrePlan *plan);
void nacre_averages_destroy(NacreAverages *averages);

// Adds an array, before any sample is taken, and returns its position.
int nacre_averages_declare(NacreAverages *averages, const NacreArray *array, bool bulky);

// As nacre_sums_reshape, for such a position.
void nacre_averages_reshape(NacreAverages *averages, int position, const NacreArray *array,
                            NacreConversion *convert, void *context);

// Forgets all. The next sample is the first.
void nacre_averages_restart(NacreAverages *averages);

// Zeroed buffers for a sample, one for each array. NULL if there are no arrays, or no window can
// need this sample.
double *const *nacre_averages_begin(NacreAverages *averages, NacreMoment now);

// Adds the sample in those buffers, with its series. A step that was added already is passed over.
void nacre_averages_add(NacreAverages *averages, NacreMoment now, const NacreValues *values);

// Before the last report. A run that has not seen a whole period is averaged over what it has seen.
void nacre_averages_close(NacreAverages *averages);

// The first edge of the history from which there are only whole periods. 0 without a forcing.
size_t nacre_averages_first_whole(const NacreAverages *averages);

// Collective.
void nacre_averages_save(const NacreAverages *averages, NacreFile *checkpoint);
void nacre_averages_load(NacreAverages *averages, NacreFile *checkpoint);
