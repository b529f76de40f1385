// The deflection angle alpha of a curve, in the lens equation source = z - alpha(z).
#pragma once

#include "models/strings/lens/curve.h"
#include "models/strings/lens/series.h"

typedef struct {
  size_t count;
  Piece *pieces;
  struct Pieces *vectors; // The same again, filled up with pieces of no strength.
} Deflector;

// Where it would be seen with no lens.
typedef struct {
  double complex middle;
  double radius; // 0 for a point.
} Source;

// A mass m at a distance d deflects by factor * m/d.
Deflector *strings_deflector_create(const Curve *curve, double factor);
void strings_deflector_destroy(Deflector *deflector);

// The angle changes by shear * conj(dz), so the lens equation's Jacobian is 1 - |shear|^2.
typedef struct {
  double complex angle, shear;
} Deflection;

// By the sum over all pieces.
Deflection strings_deflection_at(const Deflector *deflector, double complex z);

// Some rows of a square field of pixels, whose middle is at 0.
typedef struct {
  int points, first_row, rows;
  double spacing;
  double *angle[2], *shear[2]; // The x and y parts, row by row.
} Map;

static inline double pixel_middle(const Map *map, double index) {
  return (index + 0.5 - 0.5 * map->points) * map->spacing;
}

// Fills the map, to about 1e-7 of its largest angle. A pixel's value does not depend on the rows.
void strings_deflection_map(const Deflector *deflector, Map *map);
