// Measurements at points: from the user's table, or listed in the case for synthetic data.
#pragma once

#include "models/darcy/site.h"

typedef enum { HEAD, DRAWDOWN, LN_K } Kind;

typedef struct {
  double x, y;
  double value; // NAN until a synthetic one has been measured.
  double error; // Its standard deviation, which is 0 for an exact ln k. NAN if it is not known.
  Kind kind;
  int test;      // The pumping test, or 0. A drawdown is the head in test 0 less that in this.
  size_t origin; // Its line in the file, or its place in the case's list.
} Well;

typedef struct {
  size_t count;
  Well *items;
} Wells;

// Heads and drawdowns come first. The other two lists are the parts of `all`.
typedef struct {
  Wells all, pressure, permeability;
} Survey;

// Refuses the case if a well is bad. Release all.items with free() in either case.
Survey darcy_survey_read(NacreCase *c, const Site *site);

// Adds the points of a list in the case, and refuses any that cannot be read on the site.
void darcy_wells_add_list(NacreCase *c, const Site *site, const char *list, Kind kind,
                          Wells *wells);

// Refuses the case on account of one of the survey's wells.
void darcy_well_refuse(NacreCase *c, const Well *well, const char *format, ...) NACRE_PRINTF(3);

// Whether the well's reading changes with the pump's rate.
static inline bool feels(const Well *well, const Pump *pump) {
  return well->kind == HEAD ? runs_in(pump, well->test)
                            : well->kind == DRAWDOWN && pump->test == well->test;
}

// The weight of its squared miss in the likelihood. The prior itself meets an exact value.
static inline double precision_of(const Well *well) {
  return well->error > 0 ? 1 / (well->error * well->error) : 0;
}

#define PRESSURE_WELLS "observations.pressure_wells"
#define PERMEABILITY_WELLS "observations.permeability_wells"
