#include "models/strings/lens/picture.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

void strings_picture_clear(Picture *picture) {
  strings_curve_clear(&picture->curve);
  free(picture->points);
  free(picture->discs);
  free(picture->images);
  free(picture->brightness);
  for (int k = 0; k < 2; k++) {
    free(picture->map.angle[k]);
    free(picture->map.shear[k]);
  }
}

static void write_maps(Picture *picture, NacreFile *file) {
  Map *map = &picture->map;
  double *magnification = map->shear[0];
  for (size_t i = 0; i < (size_t)map->rows * map->points; i++)
    magnification[i] = 1 / fabs(1 - pow(map->shear[0][i], 2) - pow(map->shear[1][i], 2));
  NACRE_SCOPED double *middles = nacre_alloc(map->points, sizeof *middles);
  for (int i = 0; i < map->points; i++)
    middles[i] = pixel_middle(map, i);
  const struct {
    const char *name, *long_name, *units;
    const double *data;
  } maps[] = {{"deflection_x", "x of the image less x of the source", "arcsec", map->angle[0]},
              {"deflection_y", "y of the image less y of the source", "arcsec", map->angle[1]},
              {"magnification", "1/|det A| of an image here", "1", magnification},
              {"brightness", "discs seen here", "1", picture->brightness}};
  NacreAxis x = {"x", map->points, middles, "x on the sky", "arcsec"};
  NacreAxis y = {"y", map->points, middles, "y on the sky", "arcsec"};
  NacreBox box = {{map->first_row}, {map->rows, map->points}};
  for (size_t k = 0; k < NACRE_COUNT(maps); k++)
    nacre_file_write(
        file, &(NacreArray){maps[k].name, maps[k].long_name, maps[k].units, 2, {y, x}, 1, &box},
        maps[k].data);
}

// Writes the array AXIS_SUFFIX, whose element k is `value`.
#define WRITE_COLUMN(file, axis, count, suffix, long_name, units, value)                           \
  do {                                                                                             \
    NACRE_SCOPED double *column = nacre_alloc(count, sizeof *column);                              \
    for (size_t k = 0; k < (count); k++)                                                           \
      column[k] = (value);                                                                         \
    NacreAxis rows = {axis, (int64_t)(count), NULL, axis, "1"};                                    \
    nacre_file_write_whole(file, &(NacreArray){axis "_" suffix, long_name, units, 1, {rows}},      \
                           column);                                                                \
  } while (0)

#define WRITE_PLACES(file, axis, count, place)                                                     \
  WRITE_COLUMN(file, axis, count, "x", "x on the sky", "arcsec", creal(place));                    \
  WRITE_COLUMN(file, axis, count, "y", "y on the sky", "arcsec", cimag(place))

void strings_picture_write(Picture *picture, NacreRun *run) {
  NacreFile *file = nacre_run_create_file(run, "lens.h5");
  write_maps(picture, file);
  const Curve *curve = &picture->curve;
  WRITE_PLACES(file, "corner", curve->pieces + 1, curve->corners[k]);
  WRITE_COLUMN(file, "piece", curve->pieces, "strength",
               "deflection times distance, for the string from this corner to the next", "arcsec^2",
               picture->factor * curve->masses[k]);
  WRITE_PLACES(file, "point", picture->point_count, picture->points[k].middle);
  WRITE_PLACES(file, "disc", picture->disc_count, picture->discs[k].middle);
  WRITE_COLUMN(file, "disc", picture->disc_count, "radius", "radius", "arcsec",
               picture->discs[k].radius);
  const Image *images = picture->images;
  size_t count = picture->image_count;
  WRITE_PLACES(file, "image", count, images[k].place);
  WRITE_COLUMN(file, "image", count, "source", "the point that it shows", "1",
               (double)images[k].source);
  WRITE_COLUMN(file, "image", count, "magnification", "1/|det A|", "1",
               1 / fabs(images[k].jacobian));
  WRITE_COLUMN(file, "image", count, "parity", "-1 for a mirror image, or else 1", "1",
               copysign(1, images[k].jacobian));
  nacre_run_publish_with_view(run, file);
}
