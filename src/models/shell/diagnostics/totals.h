// Means over the volume and the walls, summed over harmonics without a transform.
#pragma once

#include "models/shell/diagnostics/profiles.h"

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

// The weights that turn a grid's harmonics into totals.
typedef struct TotalWeights TotalWeights;

TotalWeights *shell_total_weights_create(const Shell *s);
void shell_total_weights_destroy(TotalWeights *weights);

// Adds a panel's part.
void shell_add_totals(const Shell *s, const TotalWeights *weights, const NacrePanel *panel,
                      const Profiles *profiles, Totals *totals);
