// How paths and rows are shared among ranks. No result depends on it.
#pragma once

#include "models/tdgl/problem.h"
#include "nacre/lattice/partition.h"

// Steps are put off until there are so many, and are then taken while the data are in cache.
enum { MOST_STEPS_AT_ONCE = 10 };

// Each group of ranks has some of the paths, and cuts their lattices into slabs of whole rows.
typedef struct {
  int groups, slabs;
  int64_t most_paths, most_rows; // On one rank.
  int depth;                     // Steps in one pass over a slab, and rows in its halo.
  int64_t band;                  // Rows whose noise is drawn at once.
  int64_t window;                // Spare rows, if the depth is over 1. It is then even.
  NacreLatticeShape shape;       // Its rows are [theta][x].
} Layout;

// The quickest use of at most `ranks` ranks. Given groups × slabs of them, it is the same again.
Layout tdgl_layout(const Equation *equation, int64_t paths, int ranks);
