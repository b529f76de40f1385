// Which cells are in the aquifer.
#pragma once

#include "models/darcy/site.h"

// A flag for each cell, from domain.outline or domain.mask, released with free(). It refuses the
// case unless water can get from every cell of the aquifer to a side that has a head.
bool *darcy_mask_read(NacreCase *c, const Site *site);
