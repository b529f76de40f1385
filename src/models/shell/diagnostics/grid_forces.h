// One force at a time through the grid, where a step takes them all at once.
#pragma once

#include "models/shell/step/nonlinear.h"

// Each of these is collective, and takes the state that was sent to the transform. It leaves a
// force's parts there, as RETURN_RADIAL and so on name them.
typedef struct {
  // u × (2Ω ẑ), plus u × (∇ × u) if `advects`. Then u²/2 follows those parts.
  void (*of_flow)(const Shell *s, const Recipes *recipes, double rotation, bool advects);
  void (*of_kernel)(const Shell *s, const Recipes *recipes, int kernel);
} GridForces;

enum { RETURN_KINETIC = RETURN_CURL + 1 };

extern const GridForces shell_grid_forces_double, shell_grid_forces_single;
