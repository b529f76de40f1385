// Ice with finite topography. melting.c has its equations, and front.c where the front is: at the
// start, for the grid, and in what is reported.
#pragma once

#include "models/shell/terms/terms.h"

typedef struct {
  int phase; // The field.
  double stefan, temperature, width, surface_tension, penalty;
} Melting;

void shell_add_front(const NacreCase *c, Physics *physics, const Melting *melting);
