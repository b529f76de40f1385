#include "models/darcy/sample/likelihood.h"

#include "models/darcy/free_all.h"
#include "models/darcy/sample/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Stage darcy_stage_create(const Problem *p, MPI_Comm comm, Grid grid, Method method) {
  Flow *flow = darcy_flow_create(comm, &p->site, grid, method);
  flow->tests = 1;
  for (size_t w = 0; w < p->survey.pressure.count; w++)
    flow->tests = (int)nacre_most(flow->tests, p->survey.pressure.items[w].test + 1);
  return (Stage){flow, darcy_probe_create(flow, p->survey.pressure)};
}

void darcy_stage_clear(Stage *stage) {
  darcy_probe_clear(&stage->probe);
  darcy_flow_destroy(stage->flow);
}

Grid darcy_coarse_grid(const NacreCase *c) {
  return (Grid){(int64_t)nacre_case_number_or(c, "sampler.coarse.nx", 0),
                (int64_t)nacre_case_number_or(c, "sampler.coarse.ny", 0)};
}

static int64_t cell_count(const Likelihood *l) {
  return row_count(l->field.prior->rows) * l->problem->grid.nx;
}

// A rank upscales the blocks that start in its rows. Returns the fine rows that it then needs.
static Rows create_filter(Likelihood *l, Grid coarse, Rows rows) {
  const Problem *p = l->problem;
  int64_t height = p->grid.ny / coarse.ny;
  l->blocks = (Rows){(l->own.first + height - 1) / height, (l->own.end + height - 1) / height};
  l->upscaler = darcy_upscaler_create(p->grid, aspect_of(&p->site, p->grid), coarse, l->blocks);
  l->upscaled = nacre_alloc(2 * coarse.nx * coarse.ny, sizeof(double));
  l->coarse = darcy_stage_create(p, MPI_COMM_SELF, coarse, DIRECT);
  l->coarse_weight = nacre_case_real(l->run->input, "observations.noise_variance") /
                     nacre_case_real(l->run->input, "sampler.coarse.noise_variance");
  return (Rows){rows.first, nacre_most(rows.end, l->blocks.end * height)};
}

Likelihood *darcy_likelihood_create(NacreRun *run, Problem *p, MPI_Comm group) {
  Likelihood *l = nacre_alloc(1, sizeof *l);
  *l = (Likelihood){run, p, group, .own = darcy_own_rows(p->grid, group)};
  if (p->synthetic)
    darcy_reference_measure(run, p);
  l->fine = darcy_stage_create(p, group, p->grid, p->method);
  Grid coarse = darcy_coarse_grid(run->input);
  Rows rows = with_neighbours(l->own, p->grid);
  if (coarse.nx)
    rows = create_filter(l, coarse, rows);
  l->field = darcy_field_create(p, p->prior, rows, &l->kriging);
  l->kriging = darcy_problem_condition(run->input, p, l->field.prior);
  l->resistivity = darcy_cells_alloc(row_count(rows) * p->grid.nx);
  Wells wells = p->survey.all;
  l->values = nacre_alloc(3 * wells.count, sizeof(double));
  l->precisions = l->values + wells.count;
  l->readings = l->precisions + wells.count;
  for (size_t w = 0; w < wells.count; w++) {
    l->values[w] = wells.items[w].value;
    l->precisions[w] = precision_of(&wells.items[w]);
  }
  return l;
}

void darcy_likelihood_destroy(Likelihood *l) {
  darcy_field_clear(&l->field);
  darcy_kriging_clear(&l->kriging);
  darcy_stage_clear(&l->fine);
  darcy_stage_clear(&l->coarse);
  darcy_upscaler_destroy(l->upscaler);
  FREE_ALL(l->resistivity, l->upscaled, l->values, l);
}

void darcy_likelihood_set(Likelihood *l, const double *unknowns) {
  darcy_field_set(&l->field, unknowns);
  darcy_resistivity(cell_count(l), l->field.ln_k, l->resistivity);
}

double darcy_penalty(const Likelihood *l, const double *readings, size_t first, size_t end) {
  double sums[4] = {0}; // Separate, so that the additions do not queue.
#pragma GCC unroll 4
  for (size_t w = 0; w < end - first; w++) {
    double miss = readings[first + w] - l->values[first + w];
    sums[w % 4] += l->precisions[first + w] * miss * miss;
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) / 2;
}

static Shifts present_shifts(const Likelihood *l) {
  return darcy_shifts(&l->problem->unknowns, l->field.conditioned);
}

// Every rank of the group solves the whole coarse problem.
double darcy_likelihood_coarse(Likelihood *l) {
  size_t wells = l->problem->survey.pressure.count;
  if (!l->upscaler || !wells)
    return 0;
  Grid fine = l->problem->grid, coarse = l->coarse.flow->network.grid;
  int64_t cells = coarse.nx * coarse.ny, first = l->blocks.first * coarse.nx;
  int64_t first_row = l->blocks.first * (fine.ny / coarse.ny) - l->field.prior->rows.first;
  double *along_x = l->upscaled, *along_y = l->upscaled + cells;
  memset(l->upscaled, 0, 2 * cells * sizeof(double));
  darcy_upscale(l->upscaler, l->resistivity + first_row * fine.nx, along_x + first,
                along_y + first);
  if (l->comm != MPI_COMM_SELF)
    MPI_Allreduce(MPI_IN_PLACE, l->upscaled, nacre_int(2 * cells), MPI_DOUBLE, MPI_SUM, l->comm);
  darcy_flow_solve(l->coarse.flow, present_shifts(l), along_x, along_y, 0);
  darcy_probe_read(&l->coarse.probe, l->readings);
  return l->coarse_weight * darcy_penalty(l, l->readings, 0, wells);
}

double darcy_likelihood_of_permeabilities(Likelihood *l) {
  const Survey *survey = &l->problem->survey;
  Wells wells = survey->permeability;
  double *readings = l->readings + survey->pressure.count;
  for (size_t w = 0; w < wells.count; w++)
    readings[w] = darcy_field_at(l->problem, l->own, own_field(l), &wells.items[w]);
  if (l->comm != MPI_COMM_SELF)
    MPI_Allreduce(MPI_IN_PLACE, readings, (int)wells.count, MPI_DOUBLE, MPI_SUM, l->comm);
  return darcy_penalty(l, l->readings, survey->pressure.count, survey->all.count);
}

void darcy_likelihood_solve(Likelihood *l) {
  const char *failure = darcy_flow_solve(l->fine.flow, present_shifts(l), l->resistivity,
                                         l->resistivity, l->field.prior->rows.first);
  if (failure)
    nacre_run_fail(l->run, FLOW_FAILED, failure);
  darcy_probe_read(&l->fine.probe, l->readings);
  darcy_likelihood_of_permeabilities(l);
}

double darcy_likelihood_fine(Likelihood *l) {
  if (!l->problem->survey.pressure.count)
    return darcy_likelihood_of_permeabilities(l);
  darcy_likelihood_solve(l);
  return darcy_penalty(l, l->readings, 0, l->problem->survey.all.count);
}
