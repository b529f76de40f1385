// From a run's averages to its results: the window, the verdict, and each mean with its error.
#pragma once

#include "core/statistics/averages.h"
#include "core/statistics/verdict.h"

typedef struct {
  NacreAverages *averages;
  const NacreModel *model;
  void *self;
  bool ended; // The run has reached time.end or time.steps.
} NacreEstimator;

// For rank 0. Chooses the window and judges it. The edge lies past the history's last if a given
// window has not begun. The caller frees the reason.
NacreVerdict nacre_estimate_verdict(const NacreEstimator *estimator);

// The time that the verdict's window starts at, or NAN.
double nacre_estimate_start(const NacreEstimator *estimator, const NacreVerdict *verdict);

// For rank 0. Sets NAME_mean and NAME_error of the series in `names`, or of all if that is NULL.
void nacre_estimate_series(const NacreEstimator *estimator, const NacreVerdict *verdict,
                           const char *names, NacreValues *results);

// For rank 0. Sets the results that the model derives from the series alone, with their errors.
void nacre_estimate_derived(const NacreEstimator *estimator, const NacreVerdict *verdict,
                            NacreValues *results);

// Collective, given rank 0's verdict. Adds those that it derives from averaged arrays.
void nacre_estimate_from_arrays(const NacreEstimator *estimator, const NacreVerdict *verdict,
                                NacreValues *results);
