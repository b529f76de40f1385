// Extended sources, drawn on the map's pixels.
#pragma once

#include "models/strings/lens/deflection.h"

typedef struct {
  double *brightness; // The discs seen in each pixel, in sixteenths. Negative until it is drawn.
  int next_block;
} Drawing;

// Its brightness is released with free(), and may be replaced by that of an unfinished drawing.
Drawing strings_drawing(const Map *map, size_t disc_count);

// Works until the clock reads `until`. True once all of this rank's pixels are drawn.
bool strings_draw_discs(const Map *map, const Source *discs, size_t count, Drawing *drawing,
                        double until);
