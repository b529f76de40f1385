// The images of point sources.
#pragma once

#include "models/strings/lens/deflection.h"

typedef struct {
  int64_t source;
  double complex place;
  double jacobian; // Negative for a mirror image. The magnification is 1 over its size.
} Image;

// The images wanted: of these points, within a square about 0, and no fainter than a magnification.
typedef struct {
  const Deflector *deflector;
  const Source *points;
  size_t point_count;
  double width, faintest;
} ImageQuery;

static const double IMAGE_TOLERANCE = 1e-11; // In the lens equation, as a share of the width.

// The quadtree's squares at this level go to the ranks in turn.
enum { SHARED_LEVEL = 5, SHARED_SQUARES = 1 << 2 * SHARED_LEVEL };

// How far a search has got. It starts as {0}, and its images are released with free().
typedef struct {
  size_t first_point;          // Of the batch of sources being searched for.
  double done[SHARED_SQUARES]; // The share of each square that has been searched for those.
  size_t count;
  Image *images; // Those that this rank has found, some of them more than once.
} ImageSearch;

// All are collective. This one works until the clock reads `until`, and is true once all is done.
bool strings_search_images(MPI_Comm comm, const ImageQuery *query, ImageSearch *search,
                           double until);

// The different images, on every rank: source by source, and the brightest first.
Image *strings_list_images(MPI_Comm comm, const ImageQuery *query, const ImageSearch *search,
                           size_t *count);

// Loading may be on other ranks.
void strings_search_save(MPI_Comm comm, const ImageSearch *search, NacreFile *file);
void strings_search_load(MPI_Comm comm, ImageSearch *search, NacreFile *file);
