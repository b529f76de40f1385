// What both tasks write.
#pragma once

#include "models/darcy/problem.h"
#include "nacre/model.h"

// The grid's axes, and the rows that this rank writes, which may be none.
typedef struct {
  NacreAxis y, x;
  NacreBox box;
} Sheet;

Sheet darcy_sheet_create(Grid grid, Rows rows);
void darcy_sheet_clear(Sheet *sheet);

// Collective.
void darcy_sheet_write(const Sheet *sheet, NacreFile *file, const char *name, const char *long_name,
                       const double *rows);

// Collective. The wells that there are, as NAME_x, NAME_y and NAME_value on an axis NAME.
void darcy_survey_write(const Survey *survey, NacreFile *file);

enum { WELL_COLUMNS = 3 };
char *darcy_well_column_name(const char *name, int column); // Released with free().

static inline double well_column(Well well, int column) {
  return (double[]){well.x, well.y, well.value}[column];
}

// The largest miss of a measured ln k within the given rows of a field.
double darcy_conditioning_error(const Problem *problem, Rows rows, const double *ln_k);

void darcy_view(NacreFile *file, NacreView *view);
