// The eigenvalues that lie furthest to the right, at whatever frequency.
#pragma once

#include "models/shell/linear/spectrum.h"

// Finds the `count` fastest among those that grow at `lowest_rate` or more, fastest first, and
// returns how many there are. Waves faster than `highest_frequency` may be missed. For m = 0, a
// conjugate pair counts once.
int shell_leading_eigenvalues(Spectrum *spectrum, double lowest_rate, double highest_frequency,
                              int count, double complex *values);
