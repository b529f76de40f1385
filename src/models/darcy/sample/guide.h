// The penalty, which is minus the log-likelihood, and its derivatives by the coefficients.
//
// They only shape and filter proposals, so they may come from a coarser grid, which each rank
// solves alone. That makes them cheap, and the same to the last bit on any number of ranks.
#pragma once

#include "models/darcy/sample/likelihood.h"

typedef struct Guide Guide;

Guide *darcy_guide_create(const Likelihood *likelihood);
void darcy_guide_destroy(Guide *guide);
double darcy_guide_bytes(const NacreCase *c, const Problem *problem);

double darcy_guide_penalty(Guide *guide, const double *coefficients);
void darcy_guide_gradient(Guide *guide, const double *coefficients, double *gradient);

// Gauss and Newton's Hessian JᵀJ / v, where J is the Jacobian of the pressures at the wells.
void darcy_guide_hessian(Guide *guide, const double *coefficients, double *hessian);
