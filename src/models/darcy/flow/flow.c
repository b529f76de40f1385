#include "models/darcy/flow/flow.h"

#include "models/darcy/flow/shrink.h"
#include "models/darcy/free_all.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Cells outside the aquifer keep this share of their permeability. What leaks through them is below
// round-off, and the solvers need know nothing of masks.
static const double LEAK = 1e-18;

static void set_shares(Flow *f) {
  const Network *n = &f->network;
  Grid fine = f->site->grid;
  NACRE_SCOPED double *coarse = NULL;
  if (f->site->active && n->grid.nx * n->grid.ny < fine.nx * fine.ny) {
    NACRE_SCOPED double *active = nacre_alloc(fine.nx * fine.ny, sizeof *active);
    for (int64_t c = 0; c < fine.nx * fine.ny; c++)
      active[c] = f->site->active[c];
    Shrinker *shrinker = darcy_shrinker_create(fine, n->grid);
    coarse = nacre_alloc(n->grid.nx * n->grid.ny, sizeof *coarse);
    darcy_shrink(shrinker, active, coarse);
    darcy_shrinker_destroy(shrinker);
  }
  for (int64_t j = f->held.first; j < f->held.end; j++)
    for (int64_t i = 0; i < n->grid.nx; i++)
      f->shares[cell_index(n, i, j)] =
          coarse ? coarse[j * n->grid.nx + i] : is_active(f->site, i, j);
}

static void set_given(Flow *f, int64_t i, int64_t j) {
  const Network *n = &f->network;
  const Site *s = f->site;
  int64_t c = cell_index(n, i, j);
  double u = cell_centre(i, n->grid.nx), v = cell_centre(j, n->grid.ny);
  f->given[c] =
      f->shares[c] * cell_area(f) *
      nacre_formula_value(s->recharge, (double[]){from_unit(s, X, u), from_unit(s, Y, v)});
  for (Side side = 0; side < SIDES; side++)
    if (is_beside(n, i, j, side)) {
      double face =
          side <= RIGHT ? s->size[Y] / (double)n->grid.ny : s->size[X] / (double)n->grid.nx;
      f->given[c + step_to(n, side)] = darcy_side_value(s, side, side <= RIGHT ? v : u) *
                                       (n->open[side] ? 1 : face * f->shares[c]);
    }
}

Flow *darcy_flow_create(MPI_Comm comm, const Site *site, Grid grid, Method method) {
  Flow *f = nacre_alloc(1, sizeof *f);
  const Network *n = &f->network;
  Rows own = darcy_own_rows(grid, comm);
  *f = (Flow){site, comm, darcy_network_create(grid, own, aspect_of(site, grid), site->open),
              with_neighbours(own, grid), site->tests};
  f->shares = nacre_alloc(n->size, sizeof(double));
  f->given = nacre_alloc(n->size, sizeof(double));
  f->source = nacre_alloc(n->size, sizeof(double));
  f->pressure = nacre_alloc(nacre_int(site->tests * n->size), sizeof(double));
  f->masking = site->active ? darcy_cells_alloc(row_count(f->held) * grid.nx) : NULL;
  set_shares(f);
  for (int64_t j = own.first; j < own.end; j++)
    for (int64_t i = 0; i < grid.nx; i++)
      set_given(f, i, j);
  for (int k = 0; k < site->pump_count; k++)
    darcy_flow_tap(f, site->pumps[k].x, site->pumps[k].y, k, &f->pumps);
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
  FREE_ALL(f->shares, f->given, f->pressure, f->source, f->pumps.items, f->masking, f);
}

static const double *mask(Flow *f) {
  int64_t nx = f->network.grid.nx;
  for (int64_t j = f->held.first, c = 0; j < f->held.end; j++, c += nx) {
    const double *shares = f->shares + cell_index(&f->network, 0, j);
    for (int64_t i = 0; i < nx; i++)
      f->masking[c + i] = f->resistivity[c + i] / (shares[i] + LEAK);
  }
  return f->masking;
}

static void set_source(Flow *f, int test) {
  const Network *n = &f->network;
  double rain = f->shifts.recharge * cell_area(f), *pressure = pressure_of(f, test);
  for (int64_t c = 0; c < n->size; c++)
    f->source[c] = f->given[c] + rain * f->shares[c];
  for (Side side = 0; side < SIDES; side++) {
    Edge edge = darcy_edge(n, side);
    for (int64_t c = edge.first, ghost = c + step_to(n, side); c < edge.end;
         c += edge.step, ghost += edge.step) {
      if (n->open[side])
        pressure[ghost] = f->given[ghost] + f->shifts.heads[side];
      f->source[c] += n->open[side] ? conductance(n, c, side) * pressure[ghost] : f->given[ghost];
    }
  }
  for (const Tap *tap = f->pumps.items; tap < f->pumps.items + f->pumps.count; tap++)
    if (runs_in(&f->site->pumps[tap->point], test))
      f->source[tap->cell] -= tap->weight * f->site->pumps[tap->point].rate;
}

bool darcy_flow_prepare(Flow *f, Shifts shifts, const double *along_x, const double *along_y,
                        int64_t first) {
  int64_t skipped = (f->held.first - first) * f->network.grid.nx;
  f->shifts = shifts;
  f->resistivity = along_x + skipped;
  f->masked_resistivity = f->masking ? mask(f) : f->resistivity;
  darcy_network_set(&f->network, f->masked_resistivity, f->masking ? f->masking : along_y + skipped,
                    f->held.first);
  return f->direct ? darcy_direct_factor(f->direct, f->watched)
                   : darcy_multigrid_prepare(f->multigrid, f->watched);
}

const char *darcy_flow_solve_test(Flow *f, int test) {
  set_source(f, test);
  if (!f->direct)
    return darcy_multigrid_solve(f->multigrid, f->source, pressure_of(f, test), &f->iterations);
  darcy_direct_solve(f->direct, f->source, pressure_of(f, test));
  return NULL;
}

void darcy_flow_own_heads(const Flow *f, int test, double *heads) {
  const double *pressure = pressure_of(f, test);
  FOR_CELLS(c, &f->network)
  *heads++ = pressure[c];
}

void darcy_flow_set_heads(Flow *f, int test, const double *heads) {
  const int64_t nx = f->network.grid.nx;
  set_source(f, test); // For the heads on the open sides.
  for (int64_t j = f->held.first; j < f->held.end; j++, heads += nx)
    memcpy(pressure_of(f, test) + cell_index(&f->network, 0, j), heads, nx * sizeof *heads);
}

const char *darcy_flow_solve(Flow *f, Shifts shifts, const double *along_x, const double *along_y,
                             int64_t first) {
  const char *failure = darcy_flow_prepare(f, shifts, along_x, along_y, first) ? NULL : "stopped";
  for (int test = f->tests - 1; test >= 0 && !failure; test--)
    failure = darcy_flow_solve_test(f, test);
  return failure;
}

double darcy_flow_bytes(const Site *site, Grid grid, Method method, int ranks) {
  double cells = ((double)grid.nx + 2) * (ceil((double)grid.ny / ranks) + 2);
  return (5.0 + site->tests + !!site->active) * sizeof(double) * cells +
         (method == DIRECT ? darcy_direct_bytes(grid) : multigrid_bytes_per_cell(ranks) * cells);
}

// The two cells around a position, and their weights.
typedef struct {
  int64_t first;
  double weights[2];
} Bracket;

// Beside an open side, the ghost stands on the side itself. Beside a closed one, the pressure has
// no slope, and so is that of the last cell to second order.
static Bracket bracket(double position, int64_t cells, const bool open[2]) {
  double at = position * (double)cells - 0.5, last = (double)cells - 1;
  double beyond = at - fmin(fmax(at, 0), last);
  at += open[beyond > 0] ? beyond : -beyond;
  at = fmin(fmax(fabs(at - round(at)) < 1e-9 ? round(at) : at, -1), last + 1);
  return (Bracket){(int64_t)floor(at), {1 - (at - floor(at)), at - floor(at)}};
}

static int64_t within(int64_t cell, int64_t cells) {
  return nacre_least(nacre_most(cell, 0), cells - 1);
}

void darcy_flow_tap(const Flow *f, double x, double y, int point, Taps *taps) {
  const Network *n = &f->network;
  Bracket along = bracket(to_unit(f->site, X, x), n->grid.nx, n->open + LEFT);
  Bracket across = bracket(to_unit(f->site, Y, y), n->grid.ny, n->open + BOTTOM);
  size_t first = taps->count;
  double total = 0;
  for (int corner = 0; corner < 4; corner++) {
    int64_t i = along.first + corner % 2, j = across.first + corner / 2;
    int64_t column = within(i, n->grid.nx), row = within(j, n->grid.ny);
    double weight = along.weights[corner % 2] * across.weights[corner / 2];
    if (!weight || !has_row(f->held, row) || !f->shares[cell_index(n, column, row)])
      continue;
    total += weight;
    // The corner of two open sides has the mean of their heads.
    bool split = i != column && j != row;
    for (int part = 0; part <= split && has_row(n->rows, row); part++)
      NACRE_APPEND(taps->items, taps->count) =
          (Tap){point, (int)cell_index(n, split && part ? column : i, split && !part ? row : j),
                split ? weight / 2 : weight};
  }
  for (size_t k = first; k < taps->count && f->site->active; k++)
    taps->items[k].weight /= total;
}

double darcy_face_inflow(const Flow *f, int test, int64_t i, int64_t j, Side side) {
  const Network *n = &f->network;
  int64_t c = cell_index(n, i, j), other = c + step_to(n, side);
  bool outer = is_beside(n, i, j, side);
  if (!f->shares[c] || (!outer && !f->shares[other]))
    return 0;
  if (outer && !n->open[side])
    return f->given[other];
  return conductance(n, c, side) * (pressure_of(f, test)[other] - pressure_of(f, test)[c]);
}
