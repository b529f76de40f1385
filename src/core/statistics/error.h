// The error of the mean of a correlated signal.
#pragma once

#include "nacre/statistics.h"

enum { NACRE_MOST_COSINES = 56 };

double nacre_mean(const double *values, int count);
double nacre_variance(const double *values, int count);

// The mean of the deviations times √2 cos(π j t), with t from 0 to 1 across the values. In white
// noise each has the variance of the mean itself.
void nacre_cosine_components(const double *values, int count, int cosines, double *components);
