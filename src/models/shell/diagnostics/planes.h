// Means over time and longitude, by radius and colatitude.
#pragma once

#include "models/shell/shell.h"

// Each is collective, and gives [row][colatitude], to be released with free().

// The sum of zonal[row][l] × P_lm(θ) over ranks and degrees, for m = 0 or 1. Releases `zonal`.
double *shell_sum_degrees(const Shell *s, int rows, int m, double *zonal);

// Σ coefficient × (l(l+1))^power × r^r_power × P_lm(θ), for a quantity of a detail that is laid out
// as ZONAL is. Derivatives in θ come from ∂P_l0/∂θ = -√(l(l+1)) P_l1.
double *shell_meridional(const Shell *s, const double *const *means, int detail, int quantity,
                         int m, double power, int r_power);

// A scalar, or a vector's component along r, θ or φ. `means` are the averaged details.
enum { RADIAL, SOUTHWARD, EASTWARD };
double *shell_mean_plane(const Shell *s, const double *const *means, int field, int component);

// The stream function of the meridional circulation.
double *shell_mean_streamfunction(const Shell *s, const double *const *means);
