#include "models/darcy/solve.h"

#include "models/darcy/field.h"
#include "models/darcy/output.h"
#include "models/darcy/predictions.h"
#include "models/darcy/pumping_tests.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

void darcy_solve_plan(const Problem *p, int ranks, NacrePlan *plan) {
  ranks = p->method == DIRECT ? 1 : darcy_partition(p->grid, ranks).ranks;
  int64_t rows = p->grid.ny / ranks + 3;
  nacre_plan_use_ranks(plan, ranks);
  nacre_plan_memory(plan, darcy_flow_bytes(&p->site, p->grid, p->method, ranks) +
                              darcy_prior_bytes(p->prior, rows) +
                              4 * sizeof(double) * (double)(rows * p->grid.nx));
  nacre_plan_result(plan, "effective_permeability effective_permeability_upper inflow outflow "
                          "iterations prior_energy pressure_misfit conditioning_error "
                          "discretisation_error resolved");
  NACRE_SCOPED char *names = darcy_prediction_names(p);
  nacre_plan_result(plan, names);
}

// Whether the site is a permeameter: a whole rectangle between two even heads.
static bool measures_permeability(const Site *s) {
  return !s->has_sources && !s->active && s->open[LEFT] && s->open[RIGHT] && !s->open[BOTTOM] &&
         !s->open[TOP] && !nacre_formula_uses(s->sides[LEFT], "y") &&
         !nacre_formula_uses(s->sides[RIGHT], "y") && s->highest_head > s->lowest_head;
}

// The flux follows from the dissipation, whose error is only the square of the pressure's.
static void report_fluxes(NacreRun *run, const Flow *f) {
  const Site *s = f->site;
  Energy energy = darcy_energy(f);
  if (!isfinite(energy.dissipation))
    nacre_run_fail(run, "the pressure is not finite: the permeability varies too much");
  if (measures_permeability(s)) {
    double scale = s->size[X] / s->size[Y] / pow(s->highest_head - s->lowest_head, 2);
    nacre_values_set(&run->results, "effective_permeability", scale * energy.dissipation);
    nacre_values_set(&run->results, "effective_permeability_upper",
                     scale * (energy.dissipation + energy.gap));
  }
  darcy_report_resolution(run, energy);
  double inflows[SIDES];
  darcy_side_inflows(f, 0, inflows);
  nacre_values_set(&run->results, "inflow", inflows[LEFT]);
  nacre_values_set(&run->results, "outflow", 0 - inflows[RIGHT]);
  nacre_values_set(&run->results, "iterations", f->iterations);
}

static void report_predictions(NacreRun *run, Predictor *predictor) {
  const Problem *p = predictor->problem;
  NACRE_SCOPED double *values = nacre_alloc(darcy_prediction_count(p), sizeof *values);
  NACRE_SCOPED char *names = darcy_prediction_names(p);
  darcy_predict(predictor, values);
  char *rest = names;
  for (int k = 0; k < darcy_prediction_count(p); k++)
    nacre_values_set(&run->results, strsep(&rest, " "), values[k]);
}

static void report_wells(NacreRun *run, const Problem *p, const Flow *f, const double *ln_k) {
  Wells wells = p->survey.pressure;
  Probe probe = darcy_probe_create(f, wells);
  NACRE_SCOPED double *readings = nacre_alloc(wells.count, sizeof *readings);
  darcy_probe_read(&probe, readings);
  darcy_probe_clear(&probe);
  double sum = 0;
  for (size_t w = 0; w < wells.count; w++)
    sum += pow(readings[w] - wells.items[w].value, 2);
  if (wells.count)
    nacre_values_set(&run->results, "pressure_misfit", sqrt(sum / (double)wells.count));
  double error = darcy_conditioning_error(p, f->network.rows, ln_k);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, run->comm);
  if (p->survey.permeability.count)
    nacre_values_set(&run->results, "conditioning_error", error);
}

// For `which`, a test or an axis.
typedef double CellValue(const Flow *f, int which, int64_t i, int64_t j);

static double head(const Flow *f, int test, int64_t i, int64_t j) {
  return pressure_of(f, test)[cell_index(&f->network, i, j)];
}

static double drawdown(const Flow *f, int test, int64_t i, int64_t j) {
  return head(f, 0, i, j) - head(f, test, i, j);
}

static double velocity(const Flow *f, int axis, int64_t i, int64_t j) {
  double face = f->site->size[!axis] / (double)(axis == X ? f->site->grid.ny : f->site->grid.nx);
  return (darcy_face_inflow(f, 0, i, j, 2 * axis) - darcy_face_inflow(f, 0, i, j, 2 * axis + 1)) /
         (2 * face);
}

static void write_cells(const Sheet *sheet, NacreFile *file, const char *name,
                        const char *long_name, const Flow *f, CellValue *value, int which) {
  const Network *n = &f->network;
  NACRE_SCOPED double *values = nacre_alloc(n->size, sizeof *values);
  for (int64_t j = n->rows.first, c = 0; j < n->rows.end; j++)
    for (int64_t i = 0; i < n->grid.nx; i++)
      values[c++] = value(f, which, i, j);
  darcy_sheet_write(sheet, file, name, long_name, values);
}

static void write_solution(NacreRun *run, const Problem *p, const Flow *f, const double *ln_k,
                           const Path *paths) {
  Sheet sheet = darcy_sheet_create(&p->site, f->network.rows);
  NacreFile *file = nacre_run_create_file(run, "solution.h5");
  darcy_sheet_write(&sheet, file, "ln_permeability", "Natural logarithm of the permeability", ln_k);
  write_cells(&sheet, file, "pressure", "Pressure or head", f, head, 0);
  write_cells(&sheet, file, "velocity_x", "Darcy velocity along x", f, velocity, X);
  write_cells(&sheet, file, "velocity_y", "Darcy velocity along y", f, velocity, Y);
  for (int test = 1; test < f->tests; test++) {
    NACRE_SCOPED char *name = nacre_format("drawdown_in_test_%d", test);
    write_cells(&sheet, file, name, "Fall of the head in a pumping test", f, drawdown, test);
  }
  darcy_survey_write(&p->survey, file);
  darcy_site_write(p, paths, 1, file);
  nacre_run_publish_with_view(run, file);
  darcy_sheet_clear(&sheet);
}

static void solve_for(NacreRun *run, const Problem *p, Rows rows, const double *ln_k) {
  int solving = nacre_timers_stage(run->timers, "solver");
  int writing = nacre_timers_stage(run->timers, "output");
  nacre_timers_begin(run->timers, solving);
  NACRE_SCOPED double *resistivity = darcy_cells_alloc(row_count(rows) * p->grid.nx);
  darcy_resistivity(row_count(rows) * p->grid.nx, ln_k, resistivity);
  Flow *flow = darcy_flow_create(run->comm, &p->site, p->grid, p->method);
  flow->watched = run;
  const char *failure = darcy_flow_prepare(flow, (Shifts){0}, resistivity, resistivity, rows.first)
                            ? darcy_solve_tests(run, flow)
                            : "stopped";
  nacre_timers_end(run->timers, solving);
  if (failure && !nacre_run_stopping(run))
    nacre_run_fail(run, FLOW_FAILED, failure);
  if (!failure) {
    const double *own = ln_k + (flow->network.rows.first - rows.first) * p->grid.nx;
    Predictor predictor = darcy_predictor_create(p, flow);
    report_fluxes(run, flow);
    report_predictions(run, &predictor);
    report_wells(run, p, flow, own);
    nacre_timers_begin(run->timers, writing);
    write_solution(run, p, flow, own, predictor.paths);
    nacre_timers_end(run->timers, writing);
    darcy_predictor_clear(&predictor);
  }
  darcy_flow_destroy(flow);
}

void darcy_solve(NacreRun *run) {
  Problem p = darcy_problem_read(run->input);
  Rows rows = with_neighbours(darcy_own_rows(p.grid, run->comm), p.grid);
  Kriging kriging = {0};
  Field field = darcy_field_create(&p, p.prior, rows, &kriging);
  if (p.has_prior) {
    kriging = darcy_problem_condition(run->input, &p, field.prior);
    nacre_values_set(&run->results, "prior_energy", field.prior->energy);
  }
  darcy_field_set_named(&field, run->input, rows);
  if (darcy_accepted(run))
    solve_for(run, &p, rows, field.ln_k);
  darcy_field_clear(&field);
  darcy_kriging_clear(&kriging);
  darcy_problem_clear(&p);
}
