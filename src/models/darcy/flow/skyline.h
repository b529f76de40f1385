// Cholesky's factorisation of a sparse symmetric matrix within its envelope, by tiles that fit the
// vector registers.
#pragma once

#include "nacre/model.h"

enum { SKYLINE_ENTRIES = 5 }; // In each row, on or before the diagonal.

typedef struct Skyline Skyline;

// columns[row] places that row's entries. Of two in the same place, the later counts.
Skyline *darcy_skyline_create(int64_t size, const int64_t (*columns)[SKYLINE_ENTRIES]);
void darcy_skyline_destroy(Skyline *skyline);

// A matrix that is not positive definite gives solutions that are not finite. Returns false if
// `watched`, which may be NULL, is told to stop meanwhile.
bool darcy_skyline_factor(Skyline *skyline, const double (*entries)[SKYLINE_ENTRIES],
                          NacreRun *watched);

// The buffer whose right-hand side `solve` replaces by the solution.
double *darcy_skyline_vector(Skyline *skyline);
void darcy_skyline_solve(Skyline *skyline);
