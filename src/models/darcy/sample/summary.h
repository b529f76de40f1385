// What the kept draws imply beyond the unknowns themselves: maps, readings and predictions. It
// takes a pass through the draws, with a solve for many of them.
#pragma once

#include "models/darcy/flow/balance.h"
#include "models/darcy/predictions.h"
#include "models/darcy/sample/sampler.h"

typedef struct {
  double *mean, *deviation;
} Spread;

typedef struct {
  Spread ln_k, head; // On this rank's rows.
  Spread readings;
  // What each well would read by all the other wells, its own error included. See left_out.h.
  Spread left_out;
  Draws scalars; // The unknown parameters and then the predictions, for each draw that was solved.
  Energy energy;
  int path_draws;
  Path *paths; // For each of those draws, from all the chains.
} Summary;

// The names of the scalars, between spaces, released with free().
char *darcy_scalar_names(const Problem *problem);

// Collective. `mean` is that of the unknowns. If the run is told to stop, only the newest draws
// count.
Summary darcy_summary_create(Sampler *sampler, const double *mean);
void darcy_summary_clear(Summary *summary);

double darcy_summary_bytes(const Problem *problem, int chains, int64_t rows);
