// Modes that are products of a function of x and a function of y.
#pragma once

#include "models/darcy/grid.h"

typedef struct {
  int64_t cells;
  int count;
  double *shapes; // [count][cells]
} Functions;

typedef struct {
  int x, y; // Its two functions.
  double amplitude;
} Mode;

typedef struct {
  Functions x, y;
  int count;
  Mode *modes;
  double energy; // The share of the covariance's variance that the modes keep.
} Basis;

// Matérn's. With infinite smoothness it is variance × exp(-dx² / 2 length_x² - dy² / 2 length_y²).
typedef struct {
  double variance, length_x, length_y, smoothness;
  double angle; // Of the axis of length_x, anticlockwise from x, in radians.
} Covariance;

// The leading terms of the Karhunen-Loève expansion, by quadrature on the cell centres: `count` of
// them or, if that is 0, the fewest that keep a share `energy` of the variance. The covariance is
// taken as infinitely smooth and not turned, with lengths in sides of the grid.
Basis darcy_basis_of_covariance(Grid grid, Covariance covariance, int count, double energy);

// Here a mode's x and y say how many half-waves its cosines have.
Basis darcy_basis_of_cosines(Grid grid, int count, const Mode *cosines);

void darcy_basis_clear(Basis *basis);

static inline double mode_at(const Basis *b, int k, int64_t i, int64_t j) {
  Mode mode = b->modes[k];
  return mode.amplitude * b->x.shapes[mode.x * b->x.cells + i] *
         b->y.shapes[mode.y * b->y.cells + j];
}
