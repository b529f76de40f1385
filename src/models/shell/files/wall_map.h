// A wall's pattern from a user's map of latitude and longitude. Nothing here communicates.
#pragma once

#include "nacre/case.h"

#include <complex.h>

// The harmonics f_lm of the map that the path `key` names, as [m / symmetry][l] for l = 0..lmax,
// and 0 where l < m. The first is the map's mean. They are released with free(), and are NULL if
// the map cannot be used, which refuses the case. An lmax of 0 checks the file and gives the mean.
double complex *shell_wall_map(NacreCase *c, const char *key, int lmax, int symmetry);
