// From the unknowns to a permeability field and back, and the field that a case names.
#pragma once

#include "models/darcy/problem.h"

// The map from the unknowns to ln k on some rows.
typedef struct {
  const Problem *problem;
  Prior *prior;
  const Kriging *kriging;
  double *ln_k; // From darcy_cells_alloc.
  // Of the present field: the unknowns once conditioned, and then the modes' scaled to the
  // variance.
  double *conditioned, *scaled;
} Field;

Field darcy_field_create(const Problem *problem, PriorSettings settings, Rows rows,
                         const Kriging *kriging);
void darcy_field_clear(Field *field);

void darcy_field_set(Field *field, const double *unknowns);

// The factor by which the variance and lengths in `unknowns` scale those at some `places`, relative
// to the stated ones.
void darcy_field_scales(const Field *field, const double *unknowns, int count, const int *places,
                        double *scales);

// The transpose of the map's derivative at the present variance and lengths. The field must have
// all the rows. `gradient` comes with the entries of the parameters other than the mean.
void darcy_field_pull_back(Field *field, const double *by_cell, double *gradient);

// Sets the field that the case names: from a file, from listed coefficients, or drawn. It may
// refuse the case, on this rank alone.
void darcy_field_set_named(Field *field, NacreCase *c, Rows rows);

// Collective. Whether no rank has refused the case.
bool darcy_accepted(NacreRun *run);

// ln k at a well, or 0 if it is not within the rows `own`. `ln_k` starts with those.
double darcy_field_at(const Problem *problem, Rows own, const double *ln_k, const Well *well);
