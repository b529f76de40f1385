// The number type and the machine's vectors. A file named *_real.c is compiled once for each
// precision, and REAL() keeps the two sets of symbols apart. Other files get double.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef NACRE_SINGLE
typedef float Real;
typedef int32_t RealSizedInteger;
#define REAL(name) name##_single
#else
typedef double Real;
typedef int64_t RealSizedInteger;
#define REAL(name) name##_double
#endif

#if defined(NACRE_VECTOR_BYTES) // Any width can be tested on any machine.
#elif defined(__AVX512F__)
#define NACRE_VECTOR_BYTES 64
#elif defined(__AVX__)
#define NACRE_VECTOR_BYTES 32
#else
#define NACRE_VECTOR_BYTES 16
#endif

#define NACRE_INLINE static inline __attribute__((always_inline))

typedef Real Vector __attribute__((vector_size(NACRE_VECTOR_BYTES), may_alias));
typedef Vector Unaligned __attribute__((aligned(sizeof(Real))));
// A vector's bits. A comparison gives -1 in the lanes where it holds, and 0 in the others.
typedef RealSizedInteger Mask __attribute__((vector_size(NACRE_VECTOR_BYTES)));
typedef Real Complex __attribute__((vector_size(2 * sizeof(Real)), may_alias));

enum { LANES = NACRE_VECTOR_BYTES / sizeof(Real) };

NACRE_INLINE Vector vector_splat(Real value) {
  return value - (Vector){0}; // Unlike adding 0, this costs nothing.
}

// Lanes hold `even` and `odd` in turn.
NACRE_INLINE Vector vector_pairs(Real even, Real odd) {
  Vector v = {0};
#pragma GCC unroll 16
  for (int k = 0; k < LANES; k++)
    v[k] = k % 2 ? odd : even;
  return v;
}

// Swaps the two lanes of each pair. Clang makes one shuffle of the loop, but GCC may not.
NACRE_INLINE Vector vector_swap(Vector v) {
#ifdef __clang__
  Vector swapped = v;
  for (int k = 0; k < LANES; k++)
    swapped[k] = v[k ^ 1];
  return swapped;
#else
  Mask from = {0};
#pragma GCC unroll 16
  for (int k = 0; k < LANES; k++)
    from[k] = k ^ 1;
  return __builtin_shuffle(v, from);
#endif
}

// Lanes `first`, `first + stride` and so on, of a followed by b.
NACRE_INLINE Vector vector_pick(Vector a, Vector b, int first, int stride) {
#ifdef __clang__
  Vector picked = a;
  for (int k = 0, lane = first; k < LANES; k++, lane += stride)
    picked[k] = lane < LANES ? a[lane] : b[lane - LANES];
  return picked;
#else
  Mask from = {0};
#pragma GCC unroll 16
  for (int k = 0; k < LANES; k++)
    from[k] = first + stride * k;
  return __builtin_shuffle(a, b, from);
#endif
}

// Lane k gets the sum of v[k], added up in the same order for every k. It uses up v.
NACRE_INLINE Vector vector_totals(Vector v[LANES]) {
#pragma GCC unroll 4
  for (int count = LANES / 2; count; count /= 2)
#pragma GCC unroll 4
    for (int k = 0; k < count; k++)
      v[k] = vector_pick(v[2 * k], v[2 * k + 1], 0, 2) + vector_pick(v[2 * k], v[2 * k + 1], 1, 2);
  return v[0];
}

// i × factor × v, for pairs that are complex numbers.
NACRE_INLINE Vector vector_times_i(Real factor, Vector v) {
  return factor * vector_pairs(-1, 1) * vector_swap(v);
}

NACRE_INLINE Vector vector_choose(Mask mask, Vector yes, Vector no) {
  return (Vector)((mask & (Mask)yes) | (~mask & (Mask)no));
}

// With a NaN, these give b. Of a loop over the lanes, GCC would at times make scalar code.
NACRE_INLINE Vector vector_max(Vector a, Vector b) {
  return vector_choose(a > b, a, b);
}

NACRE_INLINE Vector vector_min(Vector a, Vector b) {
  return vector_choose(a < b, a, b);
}
