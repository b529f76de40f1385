// Synthetic data, and the field that they are measured in. Both are collective over the run, and
// may refuse the case.
#pragma once

#include "models/darcy/problem.h"
#include "nacre/model.h"

// ln k on some rows, released with free(). A drawn one comes from the stated prior even if the
// chains' is multiscale, so that samplers can be compared.
double *darcy_reference_create(NacreRun *run, const Problem *problem, Rows rows);

// Fills in the values of the survey.
void darcy_reference_measure(NacreRun *run, Problem *problem);
