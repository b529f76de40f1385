// Solves (A - shift M) x = b for a whole linear problem, by eliminating one degree after another.
//
// PETSc's own LU would hold complex numbers as real 2 × 2 blocks, and the matrix beside its
// factors. That is ten times the memory, and it cannot be interrupted.
#pragma once

#include "models/shell/linear/journal.h"
#include "models/shell/linear/operator.h"

typedef struct Factors Factors;

// With `keeps_ties`, what lies between the degrees is stored. Otherwise each solve assembles it.
Factors *shell_factors_create(const Linear *linear, bool keeps_ties, Journal *journal);
void shell_factors_destroy(Factors *factors);
double shell_factors_bytes(const Physics *physics, int nr, int degrees, bool keeps_ties);

void shell_factor(Factors *factors, double complex shift);

// Turns b into x. After an interruption it does nothing.
void shell_solve(Factors *factors, double complex *vector);
