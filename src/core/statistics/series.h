// The samples of a run's diagnostics. Rank 0 alone holds the numbers.
#pragma once

#include "core/evolution/schedule.h"
#include "core/run/plan.h"

typedef struct NacreSeries NacreSeries;

// Its columns are time, step, dt and those of the plan, which must outlive it.
NacreSeries *nacre_series_create(MPI_Comm comm, const NacrePlan *plan);
void nacre_series_destroy(NacreSeries *series);

// Adds a sample, or replaces the last one if that is of the same step.
void nacre_series_add(NacreSeries *series, double time, int64_t step, double dt,
                      const NacreValues *values);

// Sets each column's final value, mean and error in rank 0's `results`. Returns the time of the
// first sample averaged, or NAN.
double nacre_series_report(const NacreSeries *series, NacreWindow window, NacreValues *results);

// Collective over the file's ranks, which may be rank 0 alone. `group` is "" or ends with a slash.
void nacre_series_write(const NacreSeries *series, NacreFile *file, const char *group);
// Collective.
void nacre_series_read(NacreSeries *series, NacreFile *file, const char *group);
