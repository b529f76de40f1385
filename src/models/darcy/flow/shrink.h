// Means of a field over the cells of a coarser grid, which need not divide its own.
#pragma once

#include "models/darcy/grid.h"

typedef struct Shrinker Shrinker;

Shrinker *darcy_shrinker_create(Grid fine, Grid coarse);
void darcy_shrinker_destroy(Shrinker *shrinker);

void darcy_shrink(Shrinker *shrinker, const double *fine, double *coarse);
void darcy_shrink_transposed(Shrinker *shrinker, const double *coarse, double *fine);
