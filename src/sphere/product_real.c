#include "sphere/product.h"

NACRE_INLINE void tile(const Product *p, int row, int column, const int rows, const int vectors) {
  const ptrdiff_t a_row = rows > NACRE_PRODUCT_ROWS ? 1 : p->a_row, a_column = p->a_column;
  const ptrdiff_t b_row = p->b_row, c_row = p->c_row;
  const Real *a = p->a + row * a_row, *b = p->b + column;
  Real *c = p->c + row * c_row + column;
  Vector sum[8][4] = {0};
  // Each turn of the loop fetches a share of up to two lines, or else harmlessly the start of C.
  const char *next = (const char *)c;
  ptrdiff_t step = 0;
  if (p->ahead) {
    ptrdiff_t share = p->ahead->share < 128 ? p->ahead->share : 128;
    NacreSpan wanted = nacre_lookahead_take(p->ahead, share * p->depth);
    next = wanted.start ? wanted.start : next;
    step = wanted.start ? share : 0;
  }
  for (int k = p->depth; k > 0; k--, a += a_column, b += b_row, next += step) {
    __builtin_prefetch(next);
    __builtin_prefetch(next + 64);
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 4
      for (int j = 0; j < vectors; j++)
        sum[i][j] += a[i * a_row] * ((const Vector *)b)[j];
  }
#pragma GCC unroll 8
  for (int i = 0; i < rows; i++)
#pragma GCC unroll 4
    for (int j = 0; j < vectors; j++)
      ((Vector *)(c + i * c_row))[j] = sum[i][j];
}

// Each size is a function of its own, which the compiler unrolls and gives all the registers.
#define UP_TO_6_ROWS(DO, vectors)                                                                  \
  DO(1, vectors) DO(2, vectors) DO(3, vectors) DO(4, vectors) DO(5, vectors) DO(6, vectors)
#if NACRE_TILE_VECTORS == 4
#define SIZES(DO)                                                                                  \
  UP_TO_6_ROWS(DO, 1) UP_TO_6_ROWS(DO, 2) UP_TO_6_ROWS(DO, 3) DO(7, 3) DO(8, 3) UP_TO_6_ROWS(DO, 4)
#else
#define SIZES(DO) UP_TO_6_ROWS(DO, 1) UP_TO_6_ROWS(DO, 2)
#endif

#define DEFINE(rows, vectors)                                                                      \
  static void tile_##rows##_##vectors(const Product *p, int row, int column) {                     \
    tile(p, row, column, rows, vectors);                                                           \
  }
SIZES(DEFINE)

#define LIST(rows, vectors) [vectors][rows] = tile_##rows##_##vectors,
static void (*const tiles[][9])(const Product *p, int row, int column) = {SIZES(LIST)};

// The size of the next tile: nearly equal ones, since a last tiny tile would wait on latency.
NACRE_INLINE int next_size(int left, int most) {
  if (left <= most)
    return left;
  return left % most == 0 ? most : left > 2 * most ? most - 1 : (left + 1) / 2;
}

void REAL(nacre_product)(const Product *p) {
  for (int column = 0, vectors; column < p->columns; column += vectors * LANES) {
    int left = (p->columns - column) / LANES;
    vectors = NACRE_TILE_VECTORS == 2 ? (left > 1 ? 2 : 1) : next_size(left, NACRE_TILE_VECTORS);
    const int most = p->a_row == 1 ? nacre_product_rows(vectors * LANES) : NACRE_PRODUCT_ROWS;
    for (int row = 0, rows; row < p->rows; row += rows) {
      rows = next_size(p->rows - row, most);
      tiles[vectors][rows](p, row, column);
    }
  }
}

void REAL(nacre_product_reference)(const Product *p) {
  for (int i = 0; i < p->rows; i++)
    for (int j = 0; j < p->columns; j++) {
      Real sum = 0;
      for (int k = 0; k < p->depth; k++)
        sum += p->a[i * p->a_row + k * p->a_column] * p->b[k * p->b_row + j];
      p->c[i * p->c_row + j] = sum;
    }
}
