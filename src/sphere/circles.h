// Between a ring's orders and the waves on each of its circles: the first pass of its FFT.
#pragma once

#include "sphere/fft.h"

// A grid is cells, as [circle][wave or point][field]. Odd strides keep its circles and points out
// of each other's cache sets.
typedef struct {
  NacreCut cut;
  int point_stride;
  ptrdiff_t circle_stride;
  Fft fft;         // For the rest of the way.
  int *places;     // Where each wave lies in its circle.
  Complex *phases; // By wave and circle.
  Vector *held;    // Work space.
} Circles;

Circles REAL(nacre_circles_create)(NacreCut cut, int fields);
void REAL(nacre_circles_destroy)(Circles *circles);

// How often a dealiased ring's orders can wrap around a circle's waves, each way.
static inline int nacre_circles_wraps(int circles) {
  return (2 * circles + 3) / 6;
}

// The entries that the calls below take. They are by 2 × order + parity about the equator.
static inline int nacre_circles_entries(NacreCut cut) {
  return (2 * nacre_circles_wraps(cut.circles) + 1) * cut.points + 2;
}

// The odd entries are multiplied by `odd_factor`.
void REAL(nacre_circles_spread)(const Circles *circles, Cell *const *entries, Real odd_factor,
                                int fields, Cell *grid);
// The adjoint times `weight`. With 1/(4 × circles) and no odd factor, it gives the entries back.
void REAL(nacre_circles_collect)(const Circles *circles, Cell *const *entries, Real odd_factor,
                                 int fields, Cell *grid, Real weight);
