// The stretch of the endless strip that is computed. Ahead of it θ is 0, and behind it `behind`.
#pragma once

#include "models/front/stencil.h"

typedef struct {
  NacreLattice *lattice;
  int64_t first, end; // Row i lies at x = i dx.
  double behind;
  double *theta, *next;
} Window;

// Rows that a window keeps free beyond the tail, and further ones so that it seldom has to move.
enum { MARGIN = 24, SLACK = 24 };

// The shortest window. It does not depend on the ranks, yet has rows for them all.
static inline int64_t fewest_rows(int64_t columns) {
  return nacre_most(columns, 2L * (MARGIN + SLACK));
}

// Collective. All of θ is 0, until the caller sets its rank's rows.
Window front_window(MPI_Comm comm, int64_t first, int64_t end, int64_t columns, double behind);
void front_window_clear(Window *window);

// Collective. Keeps θ where the old and the new stretch overlap.
void front_window_move(Window *window, int64_t first, int64_t end);

// Collective.
void front_window_step(Window *window, const Stencil *stencil, double dt);

// The number of this rank's row `i`.
static inline int64_t front_window_row(const Window *window, int64_t i) {
  return window->first + window->lattice->box.start[0] + i;
}
