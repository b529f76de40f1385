// Results are named by a prefix, an observable and an ending.
#pragma once

#include "models/tdgl/observables.h"
#include "models/tdgl/regression.h"
#include "nacre/model.h"

#define STANDARD_ERROR "_standard_error"

// For every observable.
void tdgl_plan_results(NacrePlan *plan, const char *prefix, const char *ending);

void tdgl_set_result(NacreRun *run, const char *prefix, int observable, const char *ending,
                     double value);

// The mean over a table's paths, on rank 0. One path has no error.
Estimate tdgl_plain_mean(const Table *table, int observable, int theta);

// Sets those means at one theta, and their standard errors. Ranks other than 0 do nothing.
void tdgl_set_plain_means(NacreRun *run, const char *prefix, const Table *table, int theta);
