#include "models/darcy/sample/guide.h"

#include "models/darcy/dense.h"
#include "models/darcy/free_all.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_GUIDE = 512 };

Guide *darcy_guide_create(const Likelihood *l, Grid grid) {
  const Problem *p = l->problem;
  bool same = grid.nx == p->grid.nx && grid.ny == p->grid.ny;
  Guide *g = nacre_alloc(1, sizeof *g);
  *g = (Guide){l,
               grid,
               darcy_field_create(p, p->prior, (Rows){0, p->grid.ny}, &l->kriging),
               darcy_stage_create(p, MPI_COMM_SELF, grid, DIRECT),
               same ? NULL : darcy_shrinker_create(p->grid, grid),
               .offsets = nacre_alloc(p->survey.pressure.count, sizeof(double)),
               .readings = nacre_alloc(p->survey.all.count, sizeof(double)),
               .coarse = darcy_cells_alloc(grid.nx * grid.ny),
               .by_fine_cell = same ? NULL : darcy_cells_alloc(p->grid.nx * p->grid.ny),
               .resistivity = darcy_cells_alloc(grid.nx * grid.ny)};
  const Flow *flow = g->stage.flow;
  g->source = nacre_alloc(flow->tests * flow->network.size, sizeof(double));
  g->adjoint = nacre_alloc(flow->network.size, sizeof(double));
  return g;
}

void darcy_guide_destroy(Guide *g) {
  if (!g)
    return;
  darcy_field_clear(&g->field);
  darcy_stage_clear(&g->stage);
  darcy_shrinker_destroy(g->shrinker);
  FREE_ALL(g->offsets, g->readings, g->coarse, g->by_fine_cell, g->resistivity, g->source,
           g->adjoint, g);
}

double darcy_guide_bytes(const Problem *p, Grid grid) {
  return darcy_flow_bytes(&p->site, grid, DIRECT, 1) + darcy_prior_bytes(p->prior, p->grid.ny) +
         sizeof(double) *
             (double)(3 * p->grid.nx * p->grid.ny + (3 + p->site.tests) * grid.nx * grid.ny);
}

// A guide that saves little is not worth its error.
static Grid at_least(const Problem *p, double nx, double ny) {
  Grid grid = {(int64_t)ceil(fmin(nx, (double)p->grid.nx)),
               (int64_t)ceil(fmin(ny, (double)p->grid.ny))};
  if (3 * grid.nx * grid.ny > 2 * p->grid.nx * p->grid.ny)
    grid = p->grid;
  return (Grid){nacre_least(grid.nx, WIDEST_GUIDE), nacre_least(grid.ny, WIDEST_GUIDE)};
}

// The error in a head, over the range of the heads, is about (cell / length)² / 25, and the offsets
// take most of that away. Over all the wells together, the rest must stay within their noise.
Grid darcy_guide_first_grid(const Problem *p) {
  if (p->prior.expansion == COSINES)
    return at_least(p, INFINITY, INFINITY);
  double precision = 0, lowest = p->site.lowest_head, highest = p->site.highest_head;
  for (size_t w = 0; w < p->survey.pressure.count; w++) {
    const Well *well = &p->survey.pressure.items[w];
    precision += precision_of(well);
    lowest = well->kind == HEAD ? fmin(lowest, well->value) : lowest;
    highest = well->kind == HEAD ? fmax(highest, well->value) : highest;
  }
  Covariance c = p->prior.covariance;
  double per_length =
      fmax(4 + 2 / pow(c.smoothness, 2), 0.09 * sqrt((highest - lowest) * sqrt(precision)));
  double along_x = hypot(cos(c.angle) / c.length_x, sin(c.angle) / c.length_y) * p->site.size[X];
  double along_y = hypot(sin(c.angle) / c.length_x, cos(c.angle) / c.length_y) * p->site.size[Y];
  return at_least(p, per_length * fmax(along_x, 4), per_length * fmax(along_y, 4));
}

Grid darcy_guide_finer_grid(const Problem *p, Grid grid, double factor) {
  return at_least(p, factor * (double)grid.nx, factor * (double)grid.ny);
}

static void read_wells(Guide *g, const double *unknowns) {
  const Problem *p = g->likelihood->problem;
  size_t pressures = p->survey.pressure.count;
  darcy_field_set(&g->field, unknowns);
  for (size_t w = pressures; w < p->survey.all.count; w++)
    g->readings[w] =
        darcy_field_at(p, g->field.prior->rows, g->field.ln_k, &p->survey.all.items[w]);
  if (!pressures)
    return;
  if (g->shrinker)
    darcy_shrink(g->shrinker, g->field.ln_k, g->coarse);
  darcy_resistivity(g->grid.nx * g->grid.ny, g->shrinker ? g->coarse : g->field.ln_k,
                    g->resistivity);
  darcy_flow_solve(g->stage.flow, darcy_shifts(&p->unknowns, g->field.conditioned), g->resistivity,
                   g->resistivity, 0);
  darcy_probe_read(&g->stage.probe, g->readings);
  add_scaled((int64_t)pressures, 1, g->offsets, g->readings);
}

double darcy_guide_penalty(Guide *g, const double *unknowns) {
  read_wells(g, unknowns);
  return darcy_penalty(g->likelihood, g->readings, 0, g->likelihood->problem->survey.all.count);
}

// A face's conductance T changes with ln k in either of its cells as T² / k, over the factor that
// darcy_network_set has used.
static void add_by_cell(Guide *g, int test) {
  const Flow *f = g->stage.flow;
  const Network n = f->network;
  const double *p = pressure_of(f, test), *q = g->adjoint, *r = f->masked_resistivity;
  double along = -1 / (2 * n.aspect), across = -n.aspect / 2, *restrict out = g->coarse;
#define FACE(t, a, b) ((t)[a] * (t)[a] * (p[a] - p[b]) * (q[a] - q[b]))
  FOR_CELLS(c, &n)
  *out++ += *r++ * (along * (FACE(n.west, c, c - 1) + FACE(n.west, c + 1, c)) +
                    across * (FACE(n.south, c, c - n.stride) + FACE(n.south, c + n.stride, c)));
#undef FACE
}

// A side's head drives the cells beside it, and is read directly from its ghosts.
static void add_by_shift(const Guide *g, const double *source, Shifts *by_shift) {
  const Flow *f = g->stage.flow;
  const Network *n = &f->network;
  for (Side side = 0; side < SIDES; side++) {
    Edge edge = darcy_edge(n, side);
    for (int64_t c = edge.first; c < edge.end; c += edge.step)
      by_shift->heads[side] +=
          conductance(n, c, side) * g->adjoint[c] + source[c + step_to(n, side)];
  }
  by_shift->recharge += cell_area(f) * dot(n->size, f->shares, g->adjoint);
}

static bool is_zero(int64_t count, const double *values) {
  while (count && !values[count - 1])
    count--;
  return !count;
}

// One more solve for each test, with the same factors, gives the derivatives by every cell.
static Shifts pull_back_flow(Guide *g, const double *weights) {
  const Flow *f = g->stage.flow;
  const Unknowns *u = &g->likelihood->problem->unknowns;
  Shifts by_shift = {0};
  memset(g->source, 0, f->tests * f->network.size * sizeof(double));
  memset(g->coarse, 0, g->grid.nx * g->grid.ny * sizeof(double));
  darcy_probe_spread(&g->stage.probe, weights, g->source);
  for (int test = 0; test < f->tests; test++) {
    const double *source = g->source + test * f->network.size;
    if (is_zero(f->network.size, source))
      continue;
    darcy_direct_solve(f->direct, source, g->adjoint);
    add_by_cell(g, test);
    if (u->count > u->modes)
      add_by_shift(g, source, &by_shift);
  }
  Taps taps = g->stage.probe.resistivity;
  for (size_t k = 0; k < taps.count; k++) {
    Tap tap = taps.items[k];
    g->coarse[tap.cell] -= weights[tap.point] * tap.weight * f->resistivity[tap.cell];
  }
  return by_shift;
}

void darcy_guide_pull_back(Guide *g, const double *weights, double *gradient) {
  const Problem *p = g->likelihood->problem;
  Shifts by_shift = pull_back_flow(g, weights);
  for (int side = 0; side < SIDES; side++)
    set_derivative(&p->unknowns, SIDE_HEAD + side, by_shift.heads[side], gradient);
  set_derivative(&p->unknowns, RECHARGE, by_shift.recharge, gradient);
  double *by_cell = g->shrinker ? g->by_fine_cell : g->coarse;
  if (g->shrinker)
    darcy_shrink_transposed(g->shrinker, g->coarse, by_cell);
  for (size_t w = p->survey.pressure.count; w < p->survey.all.count; w++) {
    const Well *well = &p->survey.all.items[w];
    by_cell[cell_of(&p->site, Y, well->y) * p->grid.nx + cell_of(&p->site, X, well->x)] +=
        weights[w];
  }
  darcy_field_pull_back(&g->field, by_cell, gradient);
}

void darcy_guide_gradient(Guide *g, const double *unknowns, double *gradient) {
  const Likelihood *l = g->likelihood;
  read_wells(g, unknowns);
  for (size_t w = 0, count = l->problem->survey.all.count; w < count; w++)
    g->readings[w] = (g->readings[w] - l->values[w]) * l->precisions[w];
  darcy_guide_pull_back(g, g->readings, gradient);
}
