// From a function of position to its harmonics.
#pragma once

#include "models/shell/shell.h"

// Collective. Evaluates a function of 1 or 3 components at the interior radii, or on one wall, and
// returns the transform, which then has its coefficients for nacre_transform_get: a scalar's, or a
// vector's parts as RETURN_RADIAL and so on name them. A wall's are in the first row.
//
// *largest gets the size of its largest value, which is INFINITY if any is not finite.
enum { INTERIOR = -1 };
NacreTransform *shell_project(const Shell *s, NacreFunction *function, const void *data,
                              int components, int wall, double *largest);
