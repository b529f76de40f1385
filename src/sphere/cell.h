// A cell is one cache line: one complex coefficient at a batch of neighbouring radii.
#pragma once

#include "simd/vector.h"

enum {
  NACRE_CELL_BYTES = 64,
  CELL_VECTORS = NACRE_CELL_BYTES / NACRE_VECTOR_BYTES,
  CELL_REALS = NACRE_CELL_BYTES / sizeof(Real),
  CELL_RADII = CELL_REALS / 2,
};

typedef union {
  Vector vector[CELL_VECTORS];
  Complex radius[CELL_RADII];
  Real real[CELL_REALS];
} Cell;
