#include "models/tdgl/stencil.h"

#include "nacre/vector.h"

typedef int64_t Mask __attribute__((vector_size(NACRE_VECTOR_BYTES)));

// Rows that go together share their loads and their loop. There are registers for so many.
enum { ROWS_AT_ONCE = LANES / 2 };
#define EACH_ROW _Pragma("GCC unroll 4") for (int r = 0; r < count; r++)

NACRE_INLINE Mask lane_numbers(void) {
  Mask numbers = {0};
  for (int k = 0; k < LANES; k++)
    numbers[k] = k;
  return numbers;
}

// Lanes `first`, `first + stride` and so on, of a followed by b.
NACRE_INLINE Vector pick(Vector a, Vector b, int first, int stride) {
#ifdef __clang__
  Vector picked = a;
  for (int k = 0, lane = first; k < LANES; k++, lane += stride)
    picked[k] = lane < LANES ? a[lane] : b[lane - LANES];
  return picked;
#else
  return __builtin_shuffle(a, b, first + stride * lane_numbers());
#endif
}

NACRE_INLINE Vector broadcast(double value) {
  return value - (Vector){0};
}

NACRE_INLINE Vector widen(const float *noise) {
  Vector wide = {0};
  for (int k = 0; k < LANES; k++)
    wide[k] = noise[k];
  return wide;
}

// Lane k gets the sum of v[k], added up in the same order for every k.
NACRE_INLINE Vector totals(Vector v[LANES]) {
#pragma GCC unroll 4
  for (int count = LANES / 2; count; count /= 2)
#pragma GCC unroll 4
    for (int k = 0; k < count; k++)
      v[k] = pick(v[2 * k], v[2 * k + 1], 0, 2) + pick(v[2 * k], v[2 * k + 1], 1, 2);
  return v[0];
}

// No sum has two products, so a compiler can fuse them in one way only, and a site gets the same
// bits wherever its row falls.
NACRE_INLINE Vector update(Weights w, Vector phi, Vector across, Vector along, const float *noise) {
  return (widen(noise) + phi * (w.keep - w.cube * phi * phi)) + w.spread * (across + along);
}

// Neighbours along a row come from registers. Its last vector may be ragged, and wraps round.
// `sums` gets partial sums of the new rows.
NACRE_INLINE void step_together(int count, Weights w, Rows rows, const double *from,
                                const float *noise, double *to, Vector *sums, const double *ahead) {
  const Vector *phi = (const Vector *)from;
  Vector *next = (Vector *)to, before[ROWS_AT_ONCE], column[ROWS_AT_ONCE + 2], *here = column + 1;
  Vector after[ROWS_AT_ONCE], sum[ROWS_AT_ONCE] = {0};
  int64_t last = (rows.nx - 1) / LANES, down = rows.stride / LANES;
  EACH_ROW {
    before[r] = broadcast(from[r * rows.stride + rows.nx - 1]);
    here[r] = phi[r * down];
  }
  for (int64_t i = 0; i < last; i++, phi++, next++, noise += LANES) {
    __builtin_prefetch(ahead + i * count * LANES / PREFETCH_SHARE, 0, 2);
    here[-1] = phi[-down];
    here[count] = phi[count * down];
    EACH_ROW {
      after[r] = phi[r * down + 1];
      Vector along = pick(before[r], here[r], LANES - 1, 1) + pick(here[r], after[r], 1, 1);
      sum[r] += next[r * down] =
          update(w, here[r], here[r - 1] + here[r + 1], along, noise + r * rows.nx);
    }
    EACH_ROW {
      before[r] = here[r];
      here[r] = after[r];
    }
  }
  Mask inside = lane_numbers() + last * LANES < rows.nx;
  here[-1] = phi[-down];
  here[count] = phi[count * down];
  EACH_ROW {
    Vector wrap = broadcast(from[r * rows.stride]);
    Vector closed = (Vector)((Mask)here[r] | ((Mask)wrap & ~inside));
    Vector along = pick(before[r], here[r], LANES - 1, 1) + pick(closed, wrap, 1, 1);
    Vector end = update(w, here[r], here[r - 1] + here[r + 1], along, noise + r * rows.nx);
    sums[r] = sum[r] + (next[r * down] = (Vector)((Mask)end & inside));
  }
}

void tdgl_step_rows(Weights w, Rows rows, const double *from, const float *noise,
                    double *restrict to, double *restrict sums, const double *ahead) {
  Vector partial[LANES] = {0};
  for (int64_t y = 0, count; y < rows.count; y += count) {
    const double *row = from + y * rows.stride;
    Vector *sum = partial + y % LANES;
    count = y + ROWS_AT_ONCE <= rows.count ? ROWS_AT_ONCE : 1;
    if (count == ROWS_AT_ONCE)
      step_together(ROWS_AT_ONCE, w, rows, row, noise + y * rows.nx, to + y * rows.stride, sum,
                    ahead);
    else
      step_together(1, w, rows, row, noise + y * rows.nx, to + y * rows.stride, sum, ahead);
    ahead += count * rows.nx / PREFETCH_SHARE;
    if ((y + count) % LANES == 0 || y + count == rows.count)
      *(Vector *)(sums + y / LANES * LANES) = totals(partial);
  }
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
