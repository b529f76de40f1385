// Integrals and extents of the field. No bit of them depends on the ranks.
#pragma once

#include "models/front/window.h"

typedef struct {
  double mass, burning_rate, overshoot;
  // Of the front that runs towards +x. Its position is that of a step with the same mass.
  double position, velocity, thickness, extent;
  int64_t first, end; // The rows that the window must hold.
} Measures;

// Collective. A tail counts until it is below exp(−depth).
Measures front_measure(const Window *window, const Flow *flow, const Medium *medium, double depth);
