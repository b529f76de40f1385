#include "models/tdgl/observables.h"

#include "nacre/team.h"

#include <stdlib.h>

const Observable tdgl_observables[] = {
    [MAGNETIZATION] = {"magnetization", "lattice mean of phi"},
    [TIME_AVERAGE] = {"time_averaged_magnetization", "lattice mean of phi, averaged from time 0"},
    [POINT] = {"point_magnetization", "phi at x = y = 0"},
    [MEAN_SQUARE] = {"mean_square", "lattice mean of phi^2"},
};

Table tdgl_table_create(MPI_Comm comm, int64_t paths, int thetas) {
  return (Table){paths, thetas,
                 nacre_rank(comm) ? NULL : nacre_alloc(paths * thetas, sizeof(Record))};
}

void tdgl_table_copy(const Table *table, int observable, int theta, double *column) {
  for (int64_t path = 0; path < table->paths; path++)
    column[path] = table->records[path * table->thetas + theta].of[observable];
}

double *tdgl_table_column(const Table *table, int observable, int theta) {
  double *column = nacre_alloc(table->paths, sizeof *column);
  tdgl_table_copy(table, observable, theta, column);
  return column;
}

static int64_t records_held(const Table *table) {
  return table->records ? table->paths * table->thetas : 0;
}

void tdgl_table_write(const Table *table, const double *paths, const double *thetas,
                      NacreFile *file) {
  double *values = nacre_alloc(records_held(table), sizeof *values);
  for (int k = 0; k < OBSERVABLES; k++) {
    for (int64_t i = 0; i < records_held(table); i++)
      values[i] = table->records[i].of[k];
    NacreArray array = {tdgl_observables[k].name,
                        tdgl_observables[k].long_name,
                        "1",
                        2,
                        {{"path", table->paths, paths, "number of the path", "1"},
                         {"theta", table->thetas, thetas, "theta", "1"}}};
    nacre_file_write_whole(file, &array, values);
  }
  free(values);
}

void tdgl_table_read(Table *table, NacreFile *file) {
  double *values = nacre_alloc(records_held(table), sizeof *values);
  NacreBox box = {.count = {table->paths, table->thetas}};
  for (int k = 0; k < OBSERVABLES; k++) {
    NacreArray array = {tdgl_observables[k].name, .dimensions = 2, .box_count = !!table->records,
                        &box};
    nacre_file_read(file, &array, values);
    for (int64_t i = 0; i < records_held(table); i++)
      table->records[i].of[k] = values[i];
  }
  free(values);
}
