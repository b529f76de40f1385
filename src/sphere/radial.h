// Chebyshev collocation across the gap.
//
// A column holds one harmonic's nr numbers: the inner wall's datum, the values at the nr - 2
// interior Gauss-Lobatto radii, and the outer wall's datum. It stands for the polynomial that takes
// those values and obeys the walls' conditions. So every operator is a matrix with nr columns that
// has the conditions built in, and only interior radii are ever stepped or transformed.
#pragma once

#include "sphere/matrix.h"

// Radii can gather about one radius, for a front that lies there. The polynomials are then in
// asinh((r - radius)/width). A width of 0 leaves them in r.
typedef struct {
  double radius, width;
} NacreGathering;

typedef struct {
  int nr;
  double *r;               // From the inner wall to the outer one.
  double *weight;          // Clenshaw-Curtis: the integral of f dr is Σ weight f.
  double *interior_weight; // Fejér's second rule: the same, for an f that is unknown on the walls.
  NacreGathering gathering;
} NacreRadial;

NacreRadial nacre_radial_create(int nr, double inner, double outer);
NacreRadial nacre_radial_create_gathered(int nr, double inner, double outer,
                                         NacreGathering gathering);
void nacre_radial_destroy(NacreRadial *radial);

// condition[wall][k] weighs f, f' and f'' there. The first sum equals the wall's datum, and the
// second is 0. With no conditions, the polynomial follows the interior values alone.
typedef struct {
  int per_wall;
  double condition[2][2][3];
} NacreWalls;

// The datum is the value: a column is simply the polynomial on the whole grid.
extern const NacreWalls nacre_walls_value;

// The count × nr matrix that gives a column's derivative of `order` at the radii `at`. That is 0 to
// 4, or to 3 without conditions.
NacreMatrix nacre_radial_derivative(const NacreRadial *radial, const NacreWalls *walls, int order,
                                    int count, const double *at);

// The nr × nr matrix from values on the whole grid to Chebyshev coefficients.
NacreMatrix nacre_radial_coefficients(int nr);
