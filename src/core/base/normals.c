// Runs of normal numbers. Stored results depend on every bit of them, so they must never change.
//
// Philox4x64-10 turns the seed, stream and step into the key and half the counter of Philox4x32-7.
// The rest of that counter counts fours of sites. Eight counters serve a group of 32 sites: their
// words 1 and 0 give 16 radii, and words 3 and 2 as many angles. Box and Muller's cosines are the
// first half of the group, and the sines the second.
#include "nacre/random.h"

#include "core/base/philox.h"
#include "nacre/base.h"
#include "simd/vector.h"

#include <math.h>
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pairs of words are split in place");

typedef uint64_t Pairs __attribute__((vector_size(NACRE_VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(NACRE_VECTOR_BYTES)));
typedef int32_t Integers __attribute__((vector_size(NACRE_VECTOR_BYTES)));
typedef float Floats __attribute__((vector_size(NACRE_VECTOR_BYTES)));

enum { ROUNDS = 7, GROUP = NACRE_NORMALS_GROUP, HALF = GROUP / 2 };
enum { FLOATS = sizeof(Floats) / sizeof(float), VECTORS_IN_HALF = HALF / FLOATS };
// Only AVX-512 has the registers to find radii and directions in one loop.
enum { RADII_APART = NACRE_VECTOR_BYTES < 64 };
// So many independent vectors go through each stage together, to hide its latency.
enum { WAYS = RADII_APART ? 6 : 8, TRANSFORM_WAYS = RADII_APART ? 2 : 5 };
#define EACH_WAY _Pragma("GCC unroll 8") for (int w = 0; w < ways; w++)

typedef struct {
  uint64_t keys[ROUNDS][2], counter[2];
  float deviation;
} Stream;

// The low words' full products. GCC does not find the instruction for this by itself.
NACRE_INLINE Pairs multiply(Pairs a, uint32_t factor) {
  Pairs b = (Pairs){0} + factor;
#if NACRE_VECTOR_BYTES == 64 && defined(__AVX512F__)
  return (Pairs)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif NACRE_VECTOR_BYTES == 32 && defined(__AVX2__)
  return (Pairs)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#elif NACRE_VECTOR_BYTES == 16 && defined(__SSE2__)
  return (Pairs)_mm_mul_epu32((__m128i)a, (__m128i)b);
#else
  return (a & UINT32_MAX) * b;
#endif
}

// a b + c, rounded once. Doubles round twice, but that changes no normal: a test tries them all.
NACRE_INLINE Floats fuse(Floats a, Floats b, Floats c) {
#if NACRE_VECTOR_BYTES == 64 && defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif NACRE_VECTOR_BYTES == 32 && defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#else
  typedef double Doubles __attribute__((vector_size(2 * NACRE_VECTOR_BYTES)));
#define WIDE(v) __builtin_convertvector(v, Doubles)
  return __builtin_convertvector(WIDE(a) * WIDE(b) + WIDE(c), Floats);
#endif
}

NACRE_INLINE Floats square_root(Floats v) {
#if NACRE_VECTOR_BYTES == 64 && defined(__AVX512F__)
  return _mm512_sqrt_ps(v);
#elif NACRE_VECTOR_BYTES == 32 && defined(__AVX__)
  return _mm256_sqrt_ps(v);
#else
  for (int k = 0; k < FLOATS; k++)
    v[k] = sqrtf(v[k]);
  return v;
#endif
}

// Each word lies in the low half of a pair. The high half is left over, and has no effect.
NACRE_INLINE void draw(int ways, const Stream *s, uint64_t vector, Words *radii, Words *angles) {
  Pairs x[WAYS][4], lanes = {0};
  for (int k = 0; k < FLOATS / 2; k++)
    lanes[k] = k;
  lanes += vector * (FLOATS / 2);
  EACH_WAY {
    x[w][0] = lanes + w * (FLOATS / 2);
    x[w][1] = (Pairs){0} + s->counter[0];
    x[w][2] = (Pairs){0} + s->counter[1];
    x[w][3] = x[w][0] >> 32;
  }
#pragma GCC unroll 8
  for (int round = 0; round < ROUNDS; round++)
    EACH_WAY {
      Pairs a = multiply(x[w][0], 0xD2511F53), b = multiply(x[w][2], 0xCD9E8D57);
      const uint64_t *key = s->keys[round];
      radii[w] = (Words)(b ^ x[w][1] << 32 ^ key[0] << 32); // The last round's are the result.
      angles[w] = (Words)(a ^ x[w][3] << 32 ^ key[1] << 32);
      x[w][0] = b >> 32 ^ x[w][1] ^ key[0];
      x[w][1] = b;
      x[w][2] = a >> 32 ^ x[w][3] ^ key[1];
      x[w][3] = a;
    }
}

// Polynomials, lowest power first. The first is -log2(1 + f)/f to 2e-7, for 1 + f within a factor
// sqrt 2 of 1. The others are the even and odd terms of sqrt(2 ln 2) cos(pi (1 - a)/4) for |a| < 1,
// to 5e-7.
static const float LOGARITHM[] = {-1.4426949f, 0.721352518f, -0.480931163f, 0.360263467f,
                                  -0.2868689f, 0.24832283f,  -0.235709593f, 0.149733186f};
static const float EVEN[] = {0.832554579f, -0.256780028f, 0.0131959179f, -0.000265484181f};
static const float ODD[] = {0.653883576f, -0.0671987906f, 0.00202068221f};

NACRE_INLINE void evaluate(int ways, const float *terms, int count, const Floats *x, Floats *sum) {
  EACH_WAY sum[w] = (Floats){0} + terms[count - 1];
#pragma GCC unroll 8
  for (int power = count - 2; power >= 0; power--)
    EACH_WAY {
      sum[w] = fuse(sum[w], x[w], (Floats){0} + terms[power]);
    }
}

// -log2 u, for u in the middle of one of 2^31 equal cells of (0, 1).
NACRE_INLINE void find_squared_radii(int ways, const Words *bits, Floats *squares) {
  const int32_t root_half = 0x3F3504F3, mantissa = 0x7FFFFF;
  Floats fraction[WAYS], exponent[WAYS];
  EACH_WAY {
    Integers u = (Integers) __builtin_convertvector(bits[w] | 1, Floats) - (root_half + (32 << 23));
    exponent[w] = __builtin_convertvector(u >> 23, Floats);
    fraction[w] = (Floats)((u & mantissa) + root_half) - 1;
  }
  evaluate(ways, LOGARITHM, NACRE_COUNT(LOGARITHM), fraction, squares);
  EACH_WAY squares[w] = fuse(squares[w], fraction[w], -exponent[w]);
}

// Bits 1 to 22 of a word choose among the middles of equal cells of the first quadrant.
NACRE_INLINE void find_directions(int ways, const Words *bits, Floats *cosines, Floats *sines) {
  const uint32_t mantissa = 0x7FFFFF, just_over_two = 0x40000001;
  Floats angles[WAYS], squares[WAYS], even[WAYS], odd[WAYS];
  EACH_WAY {
    angles[w] = (Floats)((bits[w] & mantissa) | just_over_two) - 3;
    squares[w] = angles[w] * angles[w];
  }
  evaluate(ways, EVEN, NACRE_COUNT(EVEN), squares, even);
  evaluate(ways, ODD, NACRE_COUNT(ODD), squares, odd);
  EACH_WAY {
    cosines[w] = fuse(angles[w], odd[w], even[w]);
    sines[w] = fuse(-angles[w], odd[w], even[w]);
  }
}

NACRE_INLINE Words with_sign(Floats value, Words bits) {
  return (Words)value ^ (bits & 1U << 31);
}

// A vector's first place, in the first half of its group.
NACRE_INLINE float *place(float *normals, size_t vector) {
  return normals + vector / VECTORS_IN_HALF * GROUP + vector % VECTORS_IN_HALF * FLOATS;
}

// Leaves the words where their normals will go.
NACRE_INLINE void store_words(int ways, const Stream *s, uint64_t first_group, size_t vector,
                              float *normals) {
  Words radii[WAYS], angles[WAYS];
  draw(ways, s, first_group * VECTORS_IN_HALF + vector, radii, angles);
  EACH_WAY {
    memcpy(place(normals, vector + w), &radii[w], sizeof *radii);
    memcpy(place(normals, vector + w) + HALF, &angles[w], sizeof *angles);
  }
}

NACRE_INLINE void store_squared_radii(int ways, size_t vector, float *normals) {
  Words bits[WAYS];
  Floats squares[WAYS];
  EACH_WAY memcpy(&bits[w], place(normals, vector + w), sizeof *bits);
  find_squared_radii(ways, bits, squares);
  EACH_WAY memcpy(place(normals, vector + w), &squares[w], sizeof *squares);
}

// The top two bits of an angle's word choose the quadrant.
NACRE_INLINE void transform_words(int ways, float deviation, size_t vector, float *normals) {
  Words bits[WAYS];
  Floats radii[WAYS], cosines[WAYS], sines[WAYS];
  EACH_WAY memcpy(&bits[w], place(normals, vector + w), sizeof *bits);
  EACH_WAY radii[w] = (Floats)bits[w];
  if (!RADII_APART)
    find_squared_radii(ways, bits, radii);
  EACH_WAY radii[w] = square_root(radii[w]);
  EACH_WAY memcpy(&bits[w], place(normals, vector + w) + HALF, sizeof *bits);
  find_directions(ways, bits, cosines, sines);
  EACH_WAY {
    radii[w] *= deviation;
    Words x = with_sign(radii[w] * cosines[w], bits[w]);
    Words y = with_sign(radii[w] * sines[w], bits[w] << 1);
    memcpy(place(normals, vector + w), &x, sizeof x);
    memcpy(place(normals, vector + w) + HALF, &y, sizeof y);
  }
}

// With 16 registers GCC otherwise orders the ways badly, which costs 7%.
#if NACRE_VECTOR_BYTES == 32 && !defined(__clang__)
__attribute__((optimize("schedule-insns", "sched-pressure")))
#endif
// In separate loops, since the registers cannot hold the constants of all.
static void
fill_groups(const Stream *s, uint64_t first_group, size_t groups, float *restrict normals) {
  size_t vector = 0, count = groups * VECTORS_IN_HALF;
  for (; vector < count % WAYS; vector++)
    store_words(1, s, first_group, vector, normals);
  for (; vector < count; vector += WAYS)
    store_words(WAYS, s, first_group, vector, normals);
  if (RADII_APART) {
    for (vector = 0; vector + WAYS <= count; vector += WAYS)
      store_squared_radii(WAYS, vector, normals);
    for (; vector < count; vector++)
      store_squared_radii(1, vector, normals);
  }
  for (vector = 0; vector + TRANSFORM_WAYS <= count; vector += TRANSFORM_WAYS)
    transform_words(TRANSFORM_WAYS, s->deviation, vector, normals);
  for (; vector < count; vector++)
    transform_words(1, s->deviation, vector, normals);
}

void nacre_random_normals(uint64_t seed, uint64_t stream, uint64_t first, uint64_t step,
                          size_t count, float deviation, float *normals) {
  // The 1 keeps these words apart from those of the single draws.
  NacreWords words = nacre_philox(seed, stream, (NacreWords){{0, step, 1}});
  Stream s = {.counter = {words.v[2], words.v[3]}, deviation};
  for (uint64_t round = 0; round < ROUNDS; round++) {
    s.keys[round][0] = words.v[0] + round * 0x9E3779B9;
    s.keys[round][1] = words.v[1] + round * 0xBB67AE85;
  }
  for (size_t done = 0, part; done < count; done += part) {
    uint64_t group = (first + done) / GROUP, skipped = (first + done) % GROUP;
    size_t left = count - done;
    if (skipped || left < GROUP) {
      float whole[GROUP];
      fill_groups(&s, group, 1, whole);
      part = left < GROUP - skipped ? left : GROUP - skipped;
      memcpy(normals + done, whole + skipped, part * sizeof *whole);
    } else {
      part = left - left % GROUP;
      fill_groups(&s, group, part / GROUP, normals + done);
    }
  }
}
