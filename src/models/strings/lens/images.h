// The images of point sources.
#pragma once

#include "models/strings/lens/deflection.h"

typedef struct {
  int64_t source;
  double complex place;
  double jacobian; // Negative for a mirror image. The magnification is 1 over its size.
} Image;

// Collective. Those within a square about 0, `width` wide, that have a magnification of at least
// `faintest`, on every rank: source by source, and the brightest first. It gives up if the run is
// stopping.
Image *strings_find_images(NacreRun *run, const Deflector *deflector, double width, double faintest,
                           const Source *points, size_t point_count, size_t *count);
