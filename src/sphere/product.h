// The small matrix product behind both the Legendre transforms and the radial operators.
// BLAS would pack its operands at every call, which costs as much as these products do.
#pragma once

#include "sphere/cell.h"
#include "sphere/lookahead.h"

#include <stdbool.h>

// A tile of C stays in registers: 6 × 2 vectors of 16, or 6 × 4 of 32. Callers that skip zeros do
// so by the tile's rows.
enum { NACRE_PRODUCT_ROWS = 6 };
#if NACRE_VECTOR_BYTES == 64 || defined(__aarch64__)
#define NACRE_TILE_VECTORS 4
#else
#define NACRE_TILE_VECTORS 2
#endif

// The rows of a tile when A's are next to each other, and need no registers to find them: then
// 8 × 3 vectors also fit in 32.
static inline int nacre_product_rows(int columns) {
  return NACRE_TILE_VECTORS == 4 && columns % (3 * LANES) == 0 ? 8 : NACRE_PRODUCT_ROWS;
}

// The size of the next tile: nearly equal ones, since a last tiny tile would wait on latency.
NACRE_INLINE int nacre_tile_size(int left, int most) {
  if (left <= most)
    return left;
  return left >= 2 * most ? most : (left + 1) / 2;
}

// The pieces of work, for a lookahead, in products with this many entries of A in all.
static inline ptrdiff_t nacre_product_pieces(ptrdiff_t entries, int columns) {
  return entries * ((columns - 1) / (NACRE_TILE_VECTORS * LANES) + 1) / nacre_product_rows(columns);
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
  bool adds;             // C += A B instead.
} Product;

void REAL(nacre_product)(const Product *p);
