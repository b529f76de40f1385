// The radial operators of each field, with its wall conditions built in.
#pragma once

#include "models/shell/physics.h"
#include "sphere/radial.h"
#include "sphere/slope.h"

// The fields that are stepped. With u = ∇ × ∇ × (W r̂) + ∇ × (Z r̂) and Δ = ∂²/∂r² - l(l+1)/r², they
// are Y = -ΔW, then Z, then the scalars. Y is the toroidal potential of the vorticity.
enum { POLOIDAL, TOROIDAL, SCALARS, MAX_FIELDS = SCALARS + MAX_SCALARS };

typedef struct {
  NacreRadial radial;
  int fields;
  // From a column to the whole grid. The poloidal ones act on W.
  NacreMatrix value[MAX_FIELDS], slope[MAX_FIELDS], curvature[MAX_FIELDS], fourth;
  // To the interior: of what is unknown on the walls, what vanishes there, and what is given there.
  NacreSlope open_slope, closed_slope, whole_slope;
  NacreMatrix whole_curvature;
  double *gravity; // On the whole grid.
} Operators;

Operators shell_operators_create(const Physics *physics, int nr);
void shell_operators_destroy(Operators *operators);

NacreWalls shell_walls(const Physics *physics, int field);

// These fill a matrix for degree l that has a row for each interior radius.

// From Y to W, on the interior.
void shell_invert_mass(const Physics *physics, const Operators *operators, int l, NacreMatrix out);

// From a column y to the interior of x, where x - weight × diffusion(x) = y.
void shell_invert_diffusion(const Physics *physics, const Operators *operators, int field, int l,
                            double weight, NacreMatrix out);
