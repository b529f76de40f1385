// BLAS and LAPACK read each matrix as its transpose.
#include "models/shell/linear/dense.h"

#include "nacre/lapack.h"
#include "nacre/text.h"

enum { LAPACK_BLOCK = 64 };

void shell_multiply(int rows, int inner, int columns, const double *a, const double *b,
                    double *out) {
  dgemm_("N", "N", &columns, &rows, &inner, &(double){1}, b, &columns, a, &inner, &(double){0}, out,
         &columns, 1, 1);
}

void shell_add_product(NacreMatrix a, double complex factor, const double complex *in,
                       double complex *out) {
  const bool swaps = cimag(factor) != 0;
  for (int part = 0; part <= 1; part++) {
    const double weight = !swaps ? creal(factor) : part ? -cimag(factor) : cimag(factor);
    dgemv_("T", &a.columns, &a.rows, &weight, a.entry, &a.stride, (const double *)in + part,
           &(int){2}, &(double){1}, (double *)out + (part != swaps), &(int){2}, 1);
  }
}

void shell_add_complex_product(ComplexMatrix a, double complex factor, const double complex *in,
                               double complex *out) {
  zgemv_("T", &a.columns, &a.rows, &factor, a.entry, &a.stride, in, &(int){1}, &(double complex){1},
         out, &(int){1}, 1);
}

void shell_invert(ComplexMatrix a) {
  const int size = LAPACK_BLOCK * a.rows;
  NACRE_SCOPED int *pivots = nacre_alloc(a.rows, sizeof *pivots);
  NACRE_SCOPED double complex *work = nacre_alloc(size, sizeof *work);
  int info;
  zgetrf_(&a.rows, &a.rows, a.entry, &a.stride, pivots, &info);
  for (ptrdiff_t i = 0; i < a.rows && info; i++)
    a.entry[i * (a.stride + 1)] += a.entry[i * (a.stride + 1)] == 0 ? 1e-30 : 0;
  zgetri_(&a.rows, a.entry, &a.stride, pivots, work, &size, &info);
}
