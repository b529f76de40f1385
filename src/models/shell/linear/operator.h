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

// Whether a whole problem has blocks for it.
static inline bool shell_is_linear_field(const Field *field) {
  return !field->passive && !field->fixed;
}

static inline bool shell_is_flow(Block block) {
  return !block.boundary && block.variable <= TOROIDAL;
}

typedef struct {
  const Physics *physics;
  const Operators *operators;
  int m;
  bool whole; // Otherwise it has the flow alone, for the implicit Coriolis force.
  int count, rows;
  Block *blocks;
  int *start;   // Of each block in a vector, and then that vector's length in complex numbers.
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
  // Optional. The highest frequency of its own waves, among those that decay no faster than `rate`.
  double (*frequency)(const void *data, const Physics *physics, double rate);
  double hartmann; // The inverse thickness of any layers that it makes on the walls.
};

// Degrees from m, or 1, to lmax. A symmetric flow has the same u_r in both hemispheres.
Linear shell_linear_create(const Physics *physics, const Operators *operators, int m,
                           bool symmetric, int lmax, bool whole);
void shell_linear_destroy(Linear *linear);

// The same without the radial matrices, which is enough to count with.
Linear shell_linear_outline(const Physics *physics, int nr, int m, bool symmetric, int lmax,
                            bool whole);

// The reals in a vector.
static inline int shell_linear_size(const Linear *linear) {
  return nacre_int(2 * (int64_t)linear->start[linear->count]);
}

// The numbers in a block.
int shell_block_size(const Linear *linear, Block block);

// Loops over the blocks of a block's own degree and of the two beside it.
int shell_first_neighbour(const Linear *linear, int block);
// NOLINTBEGIN(bugprone-macro-parentheses): `other` is a name to declare.
#define FOR_NEIGHBOURS(other, linear, block)                                                       \
  for (int other = shell_first_neighbour(linear, block);                                           \
       other < (linear)->count && (linear)->blocks[other].l <= (linear)->blocks[block].l + 1;      \
       other++)
// NOLINTEND(bugprone-macro-parentheses)

// out = M in
void shell_linear_mass(const Linear *linear, const double complex *in, double complex *out);

// A function of vectors, as a matrix for PETSc on this rank alone.
Mat shell_linear_operator(const Linear *linear, PetscErrorCode (*apply)(Mat, Vec in, Vec out),
                          void *context);
