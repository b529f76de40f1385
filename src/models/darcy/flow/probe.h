// Pressures at wells, interpolated bilinearly between cell centres and the open sides.
#pragma once

#include "models/darcy/flow/network.h"
#include "models/darcy/wells.h"

#include <mpi.h>

typedef struct {
  int64_t well, cell;
  double weight;
} Tap;

// This rank's terms of the linear map from a network's pressures to the wells'.
typedef struct {
  size_t wells, count;
  Tap *taps;
} Probe;

Probe darcy_probe_create(const Network *network, Wells wells);

// Collective, unless `comm` is MPI_COMM_SELF.
void darcy_probe_read(const Probe *probe, MPI_Comm comm, const double *pressure, double *readings);

// Adds the transpose of the map, applied to `readings`, to `cells`.
void darcy_probe_spread(const Probe *probe, const double *readings, double *cells);
