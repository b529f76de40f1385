// Extended sources, as they are seen behind the string.
#pragma once

#include "models/strings/lens/deflection.h"

// For each of the map's pixels, how many discs are seen there, averaged over the pixel.
double *strings_draw_discs(const Map *map, const Source *discs, size_t count);
