// What both tasks write. All that takes a file is collective.
#pragma once

#include "models/darcy/flow/balance.h"
#include "models/darcy/flow/path.h"
#include "models/darcy/problem.h"

// The grid's axes, and the rows that this rank writes, which may be none.
typedef struct {
  const Site *site;
  NacreAxis y, x;
  NacreBox box;
} Sheet;

Sheet darcy_sheet_create(const Site *site, Rows rows);
void darcy_sheet_clear(Sheet *sheet);

// The sheet's rows with NaN outside the aquifer, released with free().
double *darcy_sheet_masked(const Sheet *sheet, const double *rows);

// Writes those.
void darcy_sheet_write(const Sheet *sheet, NacreFile *file, const char *name, const char *long_name,
                       const double *rows);

// The lists of points in a file. Each has the columns NAME_x, NAME_y and so on, on an axis NAME.
typedef struct {
  const char *name;
  Wells wells;
} List;

enum { SURVEY_LISTS = 2 };
void darcy_survey_lists(const Survey *survey, List lists[SURVEY_LISTS]);
void darcy_list_write(List list, NacreFile *file, const char *column, const char *long_name,
                      const double *values);

// The measurements.
void darcy_survey_write(const Survey *survey, NacreFile *file);
// Whether those in a file are the survey's.
bool darcy_survey_matches(const Survey *survey, NacreFile *file);

// The pumps, the points of predictions, and `draws` sets of paths, which rank 0 has.
void darcy_site_write(const Problem *problem, const Path *paths, int draws, NacreFile *file);

// The largest miss of an exact ln k within the given rows of a field.
double darcy_conditioning_error(const Problem *problem, Rows rows, const double *ln_k);

// Sets the results discretisation_error and resolved, and warns if the flow is not.
void darcy_report_resolution(NacreRun *run, Energy energy);

void darcy_view(NacreFile *file, NacreView *view);
