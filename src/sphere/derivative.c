#include "sphere/derivative.h"

#include "nacre/base.h"
#include "sphere/cell.h"
#include "sphere/layout.h"

#include <stdlib.h>
#include <string.h>

// A middle point is its own mirror: it counts twice in the even part, and not in the odd one.
NacreDerivative nacre_derivative_create(NacreMatrix matrix) {
  const int rows = (matrix.rows + 1) / 2, columns = (matrix.columns + 1) / 2;
  NacreDerivative derivative = {
      matrix.rows, matrix.columns, nacre_matrix_create(rows, columns),
      nacre_matrix_create(rows, matrix.columns / 2),
      .work = nacre_alloc(2 * (size_t)(rows + columns) * NACRE_PANEL_WIDTH, sizeof(double))};
  for (int i = 0; i < rows; i++)
    for (int j = 0, mirror = matrix.columns - 1; j < columns; j++, mirror--) {
      const double *row = nacre_matrix_row(matrix, i);
      nacre_matrix_row(derivative.of_even, i)[j] = (row[j] + row[mirror]) / (j < mirror ? 2 : 4);
      if (j < mirror)
        nacre_matrix_row(derivative.of_odd, i)[j] = (row[j] - row[mirror]) / 2;
    }
  return derivative;
}

NacreDerivative nacre_derivative_create_plain(NacreMatrix matrix) {
  NacreDerivative derivative = {
      matrix.rows, matrix.columns, .plain = nacre_matrix_create(matrix.rows, matrix.columns),
      .work = nacre_alloc((size_t)matrix.columns * NACRE_PANEL_WIDTH, sizeof(double))};
  for (int i = 0; i < matrix.rows; i++)
    memcpy(nacre_matrix_row(derivative.plain, i), nacre_matrix_row(matrix, i),
           matrix.columns * sizeof(double));
  return derivative;
}

void nacre_derivative_destroy(NacreDerivative *derivative) {
  free(derivative->plain.entry);
  free(derivative->of_even.entry);
  free(derivative->of_odd.entry);
  free(derivative->work);
}

void nacre_derivative_apply(const NacreDerivative *derivative, int width, const double *in,
                            double *out, NacreLookahead *ahead) {
  if (derivative->plain.entry) {
    if (in == out)
      in = memcpy(derivative->work, in, sizeof *in * derivative->columns * width);
    nacre_matrix_apply_ahead(derivative->plain, width, in, out, ahead);
    return;
  }
  const ptrdiff_t rows = derivative->of_even.rows, columns = derivative->of_even.columns,
                  n = width / LANES;
  Vector *even = (Vector *)derivative->work, *odd = even + columns * n;
  Vector *from_even = odd + columns * n, *from_odd = from_even + rows * n;
  for (ptrdiff_t j = 0; j < columns; j++) {
    const Vector *low = (const Vector *)in + j * n;
    const Vector *high = (const Vector *)in + (derivative->columns - 1 - j) * n;
    for (int k = 0; k < n; k++) {
      const Vector a = low[k], b = high[k];
      even[j * n + k] = a + b;
      odd[j * n + k] = a - b;
    }
  }
  nacre_matrix_apply_ahead(derivative->of_even, width, (double *)even, (double *)from_even, ahead);
  nacre_matrix_apply_ahead(derivative->of_odd, width, (double *)odd, (double *)from_odd, ahead);
  for (ptrdiff_t i = 0; i < rows; i++) {
    Vector *low = (Vector *)out + i * n, *high = (Vector *)out + (derivative->rows - 1 - i) * n;
    for (int k = 0; k < n; k++) {
      const Vector a = from_odd[i * n + k], b = from_even[i * n + k];
      high[k] = a - b;
      low[k] = a + b;
    }
  }
}
