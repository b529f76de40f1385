#include "models/darcy/sample/likelihood.h"

#include "models/darcy/field.h"
#include "models/darcy/sample/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Grid darcy_coarse_grid(const NacreCase *c) {
  if (!nacre_case_has(c, "sampler.coarse.nx"))
    return (Grid){0};
  return (Grid){nacre_case_integer(c, "sampler.coarse.nx"),
                nacre_case_integer(c, "sampler.coarse.ny")};
}

static int64_t cell_count(const Likelihood *l) {
  return row_count(l->prior->rows) * l->problem->grid.nx;
}

static Stage create_stage(const Likelihood *l, Flow *flow, const char *section) {
  return (Stage){flow, darcy_probe_create(&flow->network, l->problem->survey.pressure),
                 nacre_case_real(l->run->input, "%s.noise_variance", section)};
}

// A rank upscales the blocks that start in its rows. Returns the fine rows that it then needs.
static Rows create_filter(Likelihood *l, Grid coarse, Rows rows) {
  int64_t height = l->problem->grid.ny / coarse.ny;
  l->blocks = (Rows){(l->own.first + height - 1) / height, (l->own.end + height - 1) / height};
  l->upscaler = darcy_upscaler_create(l->problem->grid, coarse, l->blocks);
  l->upscaled = nacre_alloc(2 * coarse.nx * coarse.ny, sizeof(double));
  l->coarse = create_stage(l, darcy_flow_create(MPI_COMM_SELF, coarse, DIRECT), "sampler.coarse");
  return (Rows){rows.first, nacre_most(rows.end, l->blocks.end * height)};
}

Likelihood *darcy_likelihood_create(NacreRun *run, Problem *p, MPI_Comm group) {
  Likelihood *l = nacre_alloc(1, sizeof *l);
  *l = (Likelihood){run, p, group, .own = darcy_own_rows(p->grid, group)};
  l->fine = create_stage(l, darcy_flow_create(group, p->grid, p->method), "observations");
  Grid coarse = darcy_coarse_grid(run->input);
  Rows rows = with_neighbours(l->own, p->grid);
  l->prior = darcy_prior_create(p->prior, coarse.nx ? create_filter(l, coarse, rows) : rows);
  l->ln_k = darcy_cells_alloc(cell_count(l));
  l->resistivity = darcy_cells_alloc(cell_count(l));
  l->readings = nacre_alloc(p->survey.pressure.count, sizeof(double));
  l->work = nacre_alloc(p->prior.modes, sizeof(double));
  if (p->synthetic)
    darcy_reference_measure(run, p);
  l->kriging = darcy_problem_condition(run->input, p, l->prior);
  return l;
}

void darcy_likelihood_destroy(Likelihood *l) {
  darcy_prior_destroy(l->prior);
  darcy_kriging_clear(&l->kriging);
  darcy_flow_destroy(l->fine.flow);
  darcy_flow_destroy(l->coarse.flow);
  darcy_upscaler_destroy(l->upscaler);
  void *arrays[] = {l->fine.probe.taps,
                    l->coarse.probe.taps,
                    l->ln_k,
                    l->resistivity,
                    l->upscaled,
                    l->readings,
                    l->work,

                    l};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    free(arrays[a]);
}

void darcy_likelihood_set(Likelihood *l, const double *coefficients) {
  darcy_field_of(l->prior, &l->kriging, coefficients, l->work, l->ln_k);
  darcy_resistivity(cell_count(l), l->ln_k, l->resistivity);
}

static double penalty(const Likelihood *l, const Stage *stage) {
  return darcy_squared_misfit(l->problem->survey.pressure, l->readings) /
         (2 * stage->noise_variance);
}

// Every rank of the group solves the whole coarse problem.
double darcy_likelihood_coarse(Likelihood *l) {
  if (!l->upscaler || !l->problem->survey.pressure.count)
    return 0;
  Grid fine = l->problem->grid, coarse = l->coarse.flow->network.grid;
  int64_t cells = coarse.nx * coarse.ny, first = l->blocks.first * coarse.nx;
  int64_t first_row = l->blocks.first * (fine.ny / coarse.ny) - l->prior->rows.first;
  double *along_x = l->upscaled, *along_y = l->upscaled + cells;
  memset(l->upscaled, 0, 2 * cells * sizeof(double));
  darcy_upscale(l->upscaler, l->resistivity + first_row * fine.nx, along_x + first,
                along_y + first);
  if (l->comm != MPI_COMM_SELF)
    MPI_Allreduce(MPI_IN_PLACE, l->upscaled, nacre_int(2 * cells), MPI_DOUBLE, MPI_SUM, l->comm);
  darcy_flow_solve(l->coarse.flow, along_x, along_y, 0);
  darcy_probe_read(&l->coarse.probe, MPI_COMM_SELF, l->coarse.flow->pressure, l->readings);
  return penalty(l, &l->coarse);
}

double darcy_likelihood_fine(Likelihood *l) {
  if (!l->problem->survey.pressure.count)
    return 0;
  const char *failure =
      darcy_flow_solve(l->fine.flow, l->resistivity, l->resistivity, l->prior->rows.first);
  if (failure)
    nacre_run_fail(l->run, FLOW_FAILED, failure);
  darcy_probe_read(&l->fine.probe, l->comm, l->fine.flow->pressure, l->readings);
  return penalty(l, &l->fine);
}
