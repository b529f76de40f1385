// What is known of a case's grid before it runs. Nothing here communicates.
#pragma once

#include "models/shell/shell.h"

typedef struct GridSizes {
  bool adapts[2]; // Whether the run may change each size. One that it may not is the same below.
  GridSize least; // Below this the case itself would not fit, or convection could not begin.
  GridSize first;
  GridSize expected; // From scaling laws, for the plan.
  GridSize most;
} GridSizes;

// Refuses harmonics that the grid cannot hold, and physics that no grid could.
GridSizes shell_grid_sizes(NacreCase *c, const Physics *physics);

// The smallest or the largest grid that the flow is likely to need.
GridSize shell_likely_size(const GridSizes *sizes, bool largest);

// The next size up that costs little more: transforms take the interior radii four at a time.
int shell_round_size(int direction, double size);
