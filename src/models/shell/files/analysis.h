// The spherical harmonics of functions that a user has sampled on a grid of latitude and longitude.
// Nothing here communicates.
#pragma once

#include "nacre/base.h"

#include <complex.h>

// In degrees, and rising, as nacre_gridded_read gives them. Latitudes may be uneven, and must come
// within one spacing of each pole. Longitudes go evenly round the circle, or round a sector that is
// repeated to fill it, with or without the repeated end.
typedef struct {
  int64_t latitudes, longitudes;
  const double *latitude, *longitude;
} SampleGrid;

typedef struct Analysis Analysis;

// `values` is [layer][latitude][longitude], and need not outlive the call. A layer is a scalar, so
// multiply a horizontal component of a vector by sin θ first. If the grid cannot be used the result
// is NULL, and *error is set as nacre_set_error does.
Analysis *shell_analysis_create(SampleGrid grid, int layers, const double *values, int lmax,
                                char **error);
void shell_analysis_destroy(Analysis *analysis);

// Why the layers cannot serve a grid of that symmetry, or NULL. Unless `any_sector`, longitudes
// that cover less than the grid's own sector are taken for a mistake.
const char *shell_analysis_misfit(const Analysis *analysis, int symmetry, bool any_sector);

// The highest degree that the samples hold. The harmonics beyond it are given as 0.
int shell_analysis_degree(const Analysis *analysis);

// From now on, the samples are divided by sin²θ once they have been interpolated. A component times
// sin θ then gives the quotient that a divergence or curl is made from. They need its harmonics to
// one degree more than their own, so those are given too.
void shell_analysis_divide(Analysis *analysis);

// Sets f_lm of sphere/harmonics.h for l = m..lmax, as [layer][l - m]. On a Gauss grid, such as a
// snapshot's, this is exact. Elsewhere its error falls as the sixth power of the spacing.
void shell_analysis_project(const Analysis *analysis, int m, double complex *coefficients);
