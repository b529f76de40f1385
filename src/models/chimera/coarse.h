// The ring coarse-grained: its order parameter Z at evenly spaced positions, known to every rank.
#pragma once

#include "models/chimera/ring/ring.h"

#include <complex.h>

typedef struct {
  int count;
  double *x;
  double complex *bins;  // The mean of z over the points nearest to each position.
  double complex *local; // Those, averaged over a Gaussian.
  double *orders, least_order, greatest_order; // Its modulus.
  double *phases;                              // Of the one point at each position.
  double complex mean;                         // Of the whole ring.
  int reach;
  double *weights, *scratch;
} Coarse;

void coarse_create(Coarse *coarse, const Ring *ring, const NacreCase *c);
void coarse_destroy(Coarse *coarse);

// Collective. Sets the bins and the mean.
void coarse_measure(Coarse *coarse, const Ring *ring);

// After that, these set `local` and its modulus, and collectively `phases`.
void coarse_smooth(Coarse *coarse);
void coarse_pick_phases(Coarse *coarse, const Ring *ring);
