// Between a ring's orders and the waves on each of its circles.
#pragma once

#include "sphere/cell.h"
#include "sphere/layout.h"

typedef struct {
  Real cosine, sine;
} Phase;

// A grid is cells, as [circle][wave or point][field]. Odd strides keep its circles and points out
// of each other's cache sets.
typedef struct {
  NacreCut cut;
  int point_stride;
  ptrdiff_t circle_stride;
  Phase *wrap_phases, *wave_phases;
} Circles;

Circles REAL(nacre_circles_create)(NacreCut cut, int fields);
void REAL(nacre_circles_destroy)(Circles *circles);

// `entries` are by 2 × order + parity about the equator, up to the order (wraps + ½) × points.
void REAL(nacre_circles_spread)(const Circles *circles, Cell *const *entries, int fields,
                                Cell *grid);
void REAL(nacre_circles_collect)(const Circles *circles, Cell *const *entries, int fields,
                                 Cell *grid, Real weight);
