// A first derivative on a grid that is symmetric about mid-depth turns even functions into odd
// ones, and odd into even. Taking the two parts separately halves its cost.
#pragma once

#include "sphere/matrix.h"

typedef struct {
  int rows, columns;
  NacreMatrix of_even, of_odd;
  NacreMatrix plain; // In their place, on a grid without that symmetry.
  double *work;
} NacreDerivative;

// From the whole matrix, which must have that symmetry.
NacreDerivative nacre_derivative_create(NacreMatrix matrix);
// From any matrix, at the whole cost.
NacreDerivative nacre_derivative_create_plain(NacreMatrix matrix);
void nacre_derivative_destroy(NacreDerivative *derivative);

// As nacre_matrix_apply_ahead, for a panel. `out` may be `in`.
void nacre_derivative_apply(const NacreDerivative *derivative, int width, const double *in,
                            double *out, NacreLookahead *ahead);
