#include "models/darcy/flow/flow.h"

#include <math.h>
#include <stdlib.h>

Flow *darcy_flow_create(MPI_Comm comm, Grid grid, Method method) {
  Flow *f = nacre_alloc(1, sizeof *f);
  const Network *n = &f->network;
  f->network = darcy_network_create(grid, darcy_own_rows(grid, comm));
  f->pressure = nacre_alloc(n->size, sizeof(double));
  f->source = nacre_alloc(n->size, sizeof(double));
  for (int64_t c = 0; c < n->size; c += n->stride)
    f->pressure[c] = 1;
  if (method == DIRECT)
    f->direct = darcy_direct_create(n);
  else
    f->multigrid = darcy_multigrid_create(comm, n);
  return f;
}

void darcy_flow_destroy(Flow *f) {
  if (!f)
    return;
  darcy_direct_destroy(f->direct);
  darcy_multigrid_destroy(f->multigrid);
  darcy_network_clear(&f->network);
  free(f->pressure);
  free(f->source);
  free(f);
}

const char *darcy_flow_solve(Flow *f, const double *along_x, const double *along_y, int64_t first) {
  const Network *n = &f->network;
  darcy_network_set(n, along_x, along_y, first);
  for (int64_t j = n->rows.first; j < n->rows.end; j++)
    f->source[cell_index(n, 0, j)] = n->west[cell_index(n, 0, j)];
  if (f->multigrid)
    return darcy_multigrid_solve(f->multigrid, f->source, f->pressure, &f->iterations);
  darcy_direct_factor(f->direct);
  darcy_direct_solve(f->direct, f->source, f->pressure);
  return NULL;
}

double darcy_flow_bytes(Grid grid, Method method, int ranks) {
  double cells = ((double)grid.nx + 2) * (ceil((double)grid.ny / ranks) + 2);
  return 4 * sizeof(double) * cells +
         (method == DIRECT ? darcy_direct_bytes(grid) : multigrid_bytes_per_cell(ranks) * cells);
}
