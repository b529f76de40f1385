// The wells' readings and their derivatives by the unknowns, from a grid that may be coarser.
//
// They only shape and filter proposals, and each rank finds them alone. That makes them cheap, and
// the same to the last bit on any number of ranks. Nothing here communicates.
#pragma once

#include "models/darcy/flow/shrink.h"
#include "models/darcy/sample/likelihood.h"

typedef struct {
  const Likelihood *likelihood;
  Grid grid;
  Field field; // On the fine grid, with every row.
  Stage stage;
  Shrinker *shrinker; // NULL if the two grids are the same.
  // Added to the readings. Most of a coarse grid's error is the same throughout the posterior, so
  // with its mean here, few cells serve even dense data (Cui, Fox and O'Sullivan).
  double *offsets;
  double *readings;
  double *coarse, *by_fine_cell, *resistivity, *source, *adjoint;
} Guide;

Guide *darcy_guide_create(const Likelihood *likelihood, Grid grid);
void darcy_guide_destroy(Guide *guide);
double darcy_guide_bytes(const Problem *problem, Grid grid);

// The grid to start with, and one that is `factor` times as fine as a given one, if there is any.
Grid darcy_guide_first_grid(const Problem *problem);
Grid darcy_guide_finer_grid(const Problem *problem, Grid grid, double factor);

// Sets the readings, and returns their penalty.
double darcy_guide_penalty(Guide *guide, const double *unknowns);
void darcy_guide_gradient(Guide *guide, const double *unknowns, double *gradient);

// The gradient of the sum of `weights` times the readings, where the last penalty was found.
void darcy_guide_pull_back(Guide *guide, const double *weights, double *gradient);
