// Task lens: the deflection of light by one string, and the images that it makes.
#pragma once

#include "nacre/model.h"

#include <math.h>

// The usual field is this many lattice steps wide, with a pixel to each.
enum { USUAL_STEPS = 250 };

static const double ARCSECONDS = 180 * 3600 / M_PI; // In a radian.

static const char *const SOURCE_LISTS[] = {"source.points", "source.discs"};

// The default field for a straight string.
double strings_straight_width(const NacreCase *c);

void strings_lens_check(NacreCase *c);
void strings_lens_plan(NacreCase *c, int ranks, NacrePlan *plan);
void strings_lens_check_inputs(MPI_Comm comm, NacreCase *c);
void strings_lens(NacreRun *run);
