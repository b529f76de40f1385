// The deflection by distant pieces of string, as a Taylor series of kernel.h's f.
#pragma once

#include "nacre/base.h"
#include "nacre/complex.h"

typedef struct {
  double complex from, to;
  double complex line; // The strength over to - from, or 0 if those are equal.
  double strength;
} Piece;

static inline double squared(double complex z) {
  return creal(z) * creal(z) + cimag(z) * cimag(z);
}

// From z to the nearest point of the piece.
static inline double squared_distance(const Piece *piece, double complex z) {
  double complex away = z - piece->from, span = piece->to - piece->from;
  double along = creal(away) * creal(span) + cimag(away) * cimag(span), length = squared(span);
  return squared(away - span * (along <= 0 ? 0 : along >= length ? 1 : along / length));
}

enum { TERMS = 16 };

// A series serves a disc if its pieces' ends are FAR radii from the middle. Each term is then under
// half the one before.
static const double FAR = 2.25;

typedef struct {
  double complex middle;
  double unit;
  double complex terms[TERMS]; // In powers of (z - middle)/unit.
} Series;

// Across a piece, the series carries on smoothly from the middle's side.
void strings_series_add(Series *series, const Piece *pieces, size_t count);

// Adds the pieces that are far from a disc, puts the rest first in `near`, and returns how many
// those are. `near` must have room for all.
size_t strings_series_add_far(Series *series, double radius, const Piece *pieces, size_t count,
                              Piece *near);

// The same function about a middle that is `shift` units away.
Series strings_series_shifted(const Series *series, double complex shift);
