#include "models/darcy/dense.h"

#include "nacre/lapack.h"

#include "simd/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// BLAS's overheads would dominate at the sizes of one proposal.
void darcy_combine(int64_t count, const double *weights, int64_t stride, int64_t length,
                   const double *rows, double *sum) {
  enum { AT_ONCE = 4, SPAN = AT_ONCE * LANES };
  int64_t done = 0;
  for (; done + SPAN <= length; done += SPAN) {
    Vector parts[AT_ONCE] = {0};
    for (int64_t k = 0; k < count; k++)
      for (int v = 0; v < AT_ONCE; v++)
        parts[v] += weights[k * stride] * ((const Unaligned *)(rows + k * length + done))[v];
    for (int v = 0; v < AT_ONCE; v++)
      ((Unaligned *)(sum + done))[v] = parts[v];
  }
  memset(sum + done, 0, (length - done) * sizeof *sum);
  for (int64_t k = 0; k < count && done < length; k++)
    add_scaled(length - done, weights[k * stride], rows + k * length + done, sum + done);
}

// BLAS reads every matrix as its transpose, and so is asked for bᵀ aᵀ.
void darcy_multiply(double factor, Matrix a, Matrix b, double kept, double *product) {
  int rows = nacre_int(a.rows), columns = nacre_int(b.columns), inner = nacre_int(a.columns);
  int a_stride = nacre_int(a.stride), b_stride = nacre_int(b.stride);
  dgemm_(b.transposed ? "T" : "N", a.transposed ? "T" : "N", &columns, &rows, &inner, &factor,
         b.entry, &b_stride, a.entry, &a_stride, &kept, product, &columns, 1, 1);
}

void darcy_eigen(int size, double *matrix, double *values) {
  int reals = nacre_int(1 + 6 * size + 2 * (int64_t)size * size), integers = 3 + 5 * size, info;
  double *work = nacre_alloc(reals, sizeof *work);
  int *integer_work = nacre_alloc(integers, sizeof *integer_work);
  dsyevd_("V", "L", &size, matrix, &size, values, work, &reals, integer_work, &integers, &info, 1,
          1);
  if (info)
    nacre_abort("LAPACK found no eigenvalues for a symmetric matrix of size %d", size);
  free(work);
  free(integer_work);
}

void darcy_orthogonalise(int size, int count, double *matrix, double *lengths) {
  int room = 64 * size, info;
  double *reflectors = nacre_alloc(size + room, sizeof *reflectors), *work = reflectors + size;
  dgeqrf_(&size, &count, matrix, &size, reflectors, work, &room, &info);
  for (int64_t k = 0; k < count; k++)
    lengths[k] = fabs(matrix[k * size + k]);
  dorgqr_(&size, &size, &count, matrix, &size, reflectors, work, &room, &info);
  free(reflectors);
}

double darcy_cholesky(int size, double *matrix) {
  int info;
  dpotrf_("L", &size, matrix, &size, &info, 1);
  double sum = info ? NAN : 0;
  for (int64_t k = 0; k < size; k++)
    sum += 2 * log(matrix[k * size + k]);
  return sum;
}

void darcy_cholesky_solve(int size, const double *factor, double *vector) {
  int info;
  dpotrs_("L", &size, &(int){1}, factor, &size, vector, &size, &info, 1);
}

bool darcy_invert(int size, double *matrix) {
  int info = isnan(darcy_cholesky(size, matrix));
  if (!info)
    dpotri_("L", &size, matrix, &size, &info, 1);
  for (int64_t i = 0; i < size; i++)
    for (int64_t j = 0; j < i; j++)
      matrix[i * size + j] = matrix[j * size + i];
  return !info;
}
