// On a chequerboard, white cells touch only black ones, so they are eliminated first at no cost in
// fill. Numbering the black cells along diagonals then halves the mean square of the bandwidth
// (Price and Coats's D4 ordering). Together that is a quarter of the work of a banded solver.
#include "models/darcy/flow/direct.h"

#include "models/darcy/flow/skyline.h"
#include "models/darcy/free_all.h"

#include <stdlib.h>

struct Direct {
  Network network;
  Skyline *skyline;
  int64_t count, *black; // The black cells, in order.
  double (*entries)[SKYLINE_ENTRIES];
  double *white;   // 1 on white cells, and 0 on the others and the ghosts.
  double *inverse; // That, over the cell's total conductance.
  double *work, *reduced;
};

static void number_cells(Direct *d, int64_t *number) {
  const Network *n = &d->network;
  Grid grid = n->grid;
  for (int64_t sum = 0; sum < grid.nx + grid.ny - 1; sum++)
    for (int64_t i = nacre_most(0, sum - grid.ny + 1); i <= nacre_least(sum, grid.nx - 1); i++) {
      int64_t c = cell_index(n, i, sum - i);
      if (sum % 2)
        d->white[c] = 1;
      else
        d->black[number[c] = d->count++] = c;
    }
}

Direct *darcy_direct_create(const Network *n) {
  Direct *d = nacre_alloc(1, sizeof *d);
  d->network = *n;
  double **arrays[] = {&d->white, &d->inverse, &d->work, &d->reduced};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    *arrays[a] = nacre_alloc(n->size, sizeof(double));
  d->black = nacre_alloc(n->size / 2, sizeof *d->black);
  int64_t *number = nacre_alloc(n->size, sizeof *number);
  number_cells(d, number);

  // A neighbour beyond the grid sends its entry to the diagonal, whose own then replaces it.
  static const int steps[SKYLINE_ENTRIES][2] = {{-1, 1}, {-2, 0}, {0, -2}, {-1, -1}, {0, 0}};
  int64_t(*columns)[SKYLINE_ENTRIES] = nacre_alloc(d->count, sizeof *columns);
  for (int64_t row = 0; row < d->count; row++)
    for (int e = 0; e < SKYLINE_ENTRIES; e++) {
      int64_t i = d->black[row] % n->stride - 1 + steps[e][0];
      int64_t j = d->black[row] / n->stride - 1 + steps[e][1];
      columns[row][e] = i >= 0 && has_row(n->rows, j) ? number[cell_index(n, i, j)] : row;
    }
  d->skyline = darcy_skyline_create(d->count, columns);
  d->entries = nacre_alloc(d->count, sizeof *d->entries);
  free(columns);
  free(number);
  return d;
}

void darcy_direct_destroy(Direct *d) {
  if (!d)
    return;
  darcy_skyline_destroy(d->skyline);
  FREE_ALL(d->black, d->entries, d->white, d->inverse, d->work, d->reduced, d);
}

double darcy_direct_bytes(Grid grid) {
  double narrow = (double)nacre_least(grid.nx, grid.ny),
         wide = (double)nacre_most(grid.nx, grid.ny);
  return 4 * narrow * (narrow * (wide - narrow / 3) + 44 * wide);
}

bool darcy_direct_factor(Direct *d, NacreRun *watched) {
  const Network n = d->network;
  const double *west = n.west, *south = n.south;
  double *restrict inverse = d->inverse;
  FOR_CELLS(c, &n)
  inverse[c] = d->white[c] / total_conductance(&n, c);
  for (int64_t row = 0, up = n.stride; row < d->count; row++) {
    int64_t c = d->black[row];
    // Each white neighbour's share of the cell's pressure.
    double left = west[c] * inverse[c - 1], right = west[c + 1] * inverse[c + 1];
    double below = south[c] * inverse[c - up], above = south[c + up] * inverse[c + up];
    double *entries = d->entries[row];
    entries[0] = -left * south[c - 1 + up] - above * west[c + up];
    entries[1] = -left * west[c - 1];
    entries[2] = -below * south[c - up];
    entries[3] = -left * south[c - 1] - below * west[c - up];
    entries[4] = west[c] * (1 - left) + west[c + 1] * (1 - right) + south[c] * (1 - below) +
                 south[c + up] * (1 - above);
  }
  return darcy_skyline_factor(d->skyline, d->entries, watched);
}

static inline double inflow(const Network *n, const double *p, int64_t c) {
  return n->west[c] * p[c - 1] + n->west[c + 1] * p[c + 1] + n->south[c] * p[c - n->stride] +
         n->south[c + n->stride] * p[c + n->stride];
}

void darcy_direct_solve(Direct *d, const double *source, double *restrict solution) {
  const Network n = d->network;
  double *restrict work = d->work, *restrict reduced = d->reduced;
  double *vector = darcy_skyline_vector(d->skyline);
  FOR_CELLS(c, &n)
  work[c] = d->inverse[c] * source[c];
  FOR_CELLS(c, &n)
  reduced[c] = source[c] + inflow(&n, work, c);
  for (int64_t row = 0; row < d->count; row++)
    vector[row] = reduced[d->black[row]];
  darcy_skyline_solve(d->skyline);
  for (int64_t row = 0; row < d->count; row++)
    work[d->black[row]] = vector[row];
  FOR_CELLS(c, &n)
  solution[c] = work[c] + d->inverse[c] * inflow(&n, work, c);
}
