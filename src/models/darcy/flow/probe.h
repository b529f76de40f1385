// Heads and drawdowns at wells.
#pragma once

#include "models/darcy/flow/flow.h"
#include "models/darcy/wells.h"

// This rank's terms of the readings, which are linear in the flow's pressures and resistivities.
// The latter terms supply what the grid cannot hold: the cone around a pump, and the slope between
// the last cell and a side that has a flux.
typedef struct {
  const Flow *flow;
  size_t wells;
  Taps pressure, resistivity;
} Probe;

Probe darcy_probe_create(const Flow *flow, Wells wells);
void darcy_probe_clear(Probe *probe);

// Collective over the flow's ranks. For its last solve.
void darcy_probe_read(const Probe *probe, double *readings);

// Adds the transpose of the map from the pressures, applied to `readings`, to `cells`.
void darcy_probe_spread(const Probe *probe, const double *readings, double *cells);
