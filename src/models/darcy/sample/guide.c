#include "models/darcy/sample/guide.h"

#include "models/darcy/dense.h"
#include "models/darcy/field.h"
#include "models/darcy/flow/shrink.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

static const double NUDGE = 1e-6;

struct Guide {
  const Likelihood *likelihood;
  Grid fine, grid;
  Prior *prior; // On the fine grid, with every row.
  Stage stage;
  Shrinker *shrinker; // NULL if the two grids are the same.
  double *fine_field, *field, *resistivity, *source, *adjoint, *readings, *work;
};

static Grid grid_of(const NacreCase *c) {
  return (Grid){nacre_case_integer(c, "sampler.guide.nx"),
                nacre_case_integer(c, "sampler.guide.ny")};
}

Guide *darcy_guide_create(const Likelihood *l) {
  const Problem *p = l->problem;
  Grid grid = grid_of(l->run->input);
  Flow *flow = darcy_flow_create(MPI_COMM_SELF, grid, DIRECT);
  bool same = grid.nx == p->grid.nx && grid.ny == p->grid.ny;
  Guide *g = nacre_alloc(1, sizeof *g);
  *g = (Guide){
      l,
      p->grid,
      grid,
      darcy_prior_create(p->prior, (Rows){0, p->grid.ny}),
      {flow, darcy_probe_create(&flow->network, p->survey.pressure), l->fine.noise_variance},
      same ? NULL : darcy_shrinker_create(p->grid, grid),
      .fine_field = darcy_cells_alloc(p->grid.nx * p->grid.ny),
      .resistivity = darcy_cells_alloc(grid.nx * grid.ny),
      .source = nacre_alloc(flow->network.size, sizeof(double)),
      .adjoint = nacre_alloc(flow->network.size, sizeof(double)),
      .readings = nacre_alloc(p->survey.pressure.count, sizeof(double)),
      .work = nacre_alloc(p->prior.modes, sizeof(double))};
  g->field = same ? g->fine_field : darcy_cells_alloc(grid.nx * grid.ny);
  return g;
}

void darcy_guide_destroy(Guide *g) {
  darcy_prior_destroy(g->prior);
  darcy_flow_destroy(g->stage.flow);
  if (g->shrinker)
    free(g->field);
  darcy_shrinker_destroy(g->shrinker);
  void *arrays[] = {g->stage.probe.taps, g->fine_field, g->resistivity, g->source,
                    g->adjoint,          g->readings,   g->work,        g};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    free(arrays[a]);
}

double darcy_guide_bytes(const NacreCase *c, const Problem *p) {
  Grid grid = grid_of(c);
  return darcy_flow_bytes(grid, DIRECT, 1) + darcy_prior_bytes(p->prior, p->grid.ny) +
         sizeof(double) * (double)(2 * p->grid.nx * p->grid.ny + 8 * grid.nx * grid.ny);
}

static void find_resistivity(Guide *g, const double *coefficients, double *resistivity) {
  darcy_field_of(g->prior, &g->likelihood->kriging, coefficients, g->work, g->fine_field);
  if (g->shrinker)
    darcy_shrink(g->shrinker, g->fine_field, g->field);
  darcy_resistivity(g->grid.nx * g->grid.ny, g->field, resistivity);
}

static void read_wells(Guide *g, const double *coefficients) {
  find_resistivity(g, coefficients, g->resistivity);
  darcy_flow_solve(g->stage.flow, g->resistivity, g->resistivity, 0);
  darcy_probe_read(&g->stage.probe, MPI_COMM_SELF, g->stage.flow->pressure, g->readings);
}

// A face's conductance T changes with ln k in either of its cells as T² / k, over the factor that
// darcy_network_set has used.
static void differentiate_cells(Guide *g, double factor) {
  const Network n = g->stage.flow->network;
  const double *p = g->stage.flow->pressure, *q = g->adjoint, *r = g->resistivity;
  double aspect = (double)n.grid.nx / (double)n.grid.ny, *restrict out = g->field;
  double along = -factor / (2 * aspect), across = -factor * aspect / 2;
#define FACE(t, a, b) ((t)[a] * (t)[a] * (p[a] - p[b]) * (q[a] - q[b]))
  FOR_CELLS(c, &n)
  *out++ = *r++ * (along * (FACE(n.west, c, c - 1) + FACE(n.west, c + 1, c)) +
                   across * (FACE(n.south, c, c - n.stride) + FACE(n.south, c + n.stride, c)));
#undef FACE
}

// Jᵀ readings / v at the field last solved for, from one more solve with the same factors.
static void pull_back(Guide *g, const double *readings, double *result) {
  memset(g->source, 0, g->stage.flow->network.size * sizeof(double));
  darcy_probe_spread(&g->stage.probe, readings, g->source);
  darcy_direct_solve(g->stage.flow->direct, g->source, g->adjoint);
  differentiate_cells(g, 1 / g->stage.noise_variance);
  if (g->shrinker)
    darcy_shrink_transposed(g->shrinker, g->field, g->fine_field);
  darcy_prior_project(g->prior, g->fine_field, result);
  darcy_kriging_project(&g->likelihood->kriging, result);
}

double darcy_guide_penalty(Guide *g, const double *coefficients) {
  read_wells(g, coefficients);
  return darcy_squared_misfit(g->likelihood->problem->survey.pressure, g->readings) /
         (2 * g->stage.noise_variance);
}

void darcy_guide_gradient(Guide *g, const double *coefficients, double *gradient) {
  Wells wells = g->likelihood->problem->survey.pressure;
  read_wells(g, coefficients);
  for (size_t w = 0; w < wells.count; w++)
    g->readings[w] -= wells.items[w].value;
  pull_back(g, g->readings, gradient);
}

// The readings' rate of change towards nudged conductances, again with the same factors. Its source
// is the net inflow that the nudge causes at the present pressures.
static void push_forward(Guide *g, const Network *nudged) {
  const Network n = g->stage.flow->network;
  const double *p = g->stage.flow->pressure;
#define GAIN(t, face, from) ((nudged->t[face] - n.t[face]) * (p[from] - p[c]))
  FOR_CELLS(c, &n)
  g->source[c] = (GAIN(west, c, c - 1) + GAIN(west, c + 1, c + 1) + GAIN(south, c, c - n.stride) +
                  GAIN(south, c + n.stride, c + n.stride)) /
                 NUDGE;
#undef GAIN
  darcy_direct_solve(g->stage.flow->direct, g->source, g->adjoint);
  darcy_probe_read(&g->stage.probe, MPI_COMM_SELF, g->adjoint, g->readings);
}

// Each column of J is pulled back at once, so that J is never stored.
void darcy_guide_hessian(Guide *g, const double *coefficients, double *hessian) {
  int64_t modes = g->prior->settings.modes;
  NACRE_SCOPED double *nudged = nacre_alloc(modes, sizeof *nudged);
  NACRE_SCOPED double *resistivity = darcy_cells_alloc(g->grid.nx * g->grid.ny);
  Network network = darcy_network_create(g->grid, (Rows){0, g->grid.ny});
  read_wells(g, coefficients);
  for (int64_t k = 0; k < modes; k++) {
    memcpy(nudged, coefficients, modes * sizeof *nudged);
    nudged[k] += NUDGE;
    find_resistivity(g, nudged, resistivity);
    darcy_network_set(&network, resistivity, resistivity, 0);
    push_forward(g, &network);
    pull_back(g, g->readings, hessian + k * modes);
  }
  darcy_network_clear(&network);
}
