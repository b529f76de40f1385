// The samples of a run's diagnostics that series.h5 shows. Rank 0 alone holds the numbers.
#pragma once

#include "core/run/plan.h"

#define NACRE_SERIES_GROUP "core_series/"

typedef struct NacreSeries NacreSeries;

// Its columns are time, step, dt and those of the plan, which must outlive it.
NacreSeries *nacre_series_create(MPI_Comm comm, const NacrePlan *plan);
void nacre_series_destroy(NacreSeries *series);

// Adds a sample, or replaces the last one if that is of the same step.
void nacre_series_add(NacreSeries *series, double time, int64_t step, double dt,
                      const NacreValues *values);

// Sets each column's final value in rank 0's `results`.
void nacre_series_report(const NacreSeries *series, NacreValues *results);

// Collective over the file's ranks, which may be rank 0 alone. `group` is "" or ends with a slash.
void nacre_series_write(const NacreSeries *series, NacreFile *file, const char *group);
// Collective.
void nacre_series_read(NacreSeries *series, NacreFile *file, const char *group);
