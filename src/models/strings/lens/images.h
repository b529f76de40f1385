// What is seen of sources behind the string.
#pragma once

#include "models/strings/lens/deflection.h"

typedef struct {
  double complex middle;
  double radius; // 0 for a point.
} Source;

typedef struct {
  int64_t source;
  double complex place;
  double jacobian; // Negative for a mirror image. The magnification is 1 over its size.
} Image;

typedef struct {
  MPI_Comm comm;
  const Curve *curve;
  const Deflector *deflector;
  const Map *map;
  double faintest; // Images with less magnification are left out.
} Lens;

// Collective. The images of point sources within the field, on every rank: source by source, and
// the brightest first.
Image *strings_find_images(const Lens *lens, const Source *points, size_t point_count,
                           size_t *count);

// For each of the map's pixels, how many discs are seen there, averaged over the pixel.
double *strings_draw_discs(const Map *map, const Source *discs, size_t count);
