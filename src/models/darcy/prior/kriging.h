// Conditioning on measured permeabilities, by kriging and projection.
//
// With the modes' values at the wells as the rows of A, the data say A θ = d. The kriged field, in
// the prior's own truncated covariance, has the shortest such θ. Adding a standard normal vector
// projected on the null space of A gives exactly the conditional prior.
#pragma once

#include "nacre/base.h"

// {0} conditions on nothing.
typedef struct {
  int count, modes;
  double *directions; // Orthonormal rows that span those of A.
  double *targets;    // What the data say of θ along each, in prior deviations.
} Kriging;

// Adds the datum that `values`, which has `modes` numbers, times θ is `target`. Returns false, and
// adds nothing, if the data so far leave the modes too little freedom to meet it accurately.
bool darcy_kriging_add(Kriging *kriging, const double *values, double target);
void darcy_kriging_clear(Kriging *kriging);

// Projects on the null space.
void darcy_kriging_project(const Kriging *kriging, double *coefficients);

// Projects, and adds the kriged field.
void darcy_kriging_apply(const Kriging *kriging, double *coefficients);
