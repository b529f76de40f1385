// A ring of P × B longitudes is P circles of B, and circle p is turned by a = 2πp/PB. With the
// waves numbered k + qB, for |k| ≤ B/2, the ring's series is on each circle one of B waves alone:
//
//   circle[k] = e^(ika) Σ_q e^(2πi pq/P) ring[k + qB]
//
// North and south are the real and imaginary parts of one complex series. With e and o the parts of
// a real field that are even and odd about the equator, that is (1 + i)(e - io). The factor 1 + i
// goes with e^(ika). The wave -k is then the same sum for e + io, with its two numbers swapped.
#include "sphere/circles.h"

#include "nacre/base.h"

#include <complex.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST_WRAPS = (2 * MOST_RADIX + 3) / 6, EVEN = 0, ODD = 1, COLUMNS_AHEAD = 2 };

Circles REAL(nacre_circles_create)(NacreCut cut, int fields) {
  const int columns = cut.points / 2 + 1;
  Circles c = {cut,
               fields | 1,
               ((ptrdiff_t)(fields | 1) * cut.points) | 1,
               REAL(nacre_fft_create)(cut.points),
               nacre_alloc(cut.points, sizeof(int)),
               nacre_alloc((size_t)columns * cut.circles, sizeof(Complex)),
               nacre_alloc((size_t)fields * (2 * MOST_WRAPS + 1), sizeof(Cell))};
  for (int k = 0; k < cut.points; k++)
    c.places[k] = nacre_fft_place(&c.fft, k);
  for (int k = 0; k < columns; k++)
    for (int p = 0; p < cut.circles; p++) {
      const double complex phase =
          (1 + I) * cexp(2 * M_PI * I * k * p / (cut.circles * cut.points));
      c.phases[k * cut.circles + p] = (Complex){(Real)creal(phase), (Real)cimag(phase)};
    }
  return c;
}

void REAL(nacre_circles_destroy)(Circles *c) {
  REAL(nacre_fft_destroy)(&c->fft);
  free(c->places);
  free(c->phases);
  free(c->held);
}

// The order |k + qB| is at [MOST_WRAPS + q], by parity.
typedef struct {
  Vector *at[2 * MOST_WRAPS + 1][2];
} Orders;

NACRE_INLINE void find_orders(Cell *const *entries, ptrdiff_t points, int k, Orders *orders,
                              const int wraps) {
  FOR_UNROLLED(int q = -wraps; q <= wraps; q++) {
    const ptrdiff_t order = q < 0 ? -q * points - k : q * points + k;
    orders->at[MOST_WRAPS + q][EVEN] = entries[2 * order]->vector;
    orders->at[MOST_WRAPS + q][ODD] = entries[2 * order + 1]->vector;
  }
}

// What the waves k and -k need.
typedef struct {
  Twiddle phases[MOST_RADIX];
  Vector *plus, *minus; // On the first circle.
  Vector *held;
  ptrdiff_t stride;
  Orders orders, next; // A later column's are far apart in memory, and are fetched ahead.
} Column;

NACRE_INLINE void find_column(const Circles *c, Cell *const *entries, Cell *grid, int k,
                              Real weight, Column *column, const int circles) {
  const ptrdiff_t points = c->cut.points, stride = c->point_stride;
  const int wraps = nacre_circles_wraps(circles);
  FOR_UNROLLED(int p = 0; p < circles; p++) {
    const Complex phase = weight * c->phases[k * circles + p];
    column->phases[p] = twiddle_of(phase[0], phase[1]);
  }
  column->plus = grid[c->places[k] * stride].vector;
  column->minus = grid[c->places[k ? points - k : 0] * stride].vector;
  column->held = c->held;
  column->stride = c->circle_stride * CELL_VECTORS;
  find_orders(entries, points, k, &column->orders, wraps);
  find_orders(entries, points, (int)nacre_least(k + COLUMNS_AHEAD, points / 2), &column->next,
              wraps);
}

NACRE_INLINE void fetch_next(const Column *column, int v, const int parity, const int wraps) {
  FOR_UNROLLED(int q = -wraps; q <= wraps; q++)
    __builtin_prefetch(column->next.at[MOST_WRAPS + q][parity] + v);
}

// For the wave sign × k.
NACRE_INLINE void spread_wave(const Column *column, Real odd_factor, int fields, const int sign,
                              const int circles) {
  const int wraps = nacre_circles_wraps(circles);
  const Vector conjugate = vector_pairs(1, -1);
  Vector *out = sign > 0 ? column->plus : column->minus;
  for (int v = 0; v < fields * CELL_VECTORS; v++) {
    fetch_next(column, v, sign < 0, wraps);
    Vector x[MOST_RADIX];
    FOR_UNROLLED(int q = wraps + 1; q < circles - wraps; q++)
      x[q] = -(Vector){0};
    FOR_UNROLLED(int q = -wraps; q <= wraps; q++) {
      Vector *const *order = column->orders.at[MOST_WRAPS + q];
      const Vector even = order[EVEN][v], odd = vector_swap(order[ODD][v]);
      if (q >= 0)
        x[q] = vector_add(even, sign, odd_factor * conjugate * odd);
      else
        x[circles + q] = vector_add(conjugate * even, -sign, odd_factor * odd);
    }
    butterfly(x, circles, 1);
    FOR_UNROLLED(int p = 0; p < circles; p++)
      if (sign > 0)
        out[p * column->stride + v] = twiddle(column->phases[p], x[p], 1);
      else
        out[p * column->stride + v] = twiddle_swapped(column->phases[p], x[p], -1);
  }
}

// The adjoint. What comes of the wave k is held until that of -k joins it.
NACRE_INLINE void collect_wave(const Column *column, Real odd_factor, int fields, const int sign,
                               const int circles) {
  const int wraps = nacre_circles_wraps(circles);
  const Vector conjugate = vector_pairs(1, -1);
  const Vector *in = sign > 0 ? column->plus : column->minus;
  for (int v = 0; v < fields * CELL_VECTORS; v++) {
    fetch_next(column, v, sign < 0, wraps);
    Vector x[MOST_RADIX];
    FOR_UNROLLED(int p = 0; p < circles; p++)
      if (sign > 0)
        x[p] = twiddle(column->phases[p], in[p * column->stride + v], -1);
      else
        x[p] = twiddle_swapped(column->phases[p], in[p * column->stride + v], -1);
    butterfly(x, circles, -1);
    FOR_UNROLLED(int q = -wraps; q <= wraps; q++) {
      const Vector wave = x[(circles + q) % circles];
      Vector *held = column->held + v * (2 * wraps + 1) + wraps + q;
      if (sign > 0) {
        *held = wave;
        continue;
      }
      Vector *const *order = column->orders.at[MOST_WRAPS + q];
      const Vector even = *held + wave, odd = vector_swap(wave - *held);
      if (q < 0) {
        order[EVEN][v] = conjugate * even;
        order[ODD][v] = odd_factor * odd;
      } else {
        order[EVEN][v] = even;
        order[ODD][v] = odd_factor * conjugate * odd;
      }
    }
  }
}

NACRE_INLINE void spread(const Circles *c, Cell *const *entries, Real odd_factor, int fields,
                         Cell *grid, const int circles) {
  for (int k = 0; k <= c->cut.points / 2; k++) {
    Column column;
    find_column(c, entries, grid, k, 1, &column, circles);
    spread_wave(&column, odd_factor, fields, 1, circles);
    if (column.minus != column.plus)
      spread_wave(&column, odd_factor, fields, -1, circles);
  }
}

NACRE_INLINE void collect(const Circles *c, Cell *const *entries, Real odd_factor, int fields,
                          Cell *grid, Real weight, const int circles) {
  for (int k = 0; k <= c->cut.points / 2; k++) {
    Column column;
    find_column(c, entries, grid, k, weight, &column, circles);
    collect_wave(&column, odd_factor, fields, 1, circles);
    collect_wave(&column, odd_factor, fields, -1, circles);
  }
}

void REAL(nacre_circles_spread)(const Circles *c, Cell *const *entries, Real odd_factor, int fields,
                                Cell *grid) {
  WITH_RADIX(c->cut.circles, spread(c, entries, odd_factor, fields, grid, RADIX))
}

void REAL(nacre_circles_collect)(const Circles *c, Cell *const *entries, Real odd_factor,
                                 int fields, Cell *grid, Real weight) {
  WITH_RADIX(c->cut.circles, collect(c, entries, odd_factor, fields, grid, weight, RADIX))
}
