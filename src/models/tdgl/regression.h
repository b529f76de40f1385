// Means with control variates whose own means are only estimates.
#pragma once

#include <stdint.h>

typedef struct {
  double value, error; // The standard error, which includes the database's.
  double low, high;    // A 95% interval.
  // The variance of a sample over that of its residual, which is infinite if the controls explain
  // it all; and the variance of the plain mean over error^2.
  double reduction, net_reduction;
} Estimate;

// Estimates the mean of y from `samples` values. Each of the `controls` columns of x has the
// control's values for those samples, and then `stored` values from a database, which may or may
// not include the samples. With no controls this is the plain mean. Both y and x are overwritten.
Estimate tdgl_regress(double *y, int64_t samples, double *const *x, int controls, int64_t stored);
