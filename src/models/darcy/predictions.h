// What users want to know of a flow: the water through each side, heads, drawdowns and paths.
#pragma once

#include "models/darcy/flow/path.h"
#include "models/darcy/flow/probe.h"
#include "models/darcy/problem.h"

typedef struct {
  const Problem *problem;
  Probe probe;
  Path *paths; // Of the last flow.
} Predictor;

// The names of the predictions, between spaces, released with free().
char *darcy_prediction_names(const Problem *problem);
int darcy_prediction_count(const Problem *problem);

Predictor darcy_predictor_create(const Problem *problem, const Flow *flow);
void darcy_predictor_clear(Predictor *predictor);

// Collective over the flow's ranks. The predictions of its last solve, in the order of their names.
void darcy_predict(Predictor *predictor, double *values);
