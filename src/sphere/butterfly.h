// Discrete Fourier transforms of a few vectors, whose pairs are independent complex numbers. Given
// a constant radix, each becomes straight code that stays in registers.
#pragma once

#include "simd/vector.h"

#include <math.h>

#ifdef __clang__
#define FOR_UNROLLED(...) _Pragma("clang loop unroll(full)") for (__VA_ARGS__)
#else
#define FOR_UNROLLED(...) _Pragma("GCC unroll 12") for (__VA_ARGS__)
// Without these, GCC keeps more numbers and addresses at hand than there are registers.
#pragma GCC optimize("schedule-insns", "sched-pressure", "no-ivopts")
#endif

enum { MOST_RADIX = 12 };

// Runs `call` with `radix` as the constant RADIX.
// clang-format off
#define RADIX_CASE(n, call) case n: { enum { RADIX = (n) }; call; break; }
#define WITH_RADIX(radix, call)                                                        \
  switch (radix) {                                                                     \
    RADIX_CASE(1, call) RADIX_CASE(3, call) RADIX_CASE(4, call) RADIX_CASE(5, call)    \
    RADIX_CASE(6, call) RADIX_CASE(7, call) RADIX_CASE(8, call) RADIX_CASE(10, call)   \
    RADIX_CASE(12, call)                                                               \
  }
// clang-format on

NACRE_INLINE Vector vector_add(Vector a, const int sign, Vector b) {
  if (sign > 0)
    return a + b;
  return a - b;
}

// A complex factor, ready to multiply a vector and its swap.
typedef struct {
  Vector real, imaginary;
} Twiddle;

NACRE_INLINE Twiddle twiddle_of(Real real, Real imaginary) {
  return (Twiddle){vector_splat(real), imaginary * vector_pairs(-1, 1)};
}

// With a `sign` of -1, by the factor's conjugate.
NACRE_INLINE Vector twiddle(Twiddle factor, Vector x, const int sign) {
  return vector_add(factor.real * x, sign, factor.imaginary * vector_swap(x));
}

// The same for the swap of x, at no more cost.
NACRE_INLINE Vector twiddle_swapped(Twiddle factor, Vector x, const int sign) {
  return vector_add(factor.real * vector_swap(x), sign, factor.imaginary * x);
}

NACRE_INLINE void odd_butterfly(Vector *x, const int radix, const int sign) {
  Vector sum[MOST_RADIX], difference[MOST_RADIX];
  const Vector first = x[0];
  FOR_UNROLLED(int k = 1; 2 * k < radix; k++) {
    sum[k] = x[k] + x[radix - k];
    difference[k] = vector_swap(x[k] - x[radix - k]);
    x[0] += sum[k];
  }
  FOR_UNROLLED(int j = 1; 2 * j < radix; j++) {
    Vector even = first, odd = -(Vector){0};
    FOR_UNROLLED(int k = 1; 2 * k < radix; k++) {
      const double angle = 2 * M_PI * (j * k % radix) / radix;
      even += (Real)cos(angle) * sum[k];
      odd += (Real)(sign * sin(angle)) * vector_pairs(-1, 1) * difference[k];
    }
    x[j] = even + odd;
    x[radix - j] = even - odd;
  }
}

// For a radix of 1, 2 or 4.
NACRE_INLINE void even_butterfly(Vector *x, const int radix, const int sign) {
  if (radix == 1)
    return;
  const Vector sum = x[0] + x[radix / 2], difference = x[0] - x[radix / 2];
  if (radix == 2) {
    x[0] = sum;
    x[1] = difference;
    return;
  }
  const Vector others = x[1] + x[3], turned = vector_times_i((Real)sign, x[1] - x[3]);
  x[0] = sum + others;
  x[1] = difference + turned;
  x[2] = sum - others;
  x[3] = difference - turned;
}

NACRE_INLINE void butterfly_of_8(Vector *x, const int sign) {
  Vector sum[4], d[4];
  FOR_UNROLLED(int k = 0; k < 4; k++) {
    sum[k] = x[k] + x[k + 4];
    d[k] = x[k] - x[k + 4];
  }
  even_butterfly(sum, 4, sign);
  FOR_UNROLLED(ptrdiff_t k = 0; k < 4; k++)
    x[2 * k] = sum[k];
  const Vector d2 = vector_times_i((Real)sign, d[2]), d13 = vector_times_i((Real)sign, d[1] + d[3]);
  const Vector first = (Real)M_SQRT1_2 * (d[1] - d[3] + d13),
               third = (Real)M_SQRT1_2 * (d[1] - d[3] - d13);
  x[1] = d[0] + d2 + first;
  x[3] = d[0] - d2 - third;
  x[5] = d[0] + d2 - first;
  x[7] = d[0] - d2 + third;
}

// x[j] becomes Σ x[k] e^(sign 2πi jk/radix). The radix's odd and even factors are coprime, so they
// need no twiddles between them, only Good's order of the indices.
NACRE_INLINE void butterfly(Vector *x, const int radix, const int sign) {
  if (radix == 8) {
    butterfly_of_8(x, sign);
    return;
  }
  const int even = radix & -radix, odd = radix / even;
  Vector parts[4][MOST_RADIX];
  FOR_UNROLLED(int a = 0; a < even; a++) {
    FOR_UNROLLED(int b = 0; b < odd; b++)
      parts[a][b] = x[(a * odd + b * even) % radix];
    odd_butterfly(parts[a], odd, sign);
  }
  FOR_UNROLLED(int b = 0; b < odd; b++) {
    Vector across[4];
    FOR_UNROLLED(int a = 0; a < even; a++)
      across[a] = parts[a][b];
    even_butterfly(across, even, sign);
    FOR_UNROLLED(int j = b; j < radix; j += odd)
      x[j] = across[j % even];
  }
}
