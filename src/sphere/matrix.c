#include "sphere/matrix.h"

#include "nacre/base.h"
#include "nacre/lapack.h"
#include "sphere/product.h"

#include <stdlib.h>

NacreMatrix nacre_matrix_create(int rows, int columns) {
  return (NacreMatrix){rows, columns, columns, nacre_alloc((size_t)rows * columns, sizeof(double))};
}

// LAPACK reads both matrices as their transposes, and so solves Aᵀ Xᵀ = Bᵀ.
void nacre_matrix_divide(NacreMatrix b, NacreMatrix a) {
  int info, *pivots = nacre_alloc(a.rows, sizeof *pivots);
  dgesv_(&a.rows, &b.rows, a.entry, &a.stride, pivots, b.entry, &b.stride, &info);
  if (info)
    nacre_abort("a radial operator of size %d is singular", a.rows);
  free(pivots);
}

void nacre_matrix_apply_ahead(NacreMatrix m, int width, const double *in, double *out,
                              NacreLookahead *ahead) {
  nacre_product_double(
      &(Product){m.rows, width, m.columns, m.entry, m.stride, 1, in, width, out, width, ahead});
}

void nacre_matrix_apply(NacreMatrix matrix, int width, const double *in, double *out) {
  nacre_matrix_apply_ahead(matrix, width, in, out, NULL);
}

void nacre_matrix_apply_to_ends(NacreMatrix m, int width, const double *in, double *out) {
  const ptrdiff_t last = m.rows - 1;
  nacre_product_double(
      &(Product){2, width, m.columns, m.entry, last * m.stride, 1, in, width, out, last * width});
}
