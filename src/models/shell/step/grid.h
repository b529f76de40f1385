// One pass through the grid: advection and the kernels, on each circle while it is in cache.
#pragma once

#include "models/shell/step/nonlinear.h"

typedef struct {
  const Shell *shell;
  NacreTransform *transform;
  const Recipes *recipes;
  double time;
  bool starts_step, with_means; // Only at the start must it find the extremes.
  Findings *findings;           // They are set anew.
} GridWork;

// Collective. Turns the state that was sent into its products.
void shell_run_grid_double(const GridWork *work);
void shell_run_grid_single(const GridWork *work);
