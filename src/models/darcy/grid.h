// The cells of a grid, on the unit square, and the rows of them that a rank deals with.
#pragma once

#include "nacre/base.h"

enum { X, Y };

typedef struct {
  int64_t nx, ny;
} Grid;

typedef struct {
  int64_t first, end;
} Rows;

static inline int64_t row_count(Rows rows) {
  return rows.end - rows.first;
}

static inline bool has_row(Rows rows, int64_t j) {
  return j >= rows.first && j < rows.end;
}

static inline Rows with_neighbours(Rows rows, Grid grid) {
  return (Rows){nacre_most(rows.first - 1, 0), nacre_least(rows.end + 1, grid.ny)};
}

static inline double cell_centre(int64_t cell, int64_t cells) {
  return ((double)cell + 0.5) / (double)cells;
}

// A point on a face belongs to the cell after it, however its decimal digits were rounded.
static inline int64_t cell_at(double position, int64_t cells) {
  return nacre_least(nacre_most((int64_t)(position * (double)cells + 1e-9), 0), cells - 1);
}
