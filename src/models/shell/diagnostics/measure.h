// Integrals of the state, summed over harmonics without a transform.
#pragma once

#include "models/shell/diagnostics/profiles.h"
#include "models/shell/diagnostics/transport.h"

// Volume means, and means over a wall. All are doubles, so that MPI can sum them as a vector.
typedef struct {
  // Of a vector v: the means of v²/2, and what diffusion and the walls do to them.
  double poloidal_energy, toroidal_energy, zonal_energy, nonaxisymmetric_energy;
  double dissipation, wall_power;
  // Of a scalar. Fluxes are outward.
  double volume_mean, wall_value[2], wall_flux[2], wall_flux_square[2];
} FieldTotals;

typedef struct {
  double momentum[3];
  double stress_square[2]; // Of the toroidal stress on each wall.
  double equatorial_flow;  // The zonal flow on the equator, below the outer wall's Ekman layer.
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
// WALL_FLUX is (mode, row, part), with a row for each scalar and wall, and then the terms' maps.
int shell_count_fields(const Physics *physics, Kind kind, int before);

typedef struct Diagnostics Diagnostics;

Diagnostics *shell_diagnostics_create(const Shell *s);
void shell_diagnostics_destroy(Diagnostics *diagnostics);

// Describes an array of details. It lives as long as the shell.
const NacreArray *shell_detail_array(const Shell *s, int detail);

// The doubles in the details of the fullest rank, nearly.
double shell_details_size(const NacreLayout *layout, const Physics *physics);

// Collective. The totals go to all ranks, and last until the next call. `details` is NULL, or has a
// zeroed buffer for each array.
const Totals *shell_measure(const Shell *s, double *const *details);

// Those of the latest call.
const Totals *shell_totals(const Shell *s);

// The averaged details, which means.c leaves here while the terms finish.
const double *const **shell_averaged_details(const Shell *s);

// Of a scalar field.
const Conductor *shell_conductor_of(const Shell *s, int field);
