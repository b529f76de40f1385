// The time average of a sampled signal, and its standard error.
#pragma once

#include <stddef.h>

typedef struct {
  double mean, error;
} NacreEstimate;

// Averages the line through the samples, whose times increase but need not be evenly spaced.
// The error allows for autocorrelation. Samples that are NAN are skipped. With one sample the
// error is NAN, and with none the mean is too.
NacreEstimate nacre_estimate_mean(const double *times, const double *values, size_t count);
