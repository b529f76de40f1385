// The flow's part of the linear operator as a PETSc matrix, for the implicit Coriolis force.
#pragma once

#include "models/shell/linear/operator.h"

// Its vectors have `stride` numbers for each block: the interior radii, and then padding. PETSc
// sees each block as `pieces` of its own, and each number as `parts` reals. At order 0 they are
// real.
typedef struct {
  int parts, pieces, stride;
} Tiling;

Tiling shell_tiling(int rows, int m);

// M - weight × A, on this rank alone.
Mat shell_flow_matrix(const Linear *linear, double weight);

// Of that matrix, and also of its LU factors.
double shell_flow_matrix_bytes(int nr, int m, int lmax);
