// What a well would read by all the other wells, without sampling again for each.
//
// Reweighting the draws fails where a well says much, as most do. But for readings that are linear
// in the unknowns the answer is known, so the problem is linearised about some draws of the
// posterior.
#pragma once

#include "models/darcy/sample/guide.h"
#include "models/darcy/sample/interrupt.h"

// The cost is a solve for each well. Among more, a well says little, and moments serve.
enum { MOST_LINEARISED = 500 };

// For one draw and its `readings` on the fine grid. Exact permeabilities are not left out.
void darcy_left_out_linearised(Guide *guide, const double *draw, const double *readings,
                               double *means, double *variances, Interrupt *interrupt);

// From the posterior mean and deviation of the well's reading, taken as normal.
void darcy_left_out_by_moments(const Well *well, double mean, double deviation, double *left_mean,
                               double *left_deviation);
