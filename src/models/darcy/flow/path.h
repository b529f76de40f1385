// The path of water from a point, by Pollock's method: within a cell each component of the velocity
// is linear along its own axis, so the way through it is known exactly.
#pragma once

#include "models/darcy/flow/flow.h"
#include "models/darcy/wells.h"

enum { PATH_POINTS = 100 };

typedef struct {
  double time;
  double captured; // 1 if it ends at a pump. Otherwise it leaves by a side, or comes to rest.
  double points[2][PATH_POINTS]; // Evenly picked from those where it crosses a face.
} Path;

// Collective over the flow's ranks. `pore_depth` is the porosity times the aquifer's thickness.
Path darcy_path_follow(const Flow *flow, const Well *start, double pore_depth);
