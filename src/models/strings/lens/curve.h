// A string as the light meets it: a chain of straight pieces on the sky, where z = x + iy.
//
// With a and b as in network/box.h, and the light along k, the light cone cuts the string where
// (1 + a.k) du = (1 - b.k) dv = d lambda. The deflection integral's weight, F/(1 - v.k) d sigma, is
// then just 2 d lambda, and the curve advances by a/(1 + a.k) + b/(1 - b.k) in each unit of lambda.
#pragma once

#include "nacre/complex.h"
#include "nacre/model.h"

#include <math.h>

typedef struct {
  size_t pieces;
  double complex *corners; // One more than the pieces. A piece of no length is a point mass.
  double *masses;          // Each piece's integral of the weight, which is a length.
  double reach;            // The side of the square about 0 that the string's ends lie outside.
} Curve;

// The side of the square about 0 that has z on its edge.
static inline double square_through(double complex z) {
  return 2 * fmax(fabs(creal(z)), fabs(cimag(z)));
}

void strings_curve_clear(Curve *curve);

// Of the case's straight string: its mass for each unit of its length on the sky.
double strings_straight_density(const NacreCase *c);
// That string, through 0 and endless as seen from a field `width` wide.
Curve strings_straight_curve(const NacreCase *c, double width);

// Collective. The part of a run's string that the case asks for, in arcseconds, with its middle at
// 0. If it is not there, refuses the case and has no pieces.
Curve strings_stored_curve(MPI_Comm comm, NacreCase *c);
