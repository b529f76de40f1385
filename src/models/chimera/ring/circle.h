// Vectors of complex numbers, and of points on the unit circle.
#pragma once

#include "simd/vector.h"

#include <math.h>
#include <stdint.h>

typedef struct {
  Vector re, im;
} Pair;

// e^(iφ), with an error of a few units in the last place of φ, or of 1 if φ is smaller.
NACRE_INLINE Pair circle_point(Vector phase) {
  typedef uint64_t Bits __attribute__((vector_size(NACRE_VECTOR_BYTES)));
  // Chebyshev fits on [-π/2, π/2], by falling powers of x².
  static const double sines[] = {-7.408054889542514e-13,  1.6050972244135628e-10,
                                 -2.505197292154555e-08,  2.7557318055685783e-06,
                                 -0.00019841269836469024, 0.008333333333325933,
                                 -0.1666666666666665};
  static const double cosines[] = {4.627675985018111e-14,  -1.1464689885720022e-11,
                                   2.0876630867422994e-09, -2.755731776732053e-07,
                                   2.4801587292446213e-05, -0.0013888888888860709,
                                   0.04166666666666634,    -0.5};
  // Adding this rounds to whole half turns, and leaves their number in the lowest bits.
  const double rounder = 0x1.8p52;
  Vector halves = phase * M_1_PI + rounder;
  Bits flip = (Bits)halves << 63;
  Vector x = phase - (halves - rounder) * M_PI, square = x * x;
  Vector sine = sines[0] * square + sines[1], cosine = cosines[0] * square + cosines[1];
  for (int k = 2; k < 7; k++)
    sine = sine * square + sines[k];
  for (int k = 2; k < 8; k++)
    cosine = cosine * square + cosines[k];
  return (Pair){(Vector)((Bits)(cosine * square + 1) ^ flip),
                (Vector)((Bits)((sine * square + 1) * x) ^ flip)};
}
