// Dense algebra on matrices stored by rows.
#pragma once

#include "nacre/base.h"

typedef struct {
  int64_t rows, columns, stride;
  double *entry;
  bool transposed; // Then `rows` and `columns` are those of the transpose.
} Matrix;

static inline Matrix matrix_of(int64_t rows, int64_t columns, const double *entry) {
  return (Matrix){rows, columns, columns, (double *)entry};
}

static inline Matrix transpose(Matrix m) {
  return (Matrix){m.columns, m.rows, m.stride, m.entry, !m.transposed};
}

// Separate sums keep the additions from queueing, and fit vectors.
static inline double dot(int64_t count, const double *a, const double *b) {
  enum { SUMS = 8 };
  double sums[SUMS] = {0}, sum = 0;
  int64_t whole = count / SUMS * SUMS;
  for (int64_t done = 0; done < whole; done += SUMS)
    for (int k = 0; k < SUMS; k++)
      sums[k] += a[done + k] * b[done + k];
  for (int64_t k = whole; k < count; k++)
    sum += a[k] * b[k];
  for (int k = 0; k < SUMS; k++)
    sum += sums[k];
  return sum;
}

static inline double total(int64_t count, const double *terms) {
  double sums[4] = {0};
#pragma GCC unroll 4
  for (int64_t k = 0; k < count; k++)
    sums[k % 4] += terms[k];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// sum += factor × term.
static inline void add_scaled(int64_t count, double factor, const double *restrict term,
                              double *restrict sum) {
  for (int64_t k = 0; k < count; k++)
    sum[k] += factor * term[k];
}

// sum = Σ weights[k × stride] × row k of `rows`, which has `count` rows of `length`.
void darcy_combine(int64_t count, const double *weights, int64_t stride, int64_t length,
                   const double *rows, double *sum);

// product = factor × a b + kept × product.
void darcy_multiply(double factor, Matrix a, Matrix b, double kept, double *product);

// Replaces a symmetric matrix by its eigenvectors, one a row, with `values` rising.
void darcy_eigen(int size, double *matrix, double *values);

// Replaces a square matrix by an orthogonal one, whose first k rows span its own first k, up to
// `count`. `lengths` gets the part of each of those rows that is orthogonal to the earlier ones.
void darcy_orthogonalise(int size, int count, double *matrix, double *lengths);

// Replaces a symmetric positive definite matrix by Cholesky's factor, and returns the logarithm of
// its determinant, or NAN if it is not one. The second replaces `vector` by the matrix's inverse
// times it.
double darcy_cholesky(int size, double *matrix);
void darcy_cholesky_solve(int size, const double *factor, double *vector);

// Replaces a symmetric positive definite matrix by its inverse, or returns false.
bool darcy_invert(int size, double *matrix);
