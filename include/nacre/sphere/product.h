// The small matrix product behind both the Legendre transforms and the radial operators.
// BLAS would pack its operands at every call, which costs as much as these products do.
#pragma once

#include "nacre/sphere/cell.h"
#include "nacre/sphere/lookahead.h"

// A tile of C stays in registers: 6 × 2 vectors of 16, or 6 × 4 of 32. Callers that skip zeros do
// so by the tile's rows.
enum { NACRE_PRODUCT_ROWS = 6 };
#if NACRE_VECTOR_BYTES == 64 || defined(__aarch64__)
enum { TILE_VECTORS = 4 };
#else
enum { TILE_VECTORS = 2 };
#endif

// The pieces of work, for a lookahead, in products with this many entries of A in all.
static inline ptrdiff_t nacre_product_pieces(ptrdiff_t entries, int columns) {
  return entries * ((columns - 1) / (TILE_VECTORS * LANES) + 1) / NACRE_PRODUCT_ROWS;
}

// C = A B. The rows of B and C are whole, aligned vectors. Strides count numbers.
typedef struct {
  int rows, columns, depth;
  const Real *a; // A[i][k] is a[i * a_row + k * a_column].
  ptrdiff_t a_row, a_column;
  const Real *b;
  ptrdiff_t b_row;
  Real *c;
  ptrdiff_t c_row;
  NacreLookahead *ahead; // Optional.
} Product;

void REAL(nacre_product)(const Product *p);

// The same in plain loops, for tests.
void REAL(nacre_product_reference)(const Product *p);
