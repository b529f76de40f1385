// The routines of BLAS and LAPACK that Nacre calls. PETSc's header has only those for its own
// scalars. Each reads a matrix by columns. The last arguments are the lengths of the strings, which
// Fortran expects.
#pragma once

#include "nacre/complex.h"

#include <stddef.h>

void dgemm_(const char *, const char *, const int *m, const int *n, const int *k, const double *,
            const double *a, const int *lda, const double *b, const int *ldb, const double *,
            double *c, const int *ldc, size_t, size_t);
void dgemv_(const char *, const int *m, const int *n, const double *, const double *a,
            const int *lda, const double *x, const int *incx, const double *, double *y,
            const int *incy, size_t);
void zgemv_(const char *, const int *m, const int *n, const double complex *,
            const double complex *a, const int *lda, const double complex *x, const int *incx,
            const double complex *, double complex *y, const int *incy, size_t);

void dgesv_(const int *n, const int *count, double *a, const int *lda, int *pivots, double *b,
            const int *ldb, int *info);
void dgels_(const char *, const int *m, const int *n, const int *count, double *a, const int *lda,
            double *b, const int *ldb, double *work, const int *size, int *info, size_t);
void zgetrf_(const int *m, const int *n, double complex *a, const int *lda, int *pivots, int *info);
void zgetri_(const int *n, double complex *a, const int *lda, const int *pivots,
             double complex *work, const int *size, int *info);

void dpotrf_(const char *, const int *n, double *a, const int *lda, int *info, size_t);
void dpotrs_(const char *, const int *n, const int *count, const double *a, const int *lda,
             double *b, const int *ldb, int *info, size_t);
void dpotri_(const char *, const int *n, double *a, const int *lda, int *info, size_t);

void dgeqrf_(const int *m, const int *n, double *a, const int *lda, double *tau, double *work,
             const int *size, int *info);
void dorgqr_(const int *m, const int *n, const int *k, double *a, const int *lda, const double *tau,
             double *work, const int *size, int *info);
void dsyevd_(const char *, const char *, const int *n, double *a, const int *lda, double *values,
             double *work, const int *size, int *integer_work, const int *integers, int *info,
             size_t, size_t);
