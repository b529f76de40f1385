// Vectors of complex numbers, and of points on the unit circle.
#pragma once

#include "simd/vector.h"

#include <math.h>
#include <stdint.h>

typedef struct {
  Vector re, im;
} Pair;

// So many vectors go through a polynomial together, to hide the latency of its terms.
enum { MOST_WAYS = 8 };
#define EACH_WAY _Pragma("GCC unroll 8") for (int w = 0; w < ways; w++)

// e^(iφ), with an error of a few units in the last place of φ, or of 1 if φ is smaller.
NACRE_INLINE void circle_points(int ways, const Vector *phases, Pair *points) {
  typedef uint64_t Bits __attribute__((vector_size(NACRE_VECTOR_BYTES)));
  // Chebyshev fits on [-π/2, π/2], by falling powers of x².
  static const double sines[] = {-7.408054889542514e-13,  1.6050972244135628e-10,
                                 -2.505197292154555e-08,  2.7557318055685783e-06,
                                 -0.00019841269836469024, 0.008333333333325933,
                                 -0.1666666666666665,     1};
  static const double cosines[] = {4.627675985018111e-14,  -1.1464689885720022e-11,
                                   2.0876630867422994e-09, -2.755731776732053e-07,
                                   2.4801587292446213e-05, -0.0013888888888860709,
                                   0.04166666666666634,    -0.5};
  // Adding this rounds to whole half turns, and leaves their number in the lowest bits.
  const double rounder = 0x1.8p52;
  Vector halves[MOST_WAYS], x[MOST_WAYS], square[MOST_WAYS], sine[MOST_WAYS], cosine[MOST_WAYS];
  EACH_WAY halves[w] = phases[w] * M_1_PI + rounder;
  EACH_WAY x[w] = phases[w] - (halves[w] - rounder) * M_PI;
  EACH_WAY square[w] = x[w] * x[w];
  EACH_WAY sine[w] = vector_splat(sines[0]), cosine[w] = vector_splat(cosines[0]);
#pragma GCC unroll 8
  for (int k = 1; k < 8; k++)
    EACH_WAY {
      sine[w] = sine[w] * square[w] + sines[k];
      cosine[w] = cosine[w] * square[w] + cosines[k];
    }
  EACH_WAY {
    Bits flip = (Bits)halves[w] << 63;
    points[w] = (Pair){(Vector)((Bits)(cosine[w] * square[w] + 1) ^ flip),
                       (Vector)((Bits)(sine[w] * x[w]) ^ flip)};
  }
}
