// One straight piece's share of the deflection, in vectors.
//
// The conjugate of the deflection angle is analytic off the string. A piece of strength s from z1
// to z2 adds f = s log((z - z1)/(z - z2))/(z2 - z1), or s/(z - z1) if it has no length. Either way
// its derivative, which gives the shear, is -s/((z - z1)(z - z2)).
#pragma once

#include "models/strings/lens/series.h"
#include "simd/vector.h"

#include <math.h>
#include <stdint.h>

// A complex number in each lane.
typedef struct {
  Vector x, y;
} Pair;

typedef struct Pieces {
  Pair from, to;
  Pair line;              // s/(z2 - z1), or 0 for a point.
  Vector point, strength; // s for a point, or 0; and s.
} Pieces;

static inline void set_lane(Pieces *vector, int lane, const Piece *piece) {
  vector->from.x[lane] = creal(piece->from), vector->from.y[lane] = cimag(piece->from);
  vector->to.x[lane] = creal(piece->to), vector->to.y[lane] = cimag(piece->to);
  vector->line.x[lane] = creal(piece->line), vector->line.y[lane] = cimag(piece->line);
  vector->point[lane] = piece->from == piece->to ? piece->strength : 0;
  vector->strength[lane] = piece->strength;
}

static inline Pair splat_pair(double complex z) {
  return (Pair){vector_splat(creal(z)), vector_splat(cimag(z))};
}

static inline Pieces in_every_lane(const Piece *piece) {
  return (Pieces){splat_pair(piece->from), splat_pair(piece->to), splat_pair(piece->line),
                  vector_splat(piece->from == piece->to ? piece->strength : 0),
                  vector_splat(piece->strength)};
}

// Up to LANES pieces. Spare lanes repeat a piece's place, with no strength.
static inline Pieces gather(const Piece *pieces, size_t count) {
  Pieces vector = in_every_lane(&(Piece){pieces->from, pieces->to});
  for (int lane = 0; lane < LANES && (size_t)lane < count; lane++)
    set_lane(&vector, lane, &pieces[lane]);
  return vector;
}

static inline double complex sum_lanes(Pair pair) {
  double complex sum = 0;
  for (int lane = 0; lane < LANES; lane++)
    sum += CMPLX(pair.x[lane], pair.y[lane]);
  return sum;
}

NACRE_INLINE Pair minus(Pair a, Pair b) {
  return (Pair){a.x - b.x, a.y - b.y};
}

NACRE_INLINE Pair times(Pair a, Pair b) {
  return (Pair){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

// a b + c.
NACRE_INLINE Pair times_plus(Pair a, Pair b, Pair c) {
  return (Pair){c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x};
}

// Never 0, so that a point on the string gets finite values.
NACRE_INLINE Vector squared_size(Pair a) {
  return 1e-100 + a.x * a.x + a.y * a.y;
}

NACRE_INLINE Pair inverse(Pair a) {
  Vector scale = 1 / squared_size(a);
  return (Pair){a.x * scale, -a.y * scale};
}

// Taylor's series for atanh t if `square` is t^2, and for atan t if it is -t^2.
NACRE_INLINE Vector odd_series(Vector t, Vector square, int terms) {
  Vector sum = {0};
#pragma GCC unroll 16
  for (int k = terms - 1; k >= 0; k--)
    sum = sum * square + 1.0 / (2 * k + 1);
  return t * sum;
}

// Both of these are good to 1e-13.
NACRE_INLINE Vector half_log(Vector x) {
  Mask exponent = ((Mask)x - (Mask)vector_splat(M_SQRT1_2)) >> 52;
  Vector rest = (Vector)((Mask)x - exponent * ((int64_t)1 << 52)), t = (rest - 1) / (rest + 1);
  return M_LN2 / 2 * __builtin_convertvector(exponent, Vector) + odd_series(t, t * t, 8);
}

NACRE_INLINE Vector argument(Pair z) {
  Vector x = vector_max(z.x, -z.x), y = vector_max(z.y, -z.y);
  Vector low = vector_min(x, y), high = vector_max(x, y) + 1e-300;
  Mask turned = low > (M_SQRT2 - 1) * high;
  Vector t = vector_choose(turned, low - high, low) / vector_choose(turned, low + high, high);
  Vector angle =
      odd_series(t, -t * t, 15) + vector_choose(turned, vector_splat(M_PI_4), vector_splat(0));
  angle = vector_choose(x < y, M_PI_2 - angle, angle);
  angle = vector_choose(z.x < 0, M_PI - angle, angle);
  return vector_choose(z.y < 0, -angle, angle);
}

// Adds to f and its derivative.
NACRE_INLINE void add_pieces(const Pieces *pieces, Pair z, Pair *f, Pair *derivative) {
  Pair one = minus(z, pieces->from), two = minus(z, pieces->to);
  Vector first = squared_size(one), scale = 1 / (first * squared_size(two));
  Pair logarithm = {half_log(first * first * scale), argument(times(one, (Pair){two.x, -two.y}))};
  Vector pole = pieces->point * first * scale;
  *f = times_plus(pieces->line, logarithm, (Pair){f->x + pole * one.x, f->y - pole * one.y});
  Pair product = times(one, two);
  derivative->x -= pieces->strength * scale * product.x;
  derivative->y += pieces->strength * scale * product.y;
}
