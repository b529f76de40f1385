// The equations linearised about rest and conduction, as M dx/dt = A x.
//
// Orders do not mix, and neither do the two symmetries about the equator. What is left is a chain:
// the Coriolis force ties W of one degree to Z of the two next to it, and buoyancy ties W to the
// scalars of its own degree. So A is block tridiagonal, with dense radial blocks.
#pragma once

#include "models/shell/operators.h"
#include "nacre/complex.h"

#include <petscmat.h>

// One field at one degree. The poloidal one is W.
typedef struct {
  int field, l;
} Link;

// A vector of the chain has `stride` numbers for each link: the interior radii, and then padding.
// PETSc sees each link as `pieces` blocks, and each number as `parts` reals. Numbers are complex,
// except for the flow alone at order 0.
typedef struct {
  int parts, pieces, stride;
} Blocks;

typedef struct {
  const Physics *physics;
  const Operators *operators;
  int m;
  bool convects; // Otherwise it has the flow alone, without buoyancy.
  int count, rows;
  Blocks blocks;
  Link *links;
  double *unit; // Of each link's numbers, such that their squares are roughly energies.
  NacreMatrix open_slope, closed_slope, both_slopes;
} Chain;

// Degrees from m, or 1, to lmax. A symmetric flow has the same u_r in both hemispheres.
Chain shell_chain_create(const Physics *physics, const Operators *operators, int m, bool symmetric,
                         int lmax, bool convects);
void shell_chain_destroy(Chain *chain);

// The reals in a vector.
static inline int shell_chain_size(const Chain *chain) {
  return nacre_int((int64_t)chain->count * chain->blocks.stride * chain->blocks.parts);
}

// An empty matrix for this rank alone, with room for M, or for A too.
Mat shell_chain_matrix(const Chain *chain, bool mass_only);

// Sets it to mass × M + terms × A.
void shell_chain_fill(const Chain *chain, double complex mass, double terms, Mat matrix);

// Of a matrix with room for A, and also of its LU factors.
double shell_chain_bytes(int nr, int m, int lmax, int scalars);
