// Advection, and the explicit Coriolis force: see advection.c.
#pragma once

#include "models/shell/step/recipes.h"
#include "sphere/cell.h"

// Adds the coupling that stands for a scalar's advection in the linear problem.
void shell_linearise_advection(Physics *physics, int field);

typedef struct {
  int scalars;     // Those that are advected.
  double rotation; // Ω, or 0 if the Coriolis force is implicit.
  double lmax;
  bool watches; // The maxima below are wanted.
  Real over_sine_squared;
  Cell r, over_r_squared, wavenumber; // At the circle's radii. The last is the largest in radius.
  // Maxima so far: of the squared rate at the finest scales, and of each scalar and its negative.
  Vector rate_squared, *range;
} Advection;

// Replaces the fields on a circle, and on its mirror image, with the force and the fluxes.
void REAL(shell_advect)(Advection *advection, const NacreCircle *circle);
