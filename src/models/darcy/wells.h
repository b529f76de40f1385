// Measurements at points: from the user's CSV file, or listed in the case for synthetic data.
#pragma once

#include "nacre/case.h"

typedef struct {
  double x, y;
  double value;  // NAN until a synthetic one has been measured.
  size_t origin; // Its line in the file, or its place in the case's list.
} Well;

typedef struct {
  size_t count;
  Well *items;
} Wells;

typedef struct {
  Wells pressure, permeability; // The latter's values are ln k.
} Survey;

// Refuses the case if the file is bad. Clear the result in either case.
Survey darcy_survey_read(NacreCase *c);
// Sets *error, which names the file and line, if the file is bad.
Survey darcy_survey_read_file(const char *path, char **error);
void darcy_survey_clear(Survey *survey);

// The sum over the wells of (reading - value)².
double darcy_squared_misfit(Wells wells, const double *readings);

// Refuses the case on account of one well. `list` is the key that would hold a synthetic one.
void darcy_well_refuse(NacreCase *c, const char *list, const Well *well, const char *format, ...)
    NACRE_PRINTF(4);

#define PRESSURE_WELLS "observations.pressure_wells"
#define PERMEABILITY_WELLS "observations.permeability_wells"
