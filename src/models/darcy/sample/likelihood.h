// How well a field explains the pressures, on the fine grid and on the filter's coarse one.
// Every function is collective over one group of ranks.
#pragma once

#include "models/darcy/flow/probe.h"
#include "models/darcy/flow/upscale.h"
#include "models/darcy/problem.h"
#include "nacre/model.h"

typedef struct {
  Flow *flow;
  Probe probe;
  double noise_variance;
} Stage;

typedef struct {
  NacreRun *run;
  const Problem *problem;
  MPI_Comm comm;
  Prior *prior; // With the rows that the flow and the upscaling need.
  Kriging kriging;
  Rows own, blocks; // This rank's rows of the two grids.
  Stage fine, coarse;
  Upscaler *upscaler; // NULL without a filter.
  double *ln_k, *resistivity, *upscaled, *readings, *work;
} Likelihood;

// The filter's grid, or {0}. Not collective.
Grid darcy_coarse_grid(const NacreCase *c);

// Collective over the run. Measures synthetic data, into the problem's survey. It may refuse the
// case.
Likelihood *darcy_likelihood_create(NacreRun *run, Problem *problem, MPI_Comm group);
void darcy_likelihood_destroy(Likelihood *likelihood);

// Makes the field of these coefficients the present one.
void darcy_likelihood_set(Likelihood *likelihood, const double *coefficients);

// Minus the logarithm of the present field's likelihood. Without a filter, the coarse one is 0.
double darcy_likelihood_coarse(Likelihood *likelihood);
double darcy_likelihood_fine(Likelihood *likelihood);

// This rank's own rows within a field that has the prior's.
static inline double *own_part(const Likelihood *l, double *field) {
  return field + (l->own.first - l->prior->rows.first) * l->problem->grid.nx;
}
