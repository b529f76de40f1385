// Integrals of the state, summed over harmonics without a transform.
#pragma once

#include "models/shell/diagnostics/profiles.h"

// Volume means, and means over a wall. All are doubles, so that MPI can sum them as a vector.
typedef struct {
  // Of a vector v: the means of v²/2, and what diffusion and the walls do to them.
  double poloidal_energy, toroidal_energy, zonal_energy, dissipation, wall_power;
  // Of a scalar. Fluxes are outward.
  double volume_mean, wall_value[2], wall_flux[2];
} FieldTotals;

typedef struct {
  double momentum[3];
  double equatorial_velocity, polar_flux, equatorial_flux; // At the outer wall.
} ShellTotals;

typedef struct {
  ShellTotals shell;
  FieldTotals *fields;
  double *series; // The physics' own.
} Totals;

Totals shell_totals_create(const Physics *physics);
void shell_totals_destroy(Totals *totals);

// Arrays that are averaged over time. The first four are (quantity, size), and rank 0 has them.
enum { BY_RADIUS, BY_DEGREE, BY_ORDER, BY_CHEBYSHEV, ZONAL, WALL_FLUX, DETAILS };

// BY_RADIUS holds means over each sphere, field by field: two for a vector, and three for a scalar.
enum { RADIAL_SQUARE, TANGENT_SQUARE };
enum { MEAN, VARIANCE, CONVECTION };
int shell_first_profile(const Physics *physics, int field);

// The spectra hold each field's energy or variance.
// ZONAL is (degree, quantity, r), with the m = 0 coefficients of each variable, and then of each
// poloidal potential's derivative.
// WALL_FLUX is (mode, scalar and wall, part).
int shell_count_fields(const Physics *physics, Kind kind, int before);

typedef struct Diagnostics Diagnostics;

// It also asks core to average the details.
Diagnostics *shell_diagnostics_create(const Shell *s);
void shell_diagnostics_destroy(Diagnostics *diagnostics);

// Describes an array of details. It lives as long as the shell.
const NacreArray *shell_detail_array(const Shell *s, int detail);

// The doubles in the details of the fullest rank, nearly.
double shell_details_size(const NacreLayout *layout, const Physics *physics);

// Collective. The totals go to all ranks, and last until the next call. `details` is NULL, or has a
// zeroed buffer for each array.
const Totals *shell_measure(const Shell *s, double *const *details);
