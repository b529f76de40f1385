#include "models/darcy/flow/skyline.h"

#include "models/darcy/grid.h"
#include "simd/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): k is declared here.
#define FOR_LANES(k, from) _Pragma("GCC unroll 8") for (int k = (from); k < LANES; k++)

// NOLINTNEXTLINE(bugprone-macro-parentheses): s is declared here.
#define FOR_STRIPS(s, count) _Pragma("GCC unroll 2") for (int s = 0; s < (count); s++)

enum { PAIR = 2 }; // Strips are factored in pairs, which have the same first column.

// A strip is LANES rows of the factor L, one vector to a column. In place of its diagonal tile it
// holds that tile's inverse transpose, so that no later step has to divide or substitute.
typedef struct {
  int64_t first;   // Its first column that is not zero.
  Vector *columns; // Indexed as in the whole matrix, and stored from the tile that holds `first`.
} Strip;

struct Skyline {
  int64_t size, strip_count;
  Strip *strips;
  Vector *storage, *vector;
  int (*slots)[SKYLINE_ENTRIES]; // Where entries go, in doubles from the start of their strip.
};

static int64_t tile_start(int64_t column) {
  return column / LANES * LANES;
}

Skyline *darcy_skyline_create(int64_t size, const int64_t (*columns)[SKYLINE_ENTRIES]) {
  Skyline *s = nacre_alloc(1, sizeof *s);
  s->size = size;
  s->strip_count = ((size - 1) / LANES / PAIR + 1) * PAIR;
  s->strips = nacre_alloc(s->strip_count, sizeof *s->strips);
  s->vector = nacre_alloc(s->strip_count, sizeof(Vector));
  s->slots = nacre_alloc(size, sizeof *s->slots);
  int64_t stored = 0;
  for (int64_t i = 0; i < s->strip_count; i++) {
    int64_t pair = i / PAIR * PAIR * LANES, first = pair, end = nacre_least((i + 1) * LANES, size);
    for (int64_t row = pair; row < nacre_least(pair + (int64_t)PAIR * LANES, size); row++)
      for (int e = 0; e < SKYLINE_ENTRIES; e++)
        first = nacre_least(first, columns[row][e]);
    for (int64_t row = i * LANES; row < end; row++)
      for (int e = 0; e < SKYLINE_ENTRIES; e++)
        s->slots[row][e] = nacre_int((columns[row][e] - tile_start(first)) * LANES + row % LANES);
    s->strips[i].first = first;
    stored += (i + 1) * LANES - tile_start(first);
  }
  Vector *next = s->storage = nacre_alloc(stored, sizeof(Vector));
  for (int64_t i = 0; i < s->strip_count; i++) {
    s->strips[i].columns = next - tile_start(s->strips[i].first);
    next = s->strips[i].columns + (i + 1) * LANES;
  }
  return s;
}

void darcy_skyline_destroy(Skyline *s) {
  free(s->strips);
  free(s->storage);
  free(s->vector);
  free(s->slots);
  free(s);
}

// Rows past the matrix's end are those of the identity.
static void load_strip(Skyline *s, int64_t i, const double (*entries)[SKYLINE_ENTRIES]) {
  Vector *columns = s->strips[i].columns, *start = columns + tile_start(s->strips[i].first);
  memset(start, 0, (columns + (i + 1) * LANES - start) * sizeof *start);
  for (int64_t row = i * LANES; row < (i + 1) * LANES; row++)
    if (row >= s->size)
      columns[row][row % LANES] = 1;
    else
      for (int e = 0; e < SKYLINE_ENTRIES; e++)
        ((double *)start)[s->slots[row][e]] = entries[row][e];
}

// The tile of each of `count` strips at `column`, less its products with the strip `above` over
// earlier columns. Two strips share the loads of that one, and keep the additions from queueing.
NACRE_INLINE void reduce_tiles(int count, const Strip *strips, Strip above, int64_t column,
                               Vector tiles[][LANES]) {
  FOR_STRIPS(s, count)
  FOR_LANES(j, 0)
  tiles[s][j] = strips[s].columns[column + j];
  for (int64_t k = nacre_most(strips->first, above.first); k < column; k++) {
    const double *factors = (const double *)&above.columns[k];
    FOR_LANES(j, 0)
    FOR_STRIPS(s, count)
    tiles[s][j] -= strips[s].columns[k] * factors[j];
  }
}

// Finishes those tiles.
NACRE_INLINE void factor_tiles(int count, const Strip *strips, Strip above, int64_t column) {
  Vector tiles[PAIR][LANES];
  reduce_tiles(count, strips, above, column, tiles);
  FOR_LANES(j, 0) {
    const double *inverse = (const double *)&above.columns[column + j];
    FOR_STRIPS(s, count) {
      Vector sum = tiles[s][0] * inverse[0];
      FOR_LANES(k, 1)
      if (k <= j)
        sum += tiles[s][k] * inverse[k];
      strips[s].columns[column + j] = sum;
    }
  }
}

// The column operations that make the tile triangular turn the identity into the inverse.
NACRE_INLINE void invert_tile(Vector tile[LANES], Vector *out) {
  Vector inverse[LANES] = {0};
  FOR_LANES(k, 0)
  inverse[k][k] = 1;
  FOR_LANES(k, 0) {
    double reciprocal = 1 / tile[k][k];
    Vector scaled = tile[k] * reciprocal, scaled_inverse = inverse[k] * reciprocal;
    FOR_LANES(j, k + 1) {
      tile[j] -= scaled * tile[k][j];
      inverse[j] -= scaled_inverse * tile[k][j];
    }
    out[k] = inverse[k] * sqrt(reciprocal);
  }
}

NACRE_INLINE void factor_diagonal(const Strip *strip, int64_t column) {
  Vector tile[LANES];
  reduce_tiles(1, strip, *strip, column, &tile);
  invert_tile(tile, strip->columns + column);
}

bool darcy_skyline_factor(Skyline *s, const double (*entries)[SKYLINE_ENTRIES], NacreRun *watched) {
  enum { STRIPS_UNWATCHED = 1024 };
  for (int64_t i = 0, loaded = 0; i < s->strip_count; i += PAIR) {
    if (watched && (i + PAIR) % STRIPS_UNWATCHED == 0 && nacre_run_stopping_here(watched))
      return false;
    // A pair ahead, as the processor stalls on reading a vector whose lanes it has just written.
    for (; loaded < nacre_least(i + PAIR + PAIR, s->strip_count); loaded++)
      load_strip(s, loaded, entries);
    const Strip pair[PAIR] = {s->strips[i], s->strips[i + 1]};
    for (int64_t column = tile_start(pair->first); column < i * LANES; column += LANES)
      factor_tiles(PAIR, pair, s->strips[column / LANES], column);
    factor_diagonal(pair, i * LANES);
    factor_tiles(1, pair + 1, pair[0], i * LANES);
    factor_diagonal(pair + 1, (i + 1) * LANES);
  }
  return true;
}

double *darcy_skyline_vector(Skyline *s) {
  return (double *)s->vector;
}

// tileᵀ v.
NACRE_INLINE Vector transpose_times(const Vector *tile, Vector v) {
  Vector sums[LANES];
  FOR_LANES(k, 0)
  sums[k] = tile[k] * v;
  return vector_totals(sums);
}

// The columns from `first` to `end` times x. Separate sums keep the additions from queueing.
NACRE_INLINE Vector columns_times(const Vector *columns, const double *x, int64_t first,
                                  int64_t end) {
  Vector sums[LANES] = {0};
  for (int64_t column = first; column < end; column += LANES)
    FOR_LANES(k, 0)
  sums[k] += columns[column + k] * x[column + k];
#pragma GCC unroll 3
  for (int count = LANES / 2; count; count /= 2)
#pragma GCC unroll 4
    for (int k = 0; k < count; k++)
      sums[k] += sums[k + count];
  return sums[0];
}

void darcy_skyline_solve(Skyline *s) {
  Vector *x = s->vector;
  double *numbers = (double *)x;
  // The spare lanes may hold the NaNs of an earlier, singular matrix.
  memset(numbers + s->size, 0, (s->strip_count * LANES - s->size) * sizeof *numbers);
  for (int64_t i = 0; i < s->strip_count; i++) {
    Strip strip = s->strips[i];
    Vector rest = x[i] - columns_times(strip.columns, numbers, tile_start(strip.first), i * LANES);
    x[i] = transpose_times(strip.columns + i * LANES, rest);
  }
  for (int64_t i = s->strip_count - 1; i >= 0; i--) {
    Strip strip = s->strips[i];
    Vector solved = x[i] = columns_times(strip.columns, numbers, i * LANES, (i + 1) * LANES);
    for (int64_t j = i - 1; j >= strip.first / LANES; j--)
      x[j] -= transpose_times(strip.columns + j * LANES, solved);
  }
}
