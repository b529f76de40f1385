// All that task lens works out, and its file.
#pragma once

#include "models/strings/lens/images.h"

typedef struct {
  Curve curve;
  double factor; // 4 G mu D_ls/D_s, in arcseconds.
  size_t point_count, disc_count, image_count;
  Source *points, *discs;
  Image *images;
  Map map;
  double *brightness;
} Picture;

void strings_picture_clear(Picture *picture);

// Collective. Writes lens.h5, and uses up the map's shear.
void strings_picture_write(Picture *picture, NacreRun *run);
