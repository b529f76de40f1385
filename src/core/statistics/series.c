#include "core/statistics/series.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { TIME, STEP, DT, OWN_COLUMNS };

static const NacreColumn own_columns[] = {{"time", "time", "model time"},
                                          {"step", "steps taken", "1"},
                                          {"dt", "size of the latest step", "model time"}};

struct NacreSeries {
  const NacrePlan *plan;
  bool holder;
  size_t length, width;
  int64_t last_step;
  double **columns;
};

static const NacreColumn *column(const NacreSeries *series, size_t k) {
  return k < OWN_COLUMNS ? &own_columns[k] : &series->plan->columns[k - OWN_COLUMNS];
}

NacreSeries *nacre_series_create(MPI_Comm comm, const NacrePlan *plan) {
  NacreSeries *series = nacre_alloc(1, sizeof *series);
  *series = (NacreSeries){plan, !nacre_rank(comm), .width = OWN_COLUMNS + plan->column_count};
  series->columns = nacre_alloc(series->width, sizeof *series->columns);
  return series;
}

void nacre_series_destroy(NacreSeries *series) {
  for (size_t k = 0; k < series->width; k++)
    free(series->columns[k]);
  free(series->columns);
  free(series);
}

static void lengthen(NacreSeries *series) {
  for (size_t k = 0; series->holder && k < series->width; k++) {
    series->columns[k] = nacre_grow(series->columns[k], series->length, sizeof(double));
    series->columns[k][series->length] = NAN;
  }
  series->length++;
}

void nacre_series_add(NacreSeries *series, double time, int64_t step, double dt,
                      const NacreValues *values) {
  if (!series->length || step != series->last_step)
    lengthen(series);
  series->last_step = step;
  const double own[] = {[TIME] = time, [STEP] = (double)step, [DT] = dt};
  for (size_t k = 0; series->holder && k < series->width; k++)
    series->columns[k][series->length - 1] =
        k < OWN_COLUMNS ? own[k] : nacre_values_get(values, column(series, k)->name);
}

void nacre_series_report(const NacreSeries *series, NacreValues *results) {
  for (size_t k = OWN_COLUMNS; series->holder && k < series->width; k++)
    nacre_values_set(results, column(series, k)->name, series->columns[k][series->length - 1]);
}

void nacre_series_write(const NacreSeries *series, NacreFile *file, const char *group) {
  const NacreColumn *time = column(series, TIME);
  NacreAxis axis = {time->name, (int64_t)series->length, series->columns[TIME], time->long_name,
                    time->units};
  for (size_t k = TIME + 1; k < series->width; k++) {
    const NacreColumn *about = column(series, k);
    NACRE_SCOPED char *name = nacre_format("%s%s", group, about->name);
    nacre_file_write_whole(file, &(NacreArray){name, about->long_name, about->units, 1, {axis}},
                           series->columns[k]);
  }
}

void nacre_series_read(NacreSeries *series, NacreFile *file, const char *group) {
  NacreBox all = {0};
  for (size_t k = 0; k < series->width; k++) {
    NACRE_SCOPED char *name = nacre_format("%s%s", group, column(series, k)->name);
    // A column that is newer than the checkpoint stays undefined up to here.
    if (nacre_file_shape(file, name, all.count) != 1 && k >= OWN_COLUMNS)
      continue;
    while ((int64_t)series->length < all.count[0])
      lengthen(series);
    NacreArray array = {name, .dimensions = 1, .box_count = series->holder, &all};
    if (!nacre_file_read(file, &array, series->columns[k]))
      return;
    if (k == STEP && series->length) {
      double last;
      array.box_count = 1;
      array.boxes = &(NacreBox){{all.count[0] - 1}, {1}};
      if (nacre_file_read(file, &array, &last))
        series->last_step = (int64_t)last;
    }
  }
}
