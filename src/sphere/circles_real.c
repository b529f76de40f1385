// A ring of P × B longitudes is P circles of B, each turned by its own angle a. With the waves
// numbered k + qB, for |k| ≤ B/2, the ring's series is on each circle one of B waves alone:
//
//   circle[k] = e^(ika) Σ_q e^(iqBa) ring[k + qB]
//
// This sum skips the third of the ring's waves that dealiasing leaves empty, and serves the turns a
// and -a at once. It leaves FFTW lengths that it does in one pass, on cells as they are.
//
// North and south are the real and imaginary parts of one complex series. With n and s an order's
// coefficients there, wave m is n + is, and wave -m is the conjugate of n - is.
#include "sphere/circles.h"

#include "nacre/base.h"

#include <math.h>
#include <stdlib.h>

enum { MOST = NACRE_MOST_WRAPS };

Circles REAL(nacre_circles_create)(NacreCut cut, int fields) {
  const int pairs = (cut.circles + 1) / 2, waves = cut.points / 2 + 1;
  Circles c = {cut, fields | 1, (ptrdiff_t)(fields | 1) * cut.points + 1,
               nacre_alloc((size_t)pairs * (MOST + 1), sizeof(Phase)),
               nacre_alloc((size_t)pairs * waves, sizeof(Phase))};
  for (int i = 0; i < pairs; i++) {
    const double angle = 2 * M_PI * nacre_cut_turn(cut, i);
    for (int q = 0; q <= MOST; q++)
      c.wrap_phases[i * (MOST + 1) + q] = (Phase){(Real)cos(q * angle), (Real)sin(q * angle)};
    for (int k = 0; k < waves; k++)
      c.wave_phases[k * pairs + i] =
          (Phase){(Real)cos(k * angle / cut.points), (Real)sin(k * angle / cut.points)};
  }
  return c;
}

void REAL(nacre_circles_destroy)(Circles *c) {
  free(c->wrap_phases);
  free(c->wave_phases);
}

// Where the waves k and -k of the first circle are, and which orders they gather: |k + qB| is at
// orders[MOST + q].
typedef struct {
  Cell *waves[2];
  const Phase *phases;
  Cell *const *orders[2 * MOST + 1];
} Column;

NACRE_INLINE Column find_column(const Circles *c, Cell *const *entries, Cell *grid, int k,
                                const int wraps) {
  const ptrdiff_t points = c->cut.points;
  Column column = {
      {grid + (ptrdiff_t)k * c->point_stride, grid + (k ? points - k : 0) * c->point_stride},
      c->wave_phases + (ptrdiff_t)k * ((c->cut.circles + 1) / 2)};
#pragma GCC unroll 17
  for (int q = -wraps; q <= wraps; q++)
    column.orders[MOST + q] = entries + 2 * (q < 0 ? -q * points - k : q * points + k);
  return column;
}

// ring[q] is the wave sign × (k + qB).
NACRE_INLINE void spread_wave(const Circles *c, const Vector *ring, const Phase *phase,
                              Vector *first, const int sign, const int wraps) {
  const ptrdiff_t stride = c->circle_stride * CELL_VECTORS;
  Vector sum[MOST + 1], difference[MOST + 1], *last = first + (c->cut.circles - 1) * stride;
#pragma GCC unroll 8
  for (int q = 1; q <= wraps; q++) {
    sum[q] = ring[q] + ring[-q];
    difference[q] = vector_times_i((Real)sign, ring[q] - ring[-q]);
  }
  for (const Phase *wrap = c->wrap_phases; first <= last; wrap += MOST + 1, phase++) {
    Vector even = ring[0], odd = -(Vector){0};
#pragma GCC unroll 8
    for (int q = 1; q <= wraps; q++) {
      even += wrap[q].cosine * sum[q];
      odd += wrap[q].sine * difference[q];
    }
    const Vector ahead = even + odd, behind = even - odd;
    const Vector sine = phase->sine * vector_pairs((Real)-sign, (Real)sign);
    *first = phase->cosine * ahead + sine * vector_swap(ahead);
    *last = phase->cosine * behind - sine * vector_swap(behind);
    first += stride;
    last -= stride;
  }
}

// The adjoint. A middle circle, which is its own partner, must count once.
NACRE_INLINE void collect_wave(const Circles *c, Vector *ring, const Phase *phase,
                               const Vector *first, const int sign, const int wraps) {
  const ptrdiff_t stride = c->circle_stride * CELL_VECTORS;
  const Vector *last = first + (c->cut.circles - 1) * stride;
  Vector sum[MOST + 1] = {0}, difference[MOST + 1] = {0};
  for (const Phase *wrap = c->wrap_phases; first < last; wrap += MOST + 1, phase++) {
    const Vector sine = phase->sine * vector_pairs((Real)-sign, (Real)sign);
    const Vector plus = *first + *last, minus = *first - *last;
    const Vector even = phase->cosine * plus - sine * vector_swap(minus);
    const Vector odd = phase->cosine * minus - sine * vector_swap(plus);
    sum[0] += even;
#pragma GCC unroll 8
    for (int q = 1; q <= wraps; q++) {
      sum[q] += wrap[q].cosine * even;
      difference[q] += wrap[q].sine * odd;
    }
    first += stride;
    last -= stride;
  }
  const Vector middle = first == last ? *first : (Vector){0};
  ring[0] = sum[0] + middle;
#pragma GCC unroll 8
  for (int q = 1; q <= wraps; q++) {
    const Vector turned = vector_times_i((Real)sign, difference[q]);
    ring[q] = sum[q] + middle - turned;
    ring[-q] = sum[q] + middle + turned;
  }
}

NACRE_INLINE void spread(const Circles *circles, Cell *const *entries, int fields, Cell *grid,
                         const int wraps) {
  const Circles c = *circles; // A copy can stay in registers.
  for (int k = 0; k <= c.cut.points / 2; k++) {
    const Column column = find_column(&c, entries, grid, k, wraps);
    for (int v = 0; v < fields * CELL_VECTORS; v++) {
      Vector waves[2][2 * MOST + 1];
#pragma GCC unroll 17
      for (int q = MOST - wraps; q <= MOST + wraps; q++) {
        const Vector even = ((Vector *)column.orders[q][0])[v],
                     odd = ((Vector *)column.orders[q][1])[v];
        const Vector north = even + odd, south = vector_swap(even - odd);
        waves[q < MOST][q] = north + vector_pairs(-1, 1) * south;
        waves[q >= MOST][q] = south + vector_pairs(1, -1) * north;
      }
      spread_wave(&c, waves[1] + MOST, column.phases, (Vector *)column.waves[1] + v, -1, wraps);
      spread_wave(&c, waves[0] + MOST, column.phases, (Vector *)column.waves[0] + v, 1, wraps);
    }
  }
}

NACRE_INLINE void collect(const Circles *circles, Cell *const *entries, int fields, Cell *grid,
                          Real weight, const int wraps) {
  const Circles c = *circles;
  for (int k = 0; k <= c.cut.points / 2; k++) {
    const Column column = find_column(&c, entries, grid, k, wraps);
    for (int v = 0; v < fields * CELL_VECTORS; v++) {
      Vector waves[2][2 * MOST + 1];
      collect_wave(&c, waves[0] + MOST, column.phases, (Vector *)column.waves[0] + v, 1, wraps);
      collect_wave(&c, waves[1] + MOST, column.phases, (Vector *)column.waves[1] + v, -1, wraps);
#pragma GCC unroll 17
      for (int q = MOST - wraps; q <= MOST + wraps; q++) {
        const Vector up = waves[q < MOST][q], down = waves[q >= MOST][q];
        const Vector north = weight * (up + vector_pairs(1, -1) * down);
        const Vector south = vector_swap(down + vector_pairs(-1, 1) * up);
        ((Vector *)column.orders[q][0])[v] = north + weight * south;
        ((Vector *)column.orders[q][1])[v] = north - weight * south;
      }
    }
  }
}

// Turns the number of wraps into a constant, so that a column's sums stay in registers.
// clang-format off
#define WITH_WRAPS(function, c, ...)                 \
  switch ((c)->cut.wraps) {                          \
  case 0: function(c, __VA_ARGS__, 0); break;        \
  case 1: function(c, __VA_ARGS__, 1); break;        \
  case 2: function(c, __VA_ARGS__, 2); break;        \
  case 3: function(c, __VA_ARGS__, 3); break;        \
  case 4: function(c, __VA_ARGS__, 4); break;        \
  case 5: function(c, __VA_ARGS__, 5); break;        \
  case 6: function(c, __VA_ARGS__, 6); break;        \
  case 7: function(c, __VA_ARGS__, 7); break;        \
  default: function(c, __VA_ARGS__, MOST);           \
  }
// clang-format on

void REAL(nacre_circles_spread)(const Circles *c, Cell *const *entries, int fields, Cell *grid) {
  WITH_WRAPS(spread, c, entries, fields, grid)
}

void REAL(nacre_circles_collect)(const Circles *c, Cell *const *entries, int fields, Cell *grid,
                                 Real weight) {
  WITH_WRAPS(collect, c, entries, fields, grid, weight)
}
