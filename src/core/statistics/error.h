// The error of the mean of a correlated signal.
#pragma once

// `values` are `count` means over equal, consecutive times, and the estimate rests on their
// `cosines` slowest cosine components, at most count - 1. It allows for its own uncertainty: the
// true mean lies within NACRE_95 errors of their mean in 95% of cases.
double nacre_error_of_mean(const double *values, int count, int cosines);

#define NACRE_95 1.96

enum { NACRE_MOST_COSINES = 56 };

double nacre_mean(const double *values, int count);
double nacre_variance(const double *values, int count);

// The mean of the deviations times √2 cos(π j t), with t from 0 to 1 across the values. In white
// noise each has the variance of the mean itself.
void nacre_cosine_components(const double *values, int count, int cosines, double *components);
