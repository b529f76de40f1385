// Adding what a case describes, by harmonics, formulas or maps, to a simulation's arrays.
// All are collective. A formula that is not finite on the grid refuses the case.
#pragma once

#include "models/shell/shell.h"

// One row of an array that has `rows` in each panel.
typedef struct {
  double *array;
  int rows, row;
} Rows;

// A list of {l, m, amplitude}, times `factor`.
void shell_add_harmonics(const Shell *s, const char *key, double factor, Rows to);

void shell_add_pattern_to(const Shell *s, const Pattern *pattern, Rows to);

// To the interior of a field.
void shell_add_scalar(const Shell *s, const Field *field, const Formula *formula);
void shell_add_vector(const Shell *s, const Field *field, const VectorFormula *formula);
