// The time that a layout would take on a typical cluster. It comes from counts and constants alone.
#pragma once

#include "sphere/layout.h"

// Seconds on the slowest rank.
typedef struct {
  double computing, transfer, latency;
} NacreCost;

// Of one transform to the grid and back, and the radial work that goes with it.
NacreCost nacre_layout_cost(const NacreLayout *layout);

// Of a pass that all `ranks` make at once, each over more bytes than the caches hold.
double nacre_streaming_seconds(double bytes, int ranks);

static inline double nacre_cost_seconds(NacreCost cost) {
  return cost.computing + cost.transfer + cost.latency;
}
