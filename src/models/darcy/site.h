// The aquifer: its rectangle and outline, what holds on its sides, and its recharge and pumps.
#pragma once

#include "models/darcy/grid.h"
#include "nacre/case.h"

#include <math.h>

typedef enum { LEFT, RIGHT, BOTTOM, TOP, SIDES } Side;
static const char *const SIDE_NAMES[] = {"left", "right", "bottom", "top"};

enum { MOST_TESTS = 200 };

typedef struct {
  double x, y, rate, radius;
  int test; // 0 for a pump that always runs.
} Pump;

typedef struct {
  Grid grid;
  double low[2], size[2]; // Of the rectangle, in the user's coordinates.
  const char *unit;       // Of those, for labels.
  bool open[SIDES];       // Whether the side has a head. Otherwise it has a flux.
  NacreFormula *sides[SIDES], *recharge;
  int pump_count;
  Pump *pumps;
  int tests;    // Flows to solve for: test 0, in which no test's pumps run, and the others.
  bool *active; // Whether each cell of the grid is in the aquifer. NULL without a mask.
  // Without recharge, pumps or fluxes, every head lies between these, which are the sides'.
  bool has_sources;
  double lowest_head, highest_head;
} Site;

// Of a checked case, which it may still refuse. Clear the result in either case.
Site darcy_site_read(NacreCase *c);
void darcy_site_clear(Site *site);

// The rectangle's width or height.
double darcy_domain_size(const NacreCase *c, int axis);

// NULL if heads at a point can be interpolated from the aquifer's cells, or else why they cannot.
const char *darcy_site_excludes(const Site *site, double x, double y);

// A side's head, or its inflow per unit length, at a share `along` of the way along it.
double darcy_side_value(const Site *site, Side side, double along);

static inline bool runs_in(const Pump *pump, int test) {
  return !pump->test || pump->test == test;
}

// Between the user's coordinates and those of the unit square.
static inline double to_unit(const Site *s, int axis, double position) {
  return (position - s->low[axis]) / s->size[axis];
}

static inline double from_unit(const Site *s, int axis, double share) {
  return s->low[axis] + share * s->size[axis];
}

static inline bool in_rectangle(const Site *s, double x, double y) {
  return fmax(fabs(to_unit(s, X, x) - 0.5), fabs(to_unit(s, Y, y) - 0.5)) <= 0.5 + 1e-12;
}

static inline double centre_of(const Site *s, int axis, int64_t cell) {
  return from_unit(s, axis, cell_centre(cell, axis == X ? s->grid.nx : s->grid.ny));
}

static inline int64_t cell_of(const Site *s, int axis, double position) {
  return cell_at(to_unit(s, axis, position), axis == X ? s->grid.nx : s->grid.ny);
}

static inline bool is_active(const Site *s, int64_t i, int64_t j) {
  return !s->active || s->active[j * s->grid.nx + i];
}

// A cell's height over its width, on any grid over the site.
static inline double aspect_of(const Site *s, Grid grid) {
  return (double)grid.nx / (double)grid.ny * (s->size[Y] / s->size[X]);
}
