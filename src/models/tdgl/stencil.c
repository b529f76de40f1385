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

// Lanes `first` onwards of a followed by b.
NACRE_INLINE Vector slide(Vector a, Vector b, int first) {
#ifdef __clang__
  Vector slid = a;
  for (int k = 0; k < LANES; k++)
    slid[k] = first + k < LANES ? a[first + k] : b[first + k - LANES];
  return slid;
#else
  return __builtin_shuffle(a, b, lane_numbers() + first);
#endif
}

NACRE_INLINE Vector spread_out(double value) {
  return value - (Vector){0};
}

NACRE_INLINE Vector widen(const float *noise) {
  Vector wide = {0};
  for (int k = 0; k < LANES; k++)
    wide[k] = noise[k];
  return wide;
}

NACRE_INLINE double total(Vector v) {
#pragma GCC unroll 4
  for (int half = LANES / 2; half; half /= 2)
    v += slide(v, v, half);
  return v[0];
}

NACRE_INLINE Vector update(Weights w, Vector phi, Vector neighbours, const float *noise) {
  return phi * (w.keep - w.cube * phi * phi) + (w.spread * neighbours + w.kick * widen(noise));
}

// Neighbours along the row come from registers. Its last vector may be ragged, and wraps round.
void tdgl_step_rows(const Equation *equation, double theta, double dt, Rows rows,
                    const double *from, const float *noise, double *restrict to,
                    double *restrict sums) {
  double spread = dt / (equation->dx * equation->dx);
  Weights w = {1 + dt * theta - 4 * spread, dt * equation->chi, spread, sqrt(2 * spread)};
  int64_t last = (rows.nx - 1) / LANES, down = rows.stride / LANES;
  Mask inside = lane_numbers() <= (rows.nx - 1) % LANES;
  Mask beyond = lane_numbers() == rows.nx % LANES;
  for (int64_t y = 0; y < rows.count; y++) {
    const Vector *phi = (const Vector *)from;
    Vector *next = (Vector *)to;
    Vector before = spread_out(from[rows.nx - 1]), here = phi[0], sum = {0};
    for (int64_t i = 0; i < last; i++) {
      Vector after = phi[i + 1];
      Vector across = slide(before, here, LANES - 1) + slide(here, after, 1);
      sum += next[i] = update(w, here, across + (phi[i - down] + phi[i + down]), noise + i * LANES);
      before = here;
      here = after;
    }
    Vector wrap = spread_out(from[0]);
    Vector closed = rows.nx % LANES ? (Vector)((Mask)here | ((Mask)wrap & beyond)) : here;
    Vector across = slide(before, here, LANES - 1) + slide(closed, wrap, 1);
    Vector end =
        update(w, here, across + (phi[last - down] + phi[last + down]), noise + last * LANES);
    sum += next[last] = (Vector)((Mask)end & inside);
    sums[y] = total(sum);
    from += rows.stride;
    to += rows.stride;
    noise += rows.nx;
  }
}

void tdgl_sum_row(const double *row, int64_t nx, double *sum, double *squares) {
  Vector first = {0}, second = {0};
  for (const Vector *phi = (const Vector *)row; (const double *)phi < row + nx; phi++) {
    first += *phi;
    second += *phi * *phi;
  }
  *sum = total(first);
  *squares = total(second);
}
