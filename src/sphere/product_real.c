#include "sphere/product.h"

#include "nacre/base.h"

enum { FETCHED_LINES = NACRE_TILE_VECTORS / 2 };

// The tiles of `rows` rows from `column` on, for as long as they are `vectors` wide.
NACRE_INLINE void tiles_across(const Product *p, int row, int column, int end, const int rows,
                               const int vectors) {
  const ptrdiff_t a_row = rows > NACRE_PRODUCT_ROWS ? 1 : p->a_row, a_column = p->a_column;
  const ptrdiff_t b_row = p->b_row, c_row = p->c_row, depth = p->depth;
  NacreLookahead *const ahead = p->ahead;
  const ptrdiff_t share = ahead ? nacre_least(ahead->share, FETCHED_LINES * NACRE_CELL_BYTES) : 0;
  for (; column < end; column += vectors * LANES) {
    const Real *a = p->a + row * a_row, *b = p->b + column;
    Real *c = p->c + row * c_row + column;
    Vector sum[8][4] = {0};
    if (p->adds)
#pragma GCC unroll 8
      for (int i = 0; i < rows; i++)
#pragma GCC unroll 4
        for (int j = 0; j < vectors; j++)
          sum[i][j] = ((Vector *)(c + i * c_row))[j];
    // Each turn of the loop fetches its share, or else harmlessly the start of C.
    const char *wanted = ahead ? nacre_lookahead_take(ahead, share * depth).start : NULL;
    const char *next = wanted ? wanted : (const char *)c;
    const ptrdiff_t step = wanted ? share : 0;
    for (ptrdiff_t k = depth; k > 0; k--, a += a_column, b += b_row, next += step) {
      for (ptrdiff_t line = 0; line < FETCHED_LINES; line++)
        __builtin_prefetch(next + line * NACRE_CELL_BYTES);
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
  static void tile_##rows##_##vectors(const Product *p, int row, int column, int end) {            \
    tiles_across(p, row, column, end, rows, vectors);                                              \
  }
SIZES(DEFINE)

#define LIST(rows, vectors) [vectors][rows] = tile_##rows##_##vectors,
static void (*const tiles[][9])(const Product *p, int row, int column, int end) = {SIZES(LIST)};

void REAL(nacre_product)(const Product *p) {
  for (int column = 0, end; column < p->columns; column = end) {
    const int left = (p->columns - column) / LANES;
    const int vectors = nacre_tile_size(left, NACRE_TILE_VECTORS);
    end = column + (left % vectors ? (int)nacre_most(left / vectors - 1, 1) : left / vectors) *
                       vectors * LANES;
    const int most = p->a_row == 1 ? nacre_product_rows(vectors * LANES) : NACRE_PRODUCT_ROWS;
    for (int row = 0, rows; row < p->rows; row += rows) {
      rows = nacre_tile_size(p->rows - row, most);
      tiles[vectors][rows](p, row, column, end);
    }
  }
}
