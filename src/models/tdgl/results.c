#include "models/tdgl/results.h"

#include <stdlib.h>

void tdgl_plan_results(NacrePlan *plan, const char *prefix, const char *ending) {
  for (int k = 0; k < OBSERVABLES; k++) {
    char *name = nacre_format("%s%s%s", prefix, tdgl_observables[k].name, ending);
    nacre_plan_result(plan, name);
    free(name);
  }
}

void tdgl_set_result(NacreRun *run, const char *prefix, int observable, const char *ending,
                     double value) {
  char *name = nacre_format("%s%s%s", prefix, tdgl_observables[observable].name, ending);
  nacre_values_set(&run->results, name, value);
  free(name);
}

Estimate tdgl_plain_mean(const Table *table, int observable, int theta) {
  double *column = tdgl_table_column(table, observable, theta);
  Estimate mean = tdgl_regress(column, table->paths, NULL, 0, 0);
  free(column);
  return mean;
}

void tdgl_set_plain_means(NacreRun *run, const char *prefix, const Table *table, int theta) {
  for (int k = 0; table->records && k < OBSERVABLES; k++) {
    Estimate mean = tdgl_plain_mean(table, k, theta);
    tdgl_set_result(run, prefix, k, "", mean.value);
    tdgl_set_result(run, prefix, k, STANDARD_ERROR, mean.error);
  }
}
