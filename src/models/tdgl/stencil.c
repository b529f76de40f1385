#include "models/tdgl/stencil.h"

#include "simd/vector.h"

#include <stdbool.h>
#ifdef __FMA__
#include <immintrin.h>
#endif

// Rows that go together share their loads and their loop. There are registers for so many.
enum { ROWS_AT_ONCE = LANES / 2, SHORT_ROWS_AT_ONCE = LANES == 4 ? 2 : 1 };
enum { SHORT_ROW = 10 }; // Vectors.
#define EACH_ROW _Pragma("GCC unroll 4") for (int r = 0; r < count; r++)

NACRE_INLINE Mask lane_numbers(void) {
  Mask numbers = {0};
  for (int k = 0; k < LANES; k++)
    numbers[k] = k;
  return numbers;
}

NACRE_INLINE Vector widen(const float *noise) {
  Vector wide = {0};
  for (int k = 0; k < LANES; k++)
    wide[k] = noise[k];
  return wide;
}

// As vector_totals, to the bit, but with few of the shuffles that cross the halves of 32 bytes.
NACRE_INLINE Vector totals(Vector v[LANES]) {
#if NACRE_VECTOR_BYTES == 32
  Vector low = __builtin_shufflevector(v[0], v[1], 0, 4, 2, 6) +
               __builtin_shufflevector(v[0], v[1], 1, 5, 3, 7);
  Vector high = __builtin_shufflevector(v[2], v[3], 0, 4, 2, 6) +
                __builtin_shufflevector(v[2], v[3], 1, 5, 3, 7);
  return __builtin_shufflevector(low, high, 0, 1, 6, 7) +
         __builtin_shufflevector(low, high, 2, 3, 4, 5);
#else
  return vector_totals(v);
#endif
}

// a b + c. Left to itself, GCC fuses this in some of the AVX2 loops below and not in others.
NACRE_INLINE Vector fuse(Vector a, Vector b, Vector c) {
#if NACRE_VECTOR_BYTES == 32 && defined(__FMA__)
  return _mm256_fmadd_pd(a, b, c);
#else
  return a * b + c;
#endif
}

// No sum has two products, so they can be fused in one way only, and a site gets the same bits
// wherever its row falls.
NACRE_INLINE Vector update(Weights w, Vector phi, Vector neighbours, const float *noise) {
  Vector factor = fuse(-(w.cube * phi), phi, vector_splat(w.keep));
  return fuse(vector_splat(w.spread), neighbours, fuse(phi, factor, widen(noise)));
}

// Neighbours along a row are shifted in from the vectors that start so many lanes before and after.
// AVX2 shifts cheaply only within each half of a vector.
enum { IN_HALVES = LANES == 4, REACH = IN_HALVES ? 2 : LANES };

NACRE_INLINE Vector neighbours_along(Vector before, Vector here, Vector after) {
#if NACRE_VECTOR_BYTES == 32
  return __builtin_shufflevector(before, here, 1, 4, 3, 6) +
         __builtin_shufflevector(here, after, 1, 4, 3, 6);
#else
  return vector_pick(before, here, LANES - 1, 1) + vector_pick(here, after, 1, 1);
#endif
}

// GCC would repeat an AVX2 load for each use, and there are only two loads in a cycle.
NACRE_INLINE Vector load_once(const double *place) {
  Vector v = *(const Unaligned *)place;
#if NACRE_VECTOR_BYTES == 32 && defined(__AVX__)
  __asm__("" : "+x"(v));
#endif
  return v;
}

// What a few adjacent rows carry from one vector to the next.
typedef struct {
  Vector before[ROWS_AT_ONCE], after[ROWS_AT_ONCE], sum[ROWS_AT_ONCE];
} Column;

// Updates the vector at `x` of each row. Its last vector may be ragged, and wraps round.
NACRE_INLINE void step_column(int count, bool last, int64_t x, Column *c, Weights w, Rows rows,
                              const double *from, const float *noise, double *to) {
  Mask inside = last ? lane_numbers() <= (rows.nx - 1) % LANES : ~(Mask){0};
  Vector column[ROWS_AT_ONCE + 2], *here = column + 1;
  here[-1] = *(const Vector *)(from - rows.stride + x);
  here[count] = *(const Vector *)(from + count * rows.stride + x);
  EACH_ROW here[r] = IN_HALVES ? load_once(from + r * rows.stride + x) : c->after[r];
  EACH_ROW {
    const double *row = from + r * rows.stride;
    Vector start = vector_splat(row[0]), closed = (Vector)((Mask)here[r] | ((Mask)start & ~inside));
    c->after[r] = last ? vector_pick(closed, start, REACH, 1) : load_once(row + x + REACH);
    Vector along = neighbours_along(c->before[r], closed, c->after[r]);
    Vector next = update(w, here[r], here[r - 1] + here[r + 1] + along, noise + r * rows.nx + x);
    c->sum[r] += *(Vector *)(to + r * rows.stride + x) = (Vector)((Mask)next & inside);
    c->before[r] = IN_HALVES ? c->after[r] : here[r];
  }
}

// Steps the rows from `first` on, `count` at a time, and returns the first that is left over.
// `sums` gets a vector of partial sums for each.
NACRE_INLINE int64_t step_rows(int count, int64_t vectors, int64_t first, Weights w, Rows rows,
                               const double *from, const float *noise, double *restrict to,
                               Vector *restrict sums, const double *ahead) {
  from += first * rows.stride, to += first * rows.stride, noise += first * rows.nx;
  for (; first + count <= rows.count; first += count) {
    Column c;
    EACH_ROW {
      const double *row = from + r * rows.stride;
      c.after[r] = *(const Vector *)row;
      c.before[r] = vector_pick(vector_splat(row[rows.nx - 1]), c.after[r], LANES - REACH, 1);
      c.sum[r] = -(Vector){0}; // Adding to this costs nothing.
    }
    for (int64_t i = 0; i < vectors - 1; i++) {
      __builtin_prefetch((const char *)ahead + i * (count * sizeof(Vector) / PREFETCH_SHARE), 0, 2);
      step_column(count, false, i * LANES, &c, w, rows, from, noise, to);
    }
    step_column(count, true, (vectors - 1) * LANES, &c, w, rows, from, noise, to);
    EACH_ROW sums[first + r] = c.sum[r];
    from += count * rows.stride, to += count * rows.stride, noise += count * rows.nx;
    ahead += count * vectors * LANES / PREFETCH_SHARE;
  }
  return first;
}

// A short row is faster if the compiler knows its length.
void tdgl_step_rows(Weights w, Rows rows, const double *from, const float *noise, double *to,
                    double *sums, const double *ahead) {
  Vector *partial = (Vector *)sums;
  int64_t vectors = (rows.nx + LANES - 1) / LANES, done = 0;
#pragma GCC unroll 16
  for (int known = 1; known <= SHORT_ROW; known++)
    if (vectors == known)
      done = step_rows(SHORT_ROWS_AT_ONCE, known, 0, w, rows, from, noise, to, partial, ahead);
  if (vectors > SHORT_ROW)
    done = step_rows(ROWS_AT_ONCE, vectors, 0, w, rows, from, noise, to, partial, ahead);
  step_rows(1, vectors, done, w, rows, from, noise, to, partial, ahead);
  for (int64_t y = 0; y < rows.count; y += LANES)
    partial[y / LANES] = totals(partial + y);
}

void tdgl_sum_rows(Rows rows, const double *from, double *sums, double *squares) {
  for (int64_t first = 0; first < rows.count; first += LANES) {
    Vector sum[LANES] = {0}, square[LANES] = {0};
    for (int64_t x = 0; x < rows.nx; x += LANES)
#pragma GCC unroll 8
      for (int r = 0; r < LANES; r++) {
        int64_t y = first + r < rows.count ? first + r : first;
        Vector phi = *(const Vector *)(from + y * rows.stride + x);
        sum[r] += phi;
        square[r] += phi * phi;
      }
    *(Vector *)(sums + first) = totals(sum);
    *(Vector *)(squares + first) = totals(square);
  }
}
