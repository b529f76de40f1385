// The map says roughly where images are, and Newton's method on the whole sum then finds them.
// Where the deflection jumps across the string, a source seems to lie between two pixels' rays.
// Such a false image solves no lens equation, so Newton's method drops it.
#include "models/strings/lens/images.h"

#include "core/team.h"
#include "core/text.h"
#include "models/strings/post.h"

#include <math.h>
#include <stdlib.h>

// A search starts wherever its first step is under REACH pixels long.
static const double REACH = 1.5;
enum { MOST_ITERATIONS = 40, RUN = 32, SAMPLES = 4 };

static double squared(double complex z) {
  return creal(z) * creal(z) + cimag(z) * cimag(z);
}

// A pixel, or any other ray.
typedef struct {
  double complex place, source, shear;
} Ray;

static Ray ray_at(const Deflector *deflector, double complex z) {
  Deflection deflection = strings_deflection_at(deflector, z);
  return (Ray){z, z - deflection.angle, deflection.shear};
}

// Calls `visit` for each pixel and source that may lie within `reach` pixels of each other, as the
// lens stretches them. Runs of pixels are ruled out together.
static inline void visit_pixels(const Map *map, const Source *sources, size_t count, double reach,
                                void (*visit)(void *, size_t pixel, const Ray *, size_t source),
                                void *context) {
  for (int row = 0; count && row < map->rows; row++)
    for (int column = 0; column < map->points; column += RUN) {
      int size = map->points - column < RUN ? map->points - column : RUN;
      size_t first = (size_t)row * map->points + column;
      Ray rays[RUN];
      double spread = 0, shear = 0;
      for (int k = 0; k < size; k++) {
        double complex z =
            CMPLX(pixel_middle(map, column + k), pixel_middle(map, map->first_row + row));
        rays[k] = (Ray){z, z - CMPLX(map->angle[0][first + k], map->angle[1][first + k]),
                        CMPLX(map->shear[0][first + k], map->shear[1][first + k])};
        double away = squared(rays[k].source - rays[0].source), strength = squared(rays[k].shear);
        spread = away > spread ? away : spread;
        shear = strength > shear ? strength : shear;
      }
      double margin = sqrt(spread) + reach * map->spacing * (1 + sqrt(shear));
      for (size_t s = 0; s < count; s++)
        if (squared(sources[s].middle - rays[0].source) <= pow(sources[s].radius + margin, 2))
          for (int k = 0; k < size; k++)
            visit(context, first + k, &rays[k], s);
    }
}

typedef struct {
  const Lens *lens;
  const Source *points;
  size_t count;
  Image *images;
} Search;

static double complex newton_step(const Ray *ray, double complex source) {
  double complex miss = source - ray->source;
  return (miss + ray->shear * conj(miss)) / (1 - squared(ray->shear));
}

static bool in_field(const Map *map, double complex z) {
  return square_through(z) <= map->points * map->spacing;
}

static void search_from(void *context, size_t pixel, const Ray *start, size_t source) {
  (void)pixel;
  Search *search = context;
  const Map *map = search->lens->map;
  double complex target = search->points[source].middle;
  double longest = REACH * map->spacing, tolerance = 1e-11 * map->points * map->spacing;
  if (!(squared(newton_step(start, target)) <= longest * longest))
    return;
  Ray ray = *start;
  for (int k = 0; k < MOST_ITERATIONS; k++) {
    double complex step = newton_step(&ray, target);
    ray = ray_at(search->lens->deflector, ray.place + step * fmin(1, longest / cabs(step)));
    if (cabs(target - ray.source) <= tolerance) {
      if (in_field(map, ray.place) && search->lens->faintest * fabs(1 - squared(ray.shear)) <= 1)
        NACRE_APPEND(search->images, search->count) =
            (Image){(int64_t)source, ray.place, 1 - squared(ray.shear)};
      return;
    }
  }
}

// Faint images hug the string, closer than a pixel, so searches also start on each side of each
// piece.
static void search_beside_string(Search *search, size_t point_count) {
  const Lens *lens = search->lens;
  for (size_t k = nacre_rank(lens->comm); point_count && k < lens->curve->pieces;
       k += nacre_ranks(lens->comm)) {
    double complex from = lens->curve->corners[k], along = lens->curve->corners[k + 1] - from;
    double complex aside = I * lens->map->spacing / 16 * (along == 0 ? 1 + I : along / cabs(along));
    for (int side = -1; side <= 1 && in_field(lens->map, from + along / 2); side += 2) {
      Ray ray = ray_at(lens->deflector, from + along / 2 + side * aside);
      for (size_t source = 0; source < point_count; source++)
        search_from(search, 0, &ray, source);
    }
  }
}

// A total order, so that the ranks' shares do not matter.
static int brightest_first(const void *a, const void *b) {
  const Image *one = a, *other = b;
  double keys[] = {(double)(one->source - other->source),
                   fabs(one->jacobian) - fabs(other->jacobian), creal(one->place - other->place),
                   cimag(one->place - other->place)};
  for (size_t k = 0; k < NACRE_COUNT(keys); k++)
    if (keys[k] != 0)
      return keys[k] > 0 ? 1 : -1;
  return 0;
}

Image *strings_find_images(const Lens *lens, const Source *points, size_t point_count,
                           size_t *count) {
  Search search = {lens, points};
  visit_pixels(lens->map, points, point_count, REACH, search_from, &search);
  search_beside_string(&search, point_count);
  Image *images = strings_gather(lens->comm, search.images, &search.count, sizeof *images);
  free(search.images);
  qsort(images, search.count, sizeof *images, brightest_first);
  double near = 1e-11 * lens->map->points * lens->map->spacing;
  *count = 0;
  for (const Image *image = images; image < images + search.count; image++) {
    // A bright image's place is less sure, by its magnification.
    double same = 100 * near * fmax(1, 1 / fabs(image->jacobian));
    bool known = false;
    for (size_t k = *count; k-- && images[k].source == image->source;)
      known |=
          cabs(images[k].place - image->place) <= same && images[k].jacobian * image->jacobian > 0;
    if (!known)
      images[(*count)++] = *image;
  }
  return images;
}

typedef struct {
  const Source *discs;
  double spacing, *brightness;
} Picture;

// Lensing keeps the surface brightness. The pixel is sampled at several points, along its shear.
static void paint(void *context, size_t pixel, const Ray *ray, size_t source) {
  const Picture *picture = context;
  const Source *disc = &picture->discs[source];
  int inside = 0;
  for (int j = 0; j < SAMPLES; j++)
    for (int i = 0; i < SAMPLES; i++) {
      double x = ((i + 0.5) / SAMPLES - 0.5) * picture->spacing;
      double y = ((j + 0.5) / SAMPLES - 0.5) * picture->spacing;
      double complex bent = CMPLX(creal(ray->shear) * x + cimag(ray->shear) * y,
                                  cimag(ray->shear) * x - creal(ray->shear) * y);
      inside += squared(ray->source + CMPLX(x, y) - bent - disc->middle) <= pow(disc->radius, 2);
    }
  picture->brightness[pixel] += (double)inside / (SAMPLES * SAMPLES);
}

double *strings_draw_discs(const Map *map, const Source *discs, size_t count) {
  Picture picture = {discs, map->spacing,
                     nacre_alloc((size_t)map->rows * map->points, sizeof(double))};
  visit_pixels(map, discs, count, M_SQRT1_2, paint, &picture);
  return picture.brightness;
}
