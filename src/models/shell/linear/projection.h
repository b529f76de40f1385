// A source's function of position, as Σ Re c_m(r, θ) exp(imφ), for the linear problem.
#pragma once

#include "models/shell/linear/operator.h"

enum { SAMPLED_ORDERS = 128, SAMPLES_OF_ORDER = 3 * 16 * 6 };

// The c_m of each symmetry at a few points, as [m][symmetric][sample]. Released with free().
// The symmetry is that of the flow that it belongs with.
double complex *shell_sample_source(const Physics *physics, const NacreSource *source);

// Adds weight × the rates of change that it gives to a vector. It has no order above `highest`.
void shell_project_source(const Linear *linear, const NacreSource *source, int highest,
                          double complex weight, double complex *vector);
