// A tail steepens and flattens with the density, so its periodic factor can span hundreds of
// decades. A decay rate κ(x) that follows the density, and has the mean k, leaves the eigenvalues
// as they are and makes that factor smooth, so that a coarse grid holds it.
#pragma once

#include "models/front/flow.h"

typedef struct {
  double decay, derivative; // κ and dκ/dx
  double exponent;          // ∫ (k − κ) dx from 0
} Gauge;

// One for each row of the medium, for the mean rate `decay`. Released with free().
Gauge *front_gauge(const Flow *flow, const Medium *medium, double decay);
