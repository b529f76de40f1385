// Lensing keeps the surface brightness, so a pixel shows whatever its ray lands on.
#include "models/strings/lens/discs.h"

enum { BLOCK = 32, SAMPLES = 4, NOT_DRAWN = -1 };

typedef struct {
  size_t pixel;
  double complex source, shear;
  double blur; // The rest of the pixel lands within this distance.
} Ray;

static Ray ray_of(const Map *map, int row, int column) {
  size_t i = (size_t)row * map->points + column;
  double complex z = CMPLX(pixel_middle(map, column), pixel_middle(map, map->first_row + row));
  double complex shear = CMPLX(map->shear[0][i], map->shear[1][i]);
  return (Ray){i, z - CMPLX(map->angle[0][i], map->angle[1][i]), shear,
               M_SQRT1_2 * map->spacing * (1 + sqrt(squared(shear)))};
}

static bool may_hit(const Ray *ray, const Source *disc) {
  return squared(ray->source - disc->middle) <= pow(disc->radius + ray->blur, 2);
}

static double covered_share(const Ray *ray, const Source *disc, double spacing) {
  int inside = 0;
  for (int j = 0; j < SAMPLES; j++)
    for (int i = 0; i < SAMPLES; i++) {
      double x = ((i + 0.5) / SAMPLES - 0.5) * spacing, y = ((j + 0.5) / SAMPLES - 0.5) * spacing;
      double complex bent = CMPLX(creal(ray->shear) * x + cimag(ray->shear) * y,
                                  cimag(ray->shear) * x - creal(ray->shear) * y);
      inside += squared(ray->source + CMPLX(x, y) - bent - disc->middle) <= pow(disc->radius, 2);
    }
  return (double)inside / (SAMPLES * SAMPLES);
}

// One ray whose blur takes in all of these.
static Ray bundle(const Ray *rays, size_t count) {
  double spread = 0, blur = 0;
  for (const Ray *ray = rays; ray < rays + count; ray++) {
    double away = squared(ray->source - rays[count / 2].source);
    spread = away > spread ? away : spread;
    blur = ray->blur > blur ? ray->blur : blur;
  }
  return (Ray){.source = rays[count / 2].source, .blur = sqrt(spread) + blur};
}

// False if it was all drawn before.
static bool draw_block(const Map *map, const Source *discs, size_t count, int top, int left,
                       double *brightness) {
  Ray rays[BLOCK * BLOCK];
  size_t size = 0;
  for (int row = top; row < top + BLOCK && row < map->rows; row++)
    for (int column = left; column < left + BLOCK && column < map->points; column++) {
      double *pixel = &brightness[(size_t)row * map->points + column];
      if (*pixel == NOT_DRAWN) {
        *pixel = 0;
        rays[size++] = ray_of(map, row, column);
      }
    }
  if (!size)
    return false;
  Ray all = bundle(rays, size);
  for (const Source *disc = discs; disc < discs + count; disc++)
    for (size_t k = may_hit(&all, disc) ? size : 0; k--;)
      if (may_hit(&rays[k], disc))
        brightness[rays[k].pixel] += covered_share(&rays[k], disc, map->spacing);
  return true;
}

Drawing strings_drawing(const Map *map, size_t disc_count) {
  size_t pixels = (size_t)map->rows * map->points;
  Drawing drawing = {nacre_alloc(pixels, sizeof(double))};
  for (size_t i = 0; disc_count && i < pixels; i++)
    drawing.brightness[i] = NOT_DRAWN;
  return drawing;
}

bool strings_draw_discs(const Map *map, const Source *discs, size_t count, Drawing *drawing,
                        double until) {
  int across = (map->points + BLOCK - 1) / BLOCK,
      blocks = across * ((map->rows + BLOCK - 1) / BLOCK);
  for (bool advanced = false; count && drawing->next_block < blocks; drawing->next_block++) {
    if (advanced && nacre_clock() > until)
      return false;
    advanced |= draw_block(map, discs, count, drawing->next_block / across * BLOCK,
                           drawing->next_block % across * BLOCK, drawing->brightness);
  }
  return true;
}
