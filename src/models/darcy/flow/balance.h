// Sums over a solved flow. Both are collective over its ranks.
#pragma once

#include "models/darcy/flow/flow.h"

// What enters the aquifer through each side.
void darcy_side_inflows(const Flow *flow, int test, double inflows[SIDES]);

// The grid's fluxes conserve water, so where heads alone drive the flow they dissipate no more than
// the true ones in the same medium. A continuous head dissipates no less. The gap between the two
// is the squared distance between their fluxes, which bounds that of either from the truth (Prager
// and Synge). Both are summed over the tests, without the cells around running pumps.
typedef struct {
  double dissipation, gap;
} Energy;

Energy darcy_energy(const Flow *flow);

// The largest gap, over the dissipation, of a resolved flow. The true error is a fraction of it.
static const double RESOLVED_GAP = 0.1;

static inline double relative_gap(Energy e) {
  return e.dissipation > 0 ? e.gap / e.dissipation : 0;
}
