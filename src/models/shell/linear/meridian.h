// Harmonics of one order along a meridian, for the linear problem's few transforms.
#pragma once

#include "sphere/harmonics.h"

// The Gauss colatitudes, from north to south. Released with free().
NacreRing *shell_meridian(int count);

// For l = m..lmax at one colatitude: P_lm, and its derivative by θ. `value` needs one entry more.
void shell_legendre(int m, int lmax, NacreRing circle, double *value, double *derivative);
