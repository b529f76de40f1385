#include "models/tdgl/stencil.h"

#include "simd/vector.h"

#include <stdbool.h>
#ifdef __FMA__
#include <immintrin.h>
#endif

// Rows that go together share their loads and their loop. There are registers for so many.
enum { ROWS_AT_ONCE = LANES / 2, SHORT_ROWS_AT_ONCE = LANES == 4 ? 2 : 1 };
// Neighbours along a row come from registers, except with AVX2, where a load costs less than the
// two shuffles.
enum { SHUFFLES = LANES != 4 };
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

// The same vector of a few adjacent rows, with the one before it, and the rows on either side.
typedef struct {
  Vector before[ROWS_AT_ONCE], here[ROWS_AT_ONCE + 2], sum[ROWS_AT_ONCE];
} Column;

// Updates vector `i` of each row. Its last vector may
// be ragged, and wraps round.
NACRE_INLINE void step_column(int count, bool first, bool last, int64_t i, Column *c, Weights w,
                              Rows rows, const double *from, const float *noise, double *to) {
  const Vector *phi = (const Vector *)from + i;
  int64_t down = rows.stride / LANES;
  Mask inside = last ? lane_numbers() + i * LANES < rows.nx : ~(Mask){0};
  Vector after[ROWS_AT_ONCE], *here = c->here + 1;
  here[-1] = phi[-down];
  here[count] = phi[count * down];
  EACH_ROW {
    const double *site = from + r * rows.stride + i * LANES;
    after[r] = last ? vector_splat(from[r * rows.stride]) : phi[r * down + 1];
    Vector closed = (Vector)((Mask)here[r] | ((Mask)after[r] & ~inside));
    Vector left = first || SHUFFLES ? vector_pick(c->before[r], here[r], LANES - 1, 1)
                                    : *(const Unaligned *)(site - 1);
    Vector right =
        last || SHUFFLES ? vector_pick(closed, after[r], 1, 1) : *(const Unaligned *)(site + 1);
    Vector along = left + right;
    Vector next =
        update(w, here[r], here[r - 1] + here[r + 1] + along, noise + r * rows.nx + i * LANES);
    c->sum[r] += ((Vector *)to)[r * down + i] = (Vector)((Mask)next & inside);
  }
  EACH_ROW {
    c->before[r] = here[r];
    here[r] = after[r];
  }
}

// `sums` gets partial sums of the new rows.
NACRE_INLINE void step_together(int count, int64_t vectors, Weights w, Rows rows,
                                const double *from, const float *noise, double *to, Vector *sums,
                                const double *ahead) {
  Column c;
  EACH_ROW {
    c.before[r] = vector_splat(from[r * rows.stride + rows.nx - 1]);
    c.here[r + 1] = *(const Vector *)(from + r * rows.stride);
    c.sum[r] = -(Vector){0}; // Adding to this costs nothing.
  }
  bool peeled = !SHUFFLES && vectors > 1;
  if (peeled)
    step_column(count, true, false, 0, &c, w, rows, from, noise, to);
  for (int64_t i = peeled; i < vectors - 1; i++) {
    __builtin_prefetch((const char *)ahead + i * (count * sizeof(Vector) / PREFETCH_SHARE), 0, 2);
    step_column(count, false, false, i, &c, w, rows, from, noise, to);
  }
  step_column(count, vectors == 1, true, vectors - 1, &c, w, rows, from, noise, to);
  EACH_ROW sums[r] = c.sum[r];
}

NACRE_INLINE void step_rows(int most, int64_t vectors, Weights w, Rows rows, const double *from,
                            const float *noise, double *restrict to, double *restrict sums,
                            const double *ahead) {
  Vector partial[LANES] = {0};
  for (int64_t y = 0, count; y < rows.count; y += count) {
    count = y + most <= rows.count ? most : 1;
    if (count == most)
      step_together(most, vectors, w, rows, from, noise, to, partial + y % LANES, ahead);
    else
      step_together(1, vectors, w, rows, from, noise, to, partial + y % LANES, ahead);
    from += count * rows.stride;
    to += count * rows.stride;
    noise += count * rows.nx;
    ahead += count * vectors * LANES / PREFETCH_SHARE;
    if ((y + count) % LANES == 0 || y + count == rows.count)
      *(Vector *)(sums + y / LANES * LANES) = totals(partial);
  }
}

// A short row is a fifth faster if the compiler knows its length.
void tdgl_step_rows(Weights w, Rows rows, const double *from, const float *noise, double *to,
                    double *sums, const double *ahead) {
  int64_t vectors = (rows.nx + LANES - 1) / LANES;
#pragma GCC unroll 16
  for (int known = 1; known <= SHORT_ROW; known++)
    if (vectors == known)
      step_rows(SHORT_ROWS_AT_ONCE, known, w, rows, from, noise, to, sums, ahead);
  if (vectors > SHORT_ROW)
    step_rows(ROWS_AT_ONCE, vectors, w, rows, from, noise, to, sums, ahead);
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
