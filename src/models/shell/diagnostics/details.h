// Profiles, spectra and maps: the arrays that are averaged over time.
#pragma once

#include "models/shell/diagnostics/profiles.h"

// The first four are (quantity, size), and rank 0 has them. The last four are balances.h's.
enum { BY_RADIUS, BY_DEGREE, BY_ORDER, BY_CHEBYSHEV, ZONAL, WALL_FLUX };
enum { FORCE_BALANCE = WALL_FLUX + 1, ENERGY_TRANSFER, ZONAL_BUDGET, HEAT_TRANSPORT, DETAILS };

// BY_RADIUS holds means over each sphere, field by field: two for a vector, and three for a scalar.
enum { RADIAL_SQUARE, TANGENT_SQUARE };
enum { MEAN, VARIANCE, CONVECTION };
int shell_first_profile(const Physics *physics, int field);

// The spectra hold each field's energy or variance.
// ZONAL is (degree, quantity, r), with the m = 0 coefficients of each variable, and then of each
// poloidal potential's derivative.
// WALL_FLUX is (mode, row, part), with a row for each scalar and wall, and then the terms' maps.
int shell_count_fields(const Physics *physics, Kind kind, int before);

// The doubles in the details of the fullest rank, nearly.
double shell_details_size(const NacreLayout *layout, const Physics *physics);

// Describes one of those before the balances.
NacreArray shell_describe_detail(const Shell *s, int detail);

// An array that rank 0 has whole, and one that is laid out as ZONAL is. The boxes of all these are
// released with free().
NacreArray shell_whole_array(const Shell *s, const char *name, NacreAxis first, NacreAxis second);
NacreArray shell_zonal_array(const Shell *s, const char *name, NacreAxis quantity);

NacreAxis shell_degree_axis(const Shell *s);

// A sample in the making. This rank's part of the first four details is summed apart.
typedef struct {
  double *sums[ZONAL], *zonal, *maps;
  NacreMatrix chebyshev; // From a profile to its coefficients.
  double *work;          // Has shell_detail_rows rows.
} DetailSample;

int shell_detail_rows(const Shell *s);

// Adds the next panel's part.
void shell_add_details(const Shell *s, const NacrePanel *panel, const Profiles *profiles,
                       DetailSample *sample);

// Copies a panel's m = 0 coefficients on the whole grid, and returns the end of the copy.
double *shell_keep_zonal(const Shell *s, const NacrePanel *panel, const double *profile,
                         double *zonal);
