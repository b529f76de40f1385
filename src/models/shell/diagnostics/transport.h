// What conduction alone would carry: the measure of a scalar's transport.
#pragma once

#include "models/shell/physics/physics.h"

// Conduction between walls of equal value. That between any others follows from it, so this does
// not depend on the mean of a wall's map, which only a fresh start reads.
typedef struct {
  double source_flux[2]; // Outward, on each wall: exactly 0 without sources.
  double conductance[2]; // The flux there that each unit of contrast adds.
  int flux_wall;         // One whose flux is fixed, or -1.
} Conductor;

Conductor shell_conductor(const Physics *physics, int field);

// Given the walls' present mean values and outward fluxes: the flux through one of them, if the
// fluid were at rest under the same conditions.
double shell_flux_at_rest(const Conductor *conductor, const double value[2], const double flux[2],
                          int wall);

// The flux for each unit of contrast, over what it is at rest. NAN where the fluid at rest has no
// flux beyond the round-off of `size`, a typical value or flux.
double shell_nusselt(const Conductor *conductor, const double value[2], const double flux[2],
                     int wall, double size);
