// The discrete flow problem: cells joined by conductances.
//
// Arrays over a network have a ghost cell at each end of a row, and a ghost row on either side.
#pragma once

#include "models/darcy/site.h"

typedef struct {
  Grid grid;
  Rows rows; // This rank's own.
  int64_t stride, size;
  double aspect; // A cell's height over its width.
  bool open[SIDES];
  // Of the faces between cell c and cells c - 1 and c - stride. The open sides have theirs too.
  double *west, *south;
} Network;

static inline int64_t cell_index(const Network *n, int64_t i, int64_t j) {
  return (j - n->rows.first + 1) * n->stride + i + 1;
}

static inline double total_conductance(const Network *n, int64_t c) {
  return n->west[c] + n->west[c + 1] + n->south[c] + n->south[c + n->stride];
}

#define FOR_CELLS(c, n)                                                                            \
  for (int64_t row_ = (n)->stride + 1; row_ < (n)->size - (n)->stride; row_ += (n)->stride)        \
    for (int64_t c = row_; (c) < row_ + (n)->grid.nx; (c)++)

// From a cell to its neighbour on a side.
static inline int64_t step_to(const Network *n, Side side) {
  return (side <= RIGHT ? 1 : n->stride) * (side % 2 ? 1 : -1);
}

// The conductance of a cell's face on a side.
static inline double conductance(const Network *n, int64_t c, Side side) {
  return (side <= RIGHT ? n->west : n->south)[c + (side % 2 ? step_to(n, side) : 0)];
}

static inline bool is_beside(const Network *n, int64_t i, int64_t j, Side side) {
  return side <= RIGHT ? i == (side == LEFT ? 0 : n->grid.nx - 1)
                       : j == (side == BOTTOM ? 0 : n->grid.ny - 1);
}

// This rank's cells along a side of the grid.
typedef struct {
  int64_t first, end, step;
} Edge;

Edge darcy_edge(const Network *network, Side side);

Network darcy_network_create(Grid grid, Rows rows, double aspect, const bool open[SIDES]);
void darcy_network_clear(Network *network);

// Sets the conductances from 1/k for flow along x and along y. These arrays have no ghosts, start
// at row `first`, and must reach one row past the network's own on either side, where there is one.
void darcy_network_set(const Network *network, const double *along_x, const double *along_y,
                       int64_t first);

// 1/k = exp(-ln k). A value does not depend on its place. Both arrays come from darcy_cells_alloc.
void darcy_resistivity(int64_t count, const double *ln_k, double *resistivity);
double *darcy_cells_alloc(int64_t count);
