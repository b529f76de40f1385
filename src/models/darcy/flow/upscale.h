// Flow-based upscaling: a block's permeability along an axis is that of the uniform block which
// passes the same flux, with the pressure fixed on two sides and no flow through the others.
#pragma once

#include "models/darcy/grid.h"

typedef struct Upscaler Upscaler;

// For the rows `blocks` of a coarse grid that divides the fine one, whose cells are `aspect` times
// as high as they are wide.
Upscaler *darcy_upscaler_create(Grid fine, double aspect, Grid coarse, Rows blocks);
void darcy_upscaler_destroy(Upscaler *upscaler);
double darcy_upscaler_bytes(Grid fine, Grid coarse);

// From the fine resistivities, 1/k, to the blocks'. Each array starts with the first row of blocks.
void darcy_upscale(Upscaler *upscaler, const double *fine, double *along_x, double *along_y);
