#include "models/tdgl/stencil.h"

#include "nacre/vector.h"

#include <math.h>

typedef int64_t Mask __attribute__((vector_size(NACRE_VECTOR_BYTES)));

// The update is phi (keep - cube phi^2) + spread (sum of neighbours) + kick N(0, 1).
typedef struct {
  double keep, cube, spread, kick;
} Weights;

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

NACRE_INLINE Vector update(Weights w, Vector phi, Vector neighbours, const float *noise) {
  return phi * (w.keep - w.cube * phi * phi) + w.kick * widen(noise) + w.spread * neighbours;
}

// Neighbours along the row come from registers. Its last vector may be ragged, and wraps round.
// Returns partial sums of the new row.
NACRE_INLINE Vector step_row(Weights w, Rows rows, const double *from, const float *noise,
                             Vector *next) {
  const Vector *phi = (const Vector *)from;
  int64_t last = (rows.nx - 1) / LANES, down = rows.stride / LANES;
  Vector before = broadcast(from[rows.nx - 1]), here = phi[0], sum = {0};
  for (int64_t i = 0; i < last; i++, noise += LANES) {
    Vector after = phi[i + 1];
    Vector across = pick(before, here, LANES - 1, 1) + pick(here, after, 1, 1);
    sum += next[i] = update(w, here, across + (phi[i - down] + phi[i + down]), noise);
    before = here;
    here = after;
  }
  Mask inside = lane_numbers() + last * LANES < rows.nx;
  Vector wrap = broadcast(from[0]), closed = (Vector)((Mask)here | ((Mask)wrap & ~inside));
  Vector across = pick(before, here, LANES - 1, 1) + pick(closed, wrap, 1, 1);
  Vector end = update(w, here, across + (phi[last - down] + phi[last + down]), noise);
  return sum + (next[last] = (Vector)((Mask)end & inside));
}

void tdgl_step_rows(const Equation *equation, double theta, double dt, Rows rows,
                    const double *from, const float *noise, double *restrict to,
                    double *restrict sums) {
  double spread = dt / (equation->dx * equation->dx);
  Weights w = {1 + dt * theta - 4 * spread, dt * equation->chi, spread, sqrt(2 * spread)};
  Vector partial[LANES] = {0};
  for (int64_t first = 0; first < rows.count; first += LANES) {
    for (int64_t y = first; y < first + LANES && y < rows.count; y++)
      partial[y - first] = step_row(w, rows, from + y * rows.stride, noise + y * rows.nx,
                                    (Vector *)(to + y * rows.stride));
    *(Vector *)(sums + first) = totals(partial);
  }
}

void tdgl_sum_row(const double *row, int64_t nx, double *sum, double *squares) {
  Vector partial[LANES] = {0};
  for (const Vector *phi = (const Vector *)row; (const double *)phi < row + nx; phi++) {
    partial[0] += *phi;
    partial[1] += *phi * *phi;
  }
  Vector both = totals(partial);
  *sum = both[0];
  *squares = both[1];
}
