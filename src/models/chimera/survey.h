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
} Survey;

void survey_create(Survey *survey, const Ring *ring, const NacreCase *c);
void survey_destroy(Survey *survey);

// Collective. Sets the bins and the mean.
void survey_take(Survey *survey, const Ring *ring);

// After that, these set `local` and its modulus, and collectively `phases`.
void survey_smooth(Survey *survey);
void survey_pick_phases(Survey *survey, const Ring *ring);
