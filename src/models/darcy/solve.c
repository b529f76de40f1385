#include "models/darcy/solve.h"

#include "models/darcy/field.h"
#include "models/darcy/flow/probe.h"
#include "models/darcy/output.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

void darcy_solve_plan(const Problem *p, int ranks, NacrePlan *plan) {
  ranks = p->method == DIRECT ? 1 : darcy_partition(p->grid, ranks).ranks;
  int64_t rows = p->grid.ny / ranks + 3;
  nacre_plan_use_ranks(plan, ranks);
  nacre_plan_memory(plan, darcy_flow_bytes(p->grid, p->method, ranks) +
                              darcy_prior_bytes(p->prior, rows) +
                              3 * sizeof(double) * (double)(rows * p->grid.nx));
  nacre_plan_result(plan, "effective_permeability inflow outflow iterations prior_energy "
                          "pressure_misfit conditioning_error");
}

static double flux_from_west(const Flow *f, int64_t c) {
  return f->network.west[c] * (f->pressure[c - 1] - f->pressure[c]);
}

static double flux_from_south(const Flow *f, int64_t c) {
  return f->network.south[c] * (f->pressure[c - f->network.stride] - f->pressure[c]);
}

// The flux equals the dissipation, whose error is only the square of the pressure's.
static void report_fluxes(NacreRun *run, const Flow *f) {
  const Network *n = &f->network;
  const double *p = f->pressure;
  double sums[3] = {0};
  FOR_CELLS(c, n)
  sums[0] +=
      flux_from_west(f, c) * (p[c - 1] - p[c]) + flux_from_south(f, c) * (p[c - n->stride] - p[c]);
  for (int64_t j = n->rows.first; j < n->rows.end; j++) {
    int64_t past = cell_index(n, n->grid.nx, j);
    sums[0] += flux_from_west(f, past) * p[past - 1];
    sums[1] += flux_from_west(f, cell_index(n, 0, j));
    sums[2] += flux_from_west(f, past);
  }
  MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, run->comm);
  if (!isfinite(sums[0]))
    nacre_run_fail(run, "the pressure is not finite: the permeability varies too much");
  nacre_values_set(&run->results, "effective_permeability", sums[0]);
  nacre_values_set(&run->results, "inflow", sums[1]);
  nacre_values_set(&run->results, "outflow", sums[2]);
  nacre_values_set(&run->results, "iterations", f->iterations);
}

static void report_wells(NacreRun *run, const Problem *p, const Flow *f, const double *ln_k) {
  Wells wells = p->survey.pressure;
  Probe probe = darcy_probe_create(&f->network, wells);
  NACRE_SCOPED double *readings = nacre_alloc(wells.count, sizeof *readings);
  darcy_probe_read(&probe, run->comm, f->pressure, readings);
  free(probe.taps);
  if (wells.count)
    nacre_values_set(&run->results, "pressure_misfit",
                     sqrt(darcy_squared_misfit(wells, readings) / (double)wells.count));
  double error = darcy_conditioning_error(p, f->network.rows, ln_k);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, run->comm);
  if (p->survey.permeability.count)
    nacre_values_set(&run->results, "conditioning_error", error);
}

static double pressure_in(const Flow *f, int64_t c) {
  return f->pressure[c];
}

static double velocity_x(const Flow *f, int64_t c) {
  return (flux_from_west(f, c) + flux_from_west(f, c + 1)) / 2 * (double)f->network.grid.ny;
}

static double velocity_y(const Flow *f, int64_t c) {
  const Network *n = &f->network;
  return (flux_from_south(f, c) + flux_from_south(f, c + n->stride)) / 2 * (double)n->grid.nx;
}

static void write_solution(NacreRun *run, const Problem *p, const Flow *f, const double *ln_k) {
  static const struct {
    const char *name, *long_name;
    double (*value)(const Flow *, int64_t);
  } fields[] = {{"pressure", "Pressure", pressure_in},
                {"velocity_x", "Darcy velocity along x", velocity_x},
                {"velocity_y", "Darcy velocity along y", velocity_y}};
  const Network *n = &f->network;
  Sheet sheet = darcy_sheet_create(p->grid, n->rows);
  NacreFile *file = nacre_run_create_file(run, "solution.h5");
  darcy_sheet_write(&sheet, file, "ln_permeability", "Natural logarithm of the permeability", ln_k);
  NACRE_SCOPED double *values = nacre_alloc(n->size, sizeof *values);
  for (size_t k = 0; k < NACRE_COUNT(fields); k++) {
    double *next = values;
    FOR_CELLS(c, n)
    *next++ = fields[k].value(f, c);
    darcy_sheet_write(&sheet, file, fields[k].name, fields[k].long_name, values);
  }
  darcy_survey_write(&p->survey, file);
  nacre_run_publish_with_view(run, file);
  darcy_sheet_clear(&sheet);
}

static void solve_for(NacreRun *run, const Problem *p, Rows rows, const double *ln_k) {
  int solving = nacre_timers_stage(run->timers, "solver");
  int writing = nacre_timers_stage(run->timers, "output");
  nacre_timers_begin(run->timers, solving);
  NACRE_SCOPED double *resistivity = darcy_cells_alloc(row_count(rows) * p->grid.nx);
  darcy_resistivity(row_count(rows) * p->grid.nx, ln_k, resistivity);
  Flow *flow = darcy_flow_create(run->comm, p->grid, p->method);
  const char *failure = darcy_flow_solve(flow, resistivity, resistivity, rows.first);
  nacre_timers_end(run->timers, solving);
  if (failure)
    nacre_run_fail(run, FLOW_FAILED, failure);
  else {
    const double *own = ln_k + (flow->network.rows.first - rows.first) * p->grid.nx;
    report_fluxes(run, flow);
    report_wells(run, p, flow, own);
    nacre_timers_begin(run->timers, writing);
    write_solution(run, p, flow, own);
    nacre_timers_end(run->timers, writing);
  }
  darcy_flow_destroy(flow);
}

void darcy_solve(NacreRun *run) {
  Problem p = darcy_problem_read(run->input);
  Rows rows = with_neighbours(darcy_own_rows(p.grid, run->comm), p.grid);
  Prior *prior = NULL;
  Kriging kriging = {0};
  if (p.has_prior) {
    prior = darcy_prior_create(p.prior, rows);
    kriging = darcy_problem_condition(run->input, &p, prior);
    nacre_values_set(&run->results, "prior_energy", prior->basis.energy);
  }
  NACRE_SCOPED double *ln_k = darcy_field_create(run, p.grid, rows, prior, &kriging);
  darcy_prior_destroy(prior);
  darcy_kriging_clear(&kriging);
  if (!nacre_case_refused(run->input))
    solve_for(run, &p, rows, ln_k);
  darcy_problem_clear(&p);
}
