// Adding what a case describes, by harmonics, formulas or maps, to a simulation's arrays.
// All are collective. A formula that is not finite on the grid refuses the case.
#pragma once

#include "models/shell/shell.h"

// One row of an array that has `rows` in each panel.
typedef struct {
  double *array;
  int rows, row;
} Rows;

static inline double *shell_row(const Shell *s, Rows rows, const NacrePanel *panel) {
  return shell_rows(s, rows.array, rows.rows, panel) + (ptrdiff_t)rows.row * panel->width;
}

void shell_copy_row(const Shell *s, Rows from, Rows to);

// Sets a scalar to that of the fluid at rest.
void shell_set_conduction(const Shell *s, int field);

// (1 - x²)³ at a radius of the grid, with x from -1 to 1 across the gap. It meets any wall.
double shell_bump(const Shell *s, int i);

// A list of {l, m, amplitude}, times `factor`.
void shell_add_harmonics(const Shell *s, const char *key, double factor, Rows to);

void shell_add_pattern_to(const Shell *s, const Pattern *pattern, Rows to);

// To the interior of a field.
void shell_add_scalar(const Shell *s, const Field *field, const Formula *formula);
void shell_add_vector(const Shell *s, const Field *field, const VectorFormula *formula);

// Whether `count` rows from `first` on are all zeros, so that neither another run nor a
// file has brought anything for them.
bool shell_is_empty(const Shell *s, Rows first, int count);
bool shell_field_is_empty(const Shell *s, const Field *field);
