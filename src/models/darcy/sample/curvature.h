// How sharply the pressures constrain each direction of the coefficients: the Gauss-Newton Hessian
// JᵀJ / v of minus the log-likelihood, where J is the Jacobian of the pressures at the wells.
//
// It only shapes proposals, so it is taken on a small grid that each rank solves alone. That makes
// it cheap, and the same to the last bit on any number of ranks.
#pragma once

#include "models/darcy/sample/likelihood.h"

typedef struct Curvature Curvature;

Curvature *darcy_curvature_create(const Likelihood *likelihood);
void darcy_curvature_destroy(Curvature *curvature);
double darcy_curvature_bytes(const Problem *problem);

void darcy_curvature_at(Curvature *curvature, const double *coefficients, double *hessian);
