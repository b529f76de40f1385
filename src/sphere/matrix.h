// Small dense matrices, stored by rows.
#pragma once

#include "sphere/lookahead.h"

typedef struct {
  int rows, columns, stride;
  double *entry;
} NacreMatrix;

// Zeros, released with free(matrix.entry).
NacreMatrix nacre_matrix_create(int rows, int columns);

static inline double *nacre_matrix_row(NacreMatrix matrix, int row) {
  return matrix.entry + (ptrdiff_t)row * matrix.stride;
}

// All but the first and last column, sharing the matrix's entries.
static inline NacreMatrix nacre_matrix_inner_columns(NacreMatrix matrix) {
  return (NacreMatrix){matrix.rows, matrix.columns - 2, matrix.stride, matrix.entry + 1};
}

// B becomes B A⁻¹, and A is overwritten.
void nacre_matrix_divide(NacreMatrix b, NacreMatrix a);

// out = matrix × in. Their rows are `width` doubles: whole, aligned vectors, as in a panel.
void nacre_matrix_apply(NacreMatrix matrix, int width, const double *in, double *out);

// Sets only the first and last row of that product.
void nacre_matrix_apply_to_ends(NacreMatrix matrix, int width, const double *in, double *out);

// The whole product, while fetching what `ahead` lists.
void nacre_matrix_apply_ahead(NacreMatrix matrix, int width, const double *in, double *out,
                              NacreLookahead *ahead);
