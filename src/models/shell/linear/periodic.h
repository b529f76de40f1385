// The periodic solution under one part of a forcing, on one grid. Nothing here communicates.
#pragma once

#include "models/shell/linear/forcing.h"

// Means over the volume and over time, which each solution adds to.
typedef struct {
  double poloidal_energy, toroidal_energy, dissipation; // Of the flow.
  double finest_energy;                                 // In its last degrees.
  double fields[][2]; // Half the square of each, and the same of its radial derivative.
} Means;

// Its value is NAN if the forcing is resonant with a mode that nothing damps. It has no numbers if
// it was interrupted.
Mode shell_solve_periodic(const Forcings *forcings, const Forcing *part, double scale,
                          const Operators *operators, int lmax, Journal *journal, Means *means);

// What that allocates for a while.
double shell_periodic_bytes(const Forcing *part, Sector grid);
