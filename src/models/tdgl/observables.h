// What is measured of each path, and tables of it.
#pragma once

#include "models/tdgl/problem.h"
#include "nacre/file.h"

enum { MAGNETIZATION, TIME_AVERAGE, POINT, MEAN_SQUARE, OBSERVABLES };

typedef struct {
  const char *name, *long_name;
} Observable;

extern const Observable tdgl_observables[OBSERVABLES];

// The observables of one path at one theta.
typedef struct {
  double of[OBSERVABLES];
} Record;

// Rank 0 alone has the records, as [path][theta].
typedef struct {
  int64_t paths;
  int thetas;
  Record *records;
} Table;

Table tdgl_table_create(MPI_Comm comm, int64_t paths, int thetas);

// One observable at one theta, for every path: into `column`, or a new array to free().
void tdgl_table_copy(const Table *table, int observable, int theta, double *column);
double *tdgl_table_column(const Table *table, int observable, int theta);

// Collective. An array [path][theta] for each observable. `paths` may be NULL, to count from 0.
void tdgl_table_write(const Table *table, const double *paths, const double *thetas,
                      NacreFile *file);

// Collective. Fills the table from the first paths in the file.
void tdgl_table_read(Table *table, NacreFile *file);
