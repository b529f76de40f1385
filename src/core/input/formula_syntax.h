// The language of formulas. It is narrower than muParser's, which would take "1,5" as 5, "x = 1" as
// an assignment, and "0 < x < 1" as a comparison of 0 or 1 with 1.
#pragma once

#include "nacre/base.h"

// Exactly one of the pointers is set.
typedef struct {
  const char *name;
  double (*unary)(double);
  double (*binary)(double, double);
  double (*ternary)(double, double, double);
} NacreFunction;

// It ends with a NULL name.
extern const NacreFunction nacre_formula_functions[];

// Checks `text`, and gives it as muParser must see it, or NULL after setting *error. Each variable
// that it uses is appended to *used, followed by a space.
char *nacre_formula_translate(const char *text, const char *variables, char **used, char **error);
