#include "models/darcy/flow/network.h"

#include "nacre/base.h"
#include "simd/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Edge darcy_edge(const Network *n, Side side) {
  if (side <= RIGHT) {
    int64_t i = side == LEFT ? 0 : n->grid.nx - 1;
    return (Edge){cell_index(n, i, n->rows.first), cell_index(n, i, n->rows.end), n->stride};
  }
  int64_t j = side == BOTTOM ? 0 : n->grid.ny - 1, first = cell_index(n, 0, j);
  return (Edge){first, has_row(n->rows, j) ? first + n->grid.nx : first, 1};
}

Network darcy_network_create(Grid grid, Rows rows, double aspect, const bool open[SIDES]) {
  int64_t stride = grid.nx + 2, size = stride * (row_count(rows) + 2);
  Network n = {grid, rows, stride, size, aspect};
  memcpy(n.open, open, sizeof n.open);
  n.west = nacre_alloc(size, sizeof(double));
  n.south = nacre_alloc(size, sizeof(double));
  return n;
}

void darcy_network_clear(Network *n) {
  free(n->west);
  free(n->south);
}

// Two half cells in series give the harmonic mean. An open side has only one.
void darcy_network_set(const Network *n, const double *along_x, const double *along_y,
                       int64_t first) {
  int64_t nx = n->grid.nx, ny = n->grid.ny;
  double aspect = n->aspect;
  for (int64_t j = n->rows.first; j < n->rows.end; j++) {
    const double *r = along_x + (j - first) * nx;
    double *restrict west = n->west + cell_index(n, 0, j);
    for (int64_t i = 1; i < nx; i++)
      west[i] = 2 * aspect / (r[i - 1] + r[i]);
    west[0] = n->open[LEFT] ? 2 * aspect / r[0] : 0;
    west[nx] = n->open[RIGHT] ? 2 * aspect / r[nx - 1] : 0;
  }
  for (int64_t j = nacre_most(n->rows.first, 1); j <= nacre_least(n->rows.end, ny - 1); j++) {
    const double *r = along_y + (j - first) * nx;
    double *restrict south = n->south + cell_index(n, 0, j);
    for (int64_t i = 0; i < nx; i++)
      south[i] = 2 / aspect / (r[i - nx] + r[i]);
  }
  for (Side side = BOTTOM; side <= TOP; side++) {
    int64_t j = side == BOTTOM ? 0 : ny - 1;
    for (int64_t i = 0; i < nx && n->open[side] && has_row(n->rows, j); i++)
      n->south[cell_index(n, i, j + (side == TOP))] = 2 / aspect / along_y[(j - first) * nx + i];
  }
}

double *darcy_cells_alloc(int64_t count) {
  return nacre_alloc(count / LANES + 1, sizeof(Vector));
}

// libm's exp would take a third of a proposal's time. This is 2^n exp(x), with |x| < ln 2 / 2.
void darcy_resistivity(int64_t count, const double *ln_k, double *resistivity) {
  typedef uint64_t Bits __attribute__((vector_size(sizeof(Vector))));
  const double rounder = 0x1.8p52, ln2_high = 0x1.62e42fee00000p-1, ln2_low = 0x1.a39ef35793c76p-33;
  const Vector lowest = vector_splat(-700);
  for (int64_t k = 0; k * LANES < count; k++) {
    Vector x = vector_max(lowest, -vector_max(lowest, ((const Vector *)ln_k)[k]));
    Vector shifted = x * M_LOG2E + rounder, n = shifted - rounder, sum = {0};
    x = (x - n * ln2_high) - n * ln2_low;
    double term = 1 / 6227020800.0; // 1 / 13!
#pragma GCC unroll 14
    for (int power = 13; power >= 0; term *= power--)
      sum = sum * x + term;
    ((Vector *)resistivity)[k] = (Vector)((Bits)sum + ((Bits)shifted << 52));
  }
}
