// θ at time 0.
#pragma once

#include "models/front/window.h"

// A step, or a strip about x = 0 if `length` is not 0. Its edges are sharp if `width` is 0.
typedef struct {
  double width, length;
} Start;

Start front_start(const NacreCase *c);

// How far from x = 0 the start is more than exp(−depth) from its limits.
double front_start_reach(Start start, double depth);

// An edge that is thinner than a cell is averaged over it, which is right to second order. Or it is
// sharpened, which is right to fourth order, and leaves 0 to 1 by 1/24 until it has diffused.
void front_start_fill(Start start, bool sharpened, const Medium *medium, Window *window);

// Collective. Interpolates the θ of another run's checkpoint, whatever its grid.
void front_start_fill_from(NacreFile *from, const Medium *medium, Window *window);
