// Products and inverses of dense matrices that are stored by rows, through BLAS and LAPACK.
#pragma once

#include "nacre/complex.h"
#include "sphere/matrix.h"

// out = a × b, for matrices without gaps between their rows.
void shell_multiply(int rows, int inner, int columns, const double *a, const double *b,
                    double *out);

// out += factor × a × in, for a factor that is real or imaginary.
void shell_add_product(NacreMatrix a, double complex factor, const double complex *in,
                       double complex *out);

typedef struct {
  int rows, columns, stride;
  double complex *entry;
} ComplexMatrix;

// out += factor × a × in
void shell_add_complex_product(ComplexMatrix a, double complex factor, const double complex *in,
                               double complex *out);

// In place. A singular matrix is taken as a nearly singular one.
void shell_invert(ComplexMatrix a);
