// The user's arrays with a value for each cell of the site's grid. Nothing here communicates.
#pragma once

#include "models/darcy/site.h"
#include "nacre/gridded.h"

// Some rows of the array in the file that `key` names, which may be called any of `names`. It has
// NaN where the file has no value. If the file is bad, the case is refused and `values` is NULL.
NacreGridded darcy_raster_read(NacreCase *c, const Site *site, const char *key, const char *names,
                               Rows rows);

// ln k on some rows, from field.file. A bad value in them refuses the case.
void darcy_raster_read_field(NacreCase *c, const Site *site, Rows rows, double *ln_k);

// Refuses whatever reading any rows of field.file would.
void darcy_raster_check_field(NacreCase *c, const Site *site);
