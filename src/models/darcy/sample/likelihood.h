// How well the unknowns explain the wells, on the fine grid and on the filter's coarse one.
// Unless it says otherwise, a function is collective over one group of ranks.
#pragma once

#include "models/darcy/field.h"
#include "models/darcy/flow/probe.h"
#include "models/darcy/flow/upscale.h"

typedef struct {
  Flow *flow;
  Probe probe;
} Stage;

// It solves for the tests that have measurements.
Stage darcy_stage_create(const Problem *problem, MPI_Comm comm, Grid grid, Method method);
void darcy_stage_clear(Stage *stage);

typedef struct {
  NacreRun *run;
  const Problem *problem;
  MPI_Comm comm;
  Field field; // With the rows that the flow and the upscaling need.
  Kriging kriging;
  Rows own, blocks; // This rank's rows of the two grids.
  Stage fine, coarse;
  Upscaler *upscaler;   // NULL without a filter.
  double coarse_weight; // The fine noise's variance over the filter's.
  double *resistivity, *upscaled;
  double *values, *precisions, *readings; // Of all the wells.
} Likelihood;

// The filter's grid, or {0}. Not collective.
Grid darcy_coarse_grid(const NacreCase *c);

// Collective over the run. Measures synthetic data, into the problem's survey. It may refuse the
// case.
Likelihood *darcy_likelihood_create(NacreRun *run, Problem *problem, MPI_Comm group);
void darcy_likelihood_destroy(Likelihood *likelihood);

// Makes the field of these unknowns the present one.
void darcy_likelihood_set(Likelihood *likelihood, const double *unknowns);

// Solves for the present field on the fine grid, and sets the readings.
void darcy_likelihood_solve(Likelihood *likelihood);

// The penalty, which is minus the logarithm of the present field's likelihood. Without a filter,
// the coarse one is 0. The last has the measured permeabilities alone, and solves for nothing.
double darcy_likelihood_coarse(Likelihood *likelihood);
double darcy_likelihood_fine(Likelihood *likelihood);
double darcy_likelihood_of_permeabilities(Likelihood *likelihood);

// Not collective. The penalty of the readings of the wells from `first` to `end`.
double darcy_penalty(const Likelihood *likelihood, const double *readings, size_t first,
                     size_t end);

// This rank's own rows of the present field.
static inline double *own_field(const Likelihood *l) {
  return l->field.ln_k + (l->own.first - l->field.prior->rows.first) * l->problem->grid.nx;
}
