// The steady flow that a front runs through: a density ρ and a stream function ψ, with
// ρu = (∂ψ/∂y, −∂ψ/∂x). Both have the period `period` in x, and 1 in y.
#pragma once

#include "nacre/file.h"

typedef enum { SHEAR, CELLULAR, FROM_FILE } FlowKind;

typedef struct {
  FlowKind kind;
  double peclet, damkohler, period;
  double compressibility; // Negative for dense rims. For a file, 1, or 0 to flatten its density.
  // A file's samples, as [x][y], and where the first one lies, in periods.
  int64_t size[2];
  double origin[2], *density, *stream;
} Flow;

// Each rank reads the case's file, if it has one, and may refuse the case for it.
Flow front_flow(NacreCase *c);
void front_flow_read(Flow *flow, NacreCase *c);
void front_flow_clear(Flow *flow);

// Of a file's samples, to tell on resuming whether they have changed. 0 without a file.
double front_flow_checksum(const Flow *flow);

// Whether nothing depends on x.
bool front_flow_is_parallel(const Flow *flow);

// The highest harmonic along each axis that the flow cannot do without.
void front_flow_harmonics(const Flow *flow, int64_t highest[2]);

// One period of the flow on a grid, as [x][y], with its first point at the origin.
typedef struct {
  int64_t rows, columns;
  double dx, dy;
  double *density, *flux_x, *flux_y; // ρ and ρu
  double *row_density, mean_density; // Means over y, and over all.
  double constant_density; // A named flow's ρ is this, plus a product of functions of x and y.
} Medium;

// A parallel flow keeps one of its rows, since they are all the same.
Medium front_medium(const Flow *flow, int64_t rows, int64_t columns);
void front_medium_clear(Medium *medium);

static inline int64_t front_wrap(int64_t index, int64_t size) {
  return (index % size + size) % size;
}
