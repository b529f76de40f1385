// The equations linearised about rest and conduction, as M dx/dt = A x.
//
// Orders do not mix, and neither do the two symmetries about the equator. What is left is a row of
// blocks, each one variable at one degree. Couplings and boundaries tie those of one degree, and
// linear terms such as the Coriolis force tie those of neighbouring degrees. So A is block
// tridiagonal, with dense radial blocks.
#pragma once

#include "models/shell/step/operators.h"

#include <petscmat.h>

// The interior of one variable at one degree, where the poloidal velocity is W itself. Or else, if
// `boundary` is set, that boundary's unknowns from `first` on, as many as there are interior radii.
typedef struct {
  int variable, l;
  const Boundary *boundary;
  int first;
} Block;

static inline bool shell_is_flow(Block block) {
  return !block.boundary && block.variable <= TOROIDAL;
}

// A vector has `stride` numbers for each block: the interior radii, and then padding. PETSc sees
// each block as `pieces` of its own, and each number as `parts` reals. Numbers are complex, except
// for the flow alone at order 0.
typedef struct {
  int parts, pieces, stride;
} Tiling;

typedef struct {
  const Physics *physics;
  const Operators *operators;
  int m;
  bool whole; // Otherwise it has the flow alone, for the implicit Coriolis force.
  int count, rows;
  Tiling tiling;
  Block *blocks;
  double *unit; // Of each block's numbers, such that their squares are roughly energies.
  // d/dr at the interior radii: the open and the whole one of Operators, and the first of the
  // second.
  NacreMatrix open_derivative, whole_derivative, both_derivatives;
} Linear;

// The terms between two variables' blocks. Each has a row for each interior radius, and takes a
// whole column, wall data included.
typedef struct {
  NacreMatrix real, imaginary;
} Entries;

struct LinearTerm {
  // Whether it has entries between two variables' blocks, whose degrees differ by at most 1.
  bool (*ties)(const void *data, Block row, Block column);
  void (*add)(const void *data, const Linear *linear, Block row, Block column, Entries out);
  const void *data;
};

// Degrees from m, or 1, to lmax. A symmetric flow has the same u_r in both hemispheres.
Linear shell_linear_create(const Physics *physics, const Operators *operators, int m,
                           bool symmetric, int lmax, bool whole);
void shell_linear_destroy(Linear *linear);

// The reals in a vector.
static inline int shell_linear_size(const Linear *linear) {
  return nacre_int((int64_t)linear->count * linear->tiling.stride * linear->tiling.parts);
}

// An empty matrix for this rank alone, with room for M, or for A too.
Mat shell_linear_matrix(const Linear *linear, bool mass_only);

// Sets it to mass × M + terms × A.
void shell_linear_fill(const Linear *linear, double complex mass, double terms, Mat matrix);

// The blocks beside the flow's that a whole problem has in every second degree.
int shell_linear_extras(const Physics *physics);

// Of a matrix with room for A, and also of its LU factors.
double shell_linear_bytes(int nr, int m, int lmax, int extras);
