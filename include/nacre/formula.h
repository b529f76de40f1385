// A formula that a user wrote, such as "sin(pi*x)^2 / r". doc/inputs.md has the language.
#pragma once

#include "nacre/base.h"

typedef struct NacreFormula NacreFormula;

// `variables` are words between spaces. After a mistake the result is NULL, and *error names it
// with its position, as nacre_set_error does. For a key of a case, call nacre_case_formula instead.
NacreFormula *nacre_formula_create(const char *text, const char *variables, char **error);
void nacre_formula_destroy(NacreFormula *formula);

// `values` has one number for each variable, in their order. The result may be infinite or NaN, as
// for 1/0 or sqrt(-1), and the caller must then refuse the case.
double nacre_formula_value(NacreFormula *formula, const double *values);

// Whether any of `variables`, which are words between spaces, appears in the formula.
bool nacre_formula_uses(const NacreFormula *formula, const char *variables);
