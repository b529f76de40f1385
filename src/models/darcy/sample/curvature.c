#include "models/darcy/sample/curvature.h"

#include "core/text.h"
#include "models/darcy/dense.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 64 };
static const double NUDGE = 1e-6;

struct Curvature {
  int modes;
  int64_t cells;
  Stage stage;
  double *shapes, *kriged; // ln k is the kriged field plus the projected modes, [mode][cell].
  double *nudged, *resistivity, *readings;
};

static Grid small_grid(Grid grid) {
  return (Grid){least(grid.nx, LONGEST_SIDE), least(grid.ny, LONGEST_SIDE)};
}

static void tabulate(Curvature *c, const Likelihood *l, Grid small) {
  Grid grid = l->problem->grid;
  NACRE_SCOPED double *values = nacre_alloc(c->modes, sizeof *values);
  NACRE_SCOPED double *kriged = nacre_alloc(c->modes, sizeof *kriged);
  darcy_kriging_apply(&l->kriging, kriged);
  for (int64_t cell = 0; cell < c->cells; cell++) {
    darcy_prior_at(l->prior, cell_at(cell_centre(cell % small.nx, small.nx), grid.nx),
                   cell_at(cell_centre(cell / small.nx, small.ny), grid.ny), values);
    c->kriged[cell] = dot(c->modes, values, kriged);
    darcy_kriging_project(&l->kriging, values);
    for (int k = 0; k < c->modes; k++)
      c->shapes[k * c->cells + cell] = values[k];
  }
}

Curvature *darcy_curvature_create(const Likelihood *l) {
  const Problem *p = l->problem;
  Grid small = small_grid(p->grid);
  int64_t cells = small.nx * small.ny;
  Flow *flow = darcy_flow_create(MPI_COMM_SELF, small, DIRECT);
  Curvature *c = nacre_alloc(1, sizeof *c);
  *c = (Curvature){
      p->prior.modes,
      cells,
      {flow, darcy_probe_create(&flow->network, p->survey.pressure), l->fine.noise_variance},
      nacre_alloc(p->prior.modes * cells, sizeof(double)),
      nacre_alloc(cells, sizeof(double)),
      darcy_cells_alloc(cells),
      darcy_cells_alloc(cells),
      nacre_alloc(p->survey.pressure.count, sizeof(double))};
  tabulate(c, l, small);
  return c;
}

void darcy_curvature_destroy(Curvature *c) {
  darcy_flow_destroy(c->stage.flow);
  void *arrays[] = {c->stage.probe.taps, c->shapes,   c->kriged, c->nudged,
                    c->resistivity,      c->readings, c};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    free(arrays[a]);
}

double darcy_curvature_bytes(const Problem *p) {
  Grid small = small_grid(p->grid);
  return darcy_flow_bytes(small, DIRECT, 1) +
         3 * sizeof(double) * (double)((small.nx + 2) * (small.ny + 2) * p->prior.modes);
}

static const double *pressure_for(Curvature *c, const double *ln_k) {
  darcy_resistivity(c->cells, ln_k, c->resistivity);
  darcy_flow_solve(c->stage.flow, c->resistivity, c->resistivity, 0);
  return c->stage.flow->pressure;
}

// J itself is never formed, since there may be far more wells than the small grid has cells.
void darcy_curvature_at(Curvature *c, const double *coefficients, double *hessian) {
  int64_t size = c->stage.flow->network.size;
  NACRE_SCOPED double *ln_k = darcy_cells_alloc(c->cells), *base = nacre_alloc(size, sizeof *base);
  NACRE_SCOPED double *changes = nacre_alloc(c->modes * size, sizeof *changes);
  NACRE_SCOPED double *observed = nacre_alloc(c->modes * size, sizeof *observed);
  darcy_combine(c->modes, coefficients, 1, c->cells, c->shapes, ln_k);
  add_scaled(c->cells, 1, c->kriged, ln_k);
  memcpy(base, pressure_for(c, ln_k), size * sizeof *base);
  for (int k = 0; k < c->modes; k++) {
    double *change = changes + k * size;
    memcpy(c->nudged, ln_k, c->cells * sizeof *ln_k);
    add_scaled(c->cells, NUDGE, c->shapes + k * c->cells, c->nudged);
    memcpy(change, pressure_for(c, c->nudged), size * sizeof *change);
    add_scaled(size, -1, base, change);
    darcy_probe_read(&c->stage.probe, MPI_COMM_SELF, change, c->readings);
    darcy_probe_spread(&c->stage.probe, c->readings, observed + k * size);
  }
  darcy_multiply(1 / (NUDGE * NUDGE * c->stage.noise_variance), matrix_of(c->modes, size, changes),
                 transpose(matrix_of(c->modes, size, observed)), 0, hessian);
}
