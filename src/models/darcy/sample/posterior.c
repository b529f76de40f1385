// What a sampling run leaves: snapshots of the chains, their draws, maps and results.
#include "models/darcy/sample/sampler.h"

#include "models/darcy/dense.h"
#include "models/darcy/output.h"
#include "models/darcy/sample/fit.h"
#include "models/darcy/sample/reference.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REPORTED_MODES = 4 };          // The leading ones have results of their own.
static const double USUAL_PSRF = 1.2; // The verdict's, for a run that does not stop on one.

// The first group writes the maps.
static Sheet sheet_of(const Sampler *s) {
  return darcy_sheet_create(&s->problem.site, s->team.first ? (Rows){0} : s->likelihood->own);
}

static const double *field_of_chain(Sampler *s, int c) {
  darcy_likelihood_set(s->likelihood, state_of(s, c));
  return own_field(s->likelihood);
}

void darcy_sampler_snapshot(void *self, NacreFile *file) {
  Sampler *s = self;
  darcy_sampler_catch_up(s, s->run->step);
  Sheet sheet = sheet_of(s);
  Rows own = s->likelihood->own;
  Sheet mine = darcy_sheet_create(&s->problem.site, own);
  darcy_sheet_write(&sheet, file, "ln_permeability", "ln k in chain 0", field_of_chain(s, 0));
  for (int c = 0; c < most_chains(&s->team); c++) {
    NacreBox box = {{s->team.first + c, own.first}, {1, row_count(own), sheet.x.size}};
    NacreArray array = {"chain_ln_permeability",
                        "ln k in each chain",
                        "1",
                        3,
                        {darcy_team_axis(&s->team), sheet.y, sheet.x},
                        c < s->team.count,
                        &box};
    NACRE_SCOPED double *field =
        darcy_sheet_masked(&mine, field_of_chain(s, array.box_count ? c : 0));
    nacre_file_write(file, &array, field);
  }
  darcy_sheet_clear(&mine);
  darcy_sheet_clear(&sheet);
}

static void report_chains(Sampler *s) {
  NacreValues *results = &s->run->results;
  double error = 0;
  Counts counts = darcy_sampler_total(s).counts;
  if (s->likelihood->upscaler || s->hamiltonian) {
    nacre_values_set(results, "coarse_acceptance",
                     counts.passed / (double)(s->step * s->team.chains));
    nacre_values_set(results, "fine_acceptance", counts.accepted / counts.passed);
  }
  if (s->hamiltonian && counts.accepted < 0.5 * counts.passed &&
      nacre_case_has(s->run->input, "sampler.guide.nx"))
    nacre_run_log(s->run, "the guide is too coarse to be efficient: leave sampler.guide out");
  nacre_values_set(results, "prior_energy", s->likelihood->field.prior->energy);
  for (int c = 0; c < s->team.count; c++)
    error = fmax(error,
                 darcy_conditioning_error(&s->problem, s->likelihood->own, field_of_chain(s, c)));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, s->team.all);
  if (s->likelihood->kriging.count)
    nacre_values_set(results, "conditioning_error", error);
}

static void report_convergence(Sampler *s, Convergence convergence) {
  darcy_convergence_report(convergence, &s->run->results);
  Convergence goal = s->goal;
  if (isnan(goal.psrf))
    goal.psrf = goal.mpsrf = USUAL_PSRF;
  bool converged = darcy_converged(convergence, goal);
  nacre_values_set(&s->run->results, "converged", converged);
  if (isnan(convergence.psrf))
    nacre_run_log(s->run, "warning: the chains have NOT converged: they are too short to judge");
  else
    nacre_run_log(
        s->run, "%s after %lld proposals each: PSRF %.4g, MPSRF %.4g, %.0f effective samples",
        converged ? "the chains have converged" : "warning: the chains have NOT converged",
        (long long)s->step, convergence.psrf, convergence.mpsrf, convergence.effective_samples);
}

void darcy_posterior_plan(const Problem *p, NacrePlan *plan) {
  nacre_plan_result(plan, "converged coarse_acceptance fine_acceptance prior_energy "
                          "conditioning_error posterior_deviation reference_distance misfit "
                          "left_out_misfit left_out_coverage fits discretisation_error resolved");
  for (int k = 0; k < nacre_least(REPORTED_MODES, p->prior.modes); k++) {
    NACRE_SCOPED char *names =
        nacre_format("coefficient_%d_mean coefficient_%d_error coefficient_%d_deviation", k, k, k);
    nacre_plan_result(plan, names);
  }
  NACRE_SCOPED char *scalars = darcy_scalar_names(p);
  for (char *rest = scalars; *rest;) {
    const char *n = strsep(&rest, " ");
    NACRE_SCOPED char *names =
        nacre_format("%s_mean %s_error %s_deviation %s_low %s_median %s_high", n, n, n, n, n, n);
    nacre_plan_result(plan, names);
  }
}

static void set_result(Sampler *s, const char *stem, const char *ending, double value) {
  NACRE_SCOPED char *name = nacre_format("%s_%s", stem, ending);
  nacre_values_set(&s->run->results, name, value);
}

// Chains that have not met give no measure of their mean's error.
static void report_moments(Sampler *s, const char *stem, const Moments *m, int k) {
  set_result(s, stem, "mean", m->mean[k]);
  if (m->effective_samples[k] >= 5 * s->team.chains)
    set_result(s, stem, "error", sqrt(m->variance[k] / m->effective_samples[k]));
  set_result(s, stem, "deviation", sqrt(m->variance[k]));
}

static void report_coefficients(Sampler *s, const Moments *m) {
  for (int mode = 0; mode < nacre_least(REPORTED_MODES, s->problem.prior.modes); mode++) {
    NACRE_SCOPED char *stem = nacre_format("coefficient_%d", mode);
    report_moments(s, stem, m, mode);
  }
}

static int by_value(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static void report_quantiles(Sampler *s, const char *stem, int64_t count, double *values) {
  static const NacreValue quantiles[] = {{"low", 0.025}, {"median", 0.5}, {"high", 0.975}};
  qsort(values, count, sizeof *values, by_value);
  for (size_t k = 0; k < NACRE_COUNT(quantiles); k++)
    set_result(s, stem, quantiles[k].name, values[(int64_t)(quantiles[k].value * (double)count)]);
}

// Each is also written, for every draw that was solved for, from the oldest on.
static void report_scalars(Sampler *s, const Draws *d, NacreFile *file) {
  Moments m = darcy_moments(d, &s->team, 0, &(Kriging){0});
  NACRE_SCOPED char *names = darcy_scalar_names(&s->problem);
  NACRE_SCOPED double *own = nacre_alloc(d->chains * d->count, sizeof *own);
  NACRE_SCOPED double *all = nacre_alloc(s->team.chains * d->count, sizeof *all);
  NacreAxis axis = {"solved_draw", d->count, NULL, "Number of the draw, after the burn-in", "1"};
  char *rest = names;
  for (int k = 0; k < d->modes && m.mean; k++) {
    const char *name = strsep(&rest, " ");
    for (int c = 0; c < d->chains; c++)
      for (int64_t draw = 0; draw < d->count; draw++)
        own[c * d->count + draw] = draw_of(d, c, d->count - 1 - draw)[k];
    darcy_team_gather(&s->team, d->count, own, all);
    nacre_file_write_whole(
        file, &(NacreArray){name, name, "1", 2, {darcy_team_axis(&s->team), axis}}, all);
    report_moments(s, name, &m, k);
    report_quantiles(s, name, s->team.chains * d->count, all);
  }
  darcy_moments_clear(&m);
}

// Of a - b, or of a alone, over the aquifer. Rows are added in order, whoever holds them.
static double root_mean_square(const Sampler *s, const double *a, const double *b) {
  Grid grid = s->problem.grid;
  Rows own = s->likelihood->own;
  NACRE_SCOPED double *rows = nacre_alloc(grid.ny + 1, sizeof *rows); // And the count of cells.
  for (int64_t c = 0; c < row_count(own) * grid.nx; c++)
    if (is_active(&s->problem.site, c % grid.nx, own.first + c / grid.nx)) {
      rows[own.first + c / grid.nx] += pow(a[c] - (b ? b[c] : 0), 2);
      rows[grid.ny]++;
    }
  MPI_Allreduce(MPI_IN_PLACE, rows, (int)grid.ny + 1, MPI_DOUBLE, MPI_SUM, s->team.group);
  return sqrt(total(grid.ny, rows) / rows[grid.ny]);
}

static void write_maps(Sampler *s, const Summary *summary, NacreFile *file) {
  Sheet sheet = sheet_of(s);
  Spread ln_k = summary->ln_k, head = summary->head;
  darcy_sheet_write(&sheet, file, "ln_permeability", "Posterior mean of ln k", ln_k.mean);
  darcy_sheet_write(&sheet, file, "ln_permeability_deviation", "Posterior deviation of ln k",
                    ln_k.deviation);
  darcy_sheet_write(&sheet, file, "pressure", "Posterior mean of the head", head.mean);
  darcy_sheet_write(&sheet, file, "pressure_deviation", "Posterior deviation of the head",
                    head.deviation);
  nacre_values_set(&s->run->results, "posterior_deviation",
                   root_mean_square(s, ln_k.deviation, NULL));
  if (s->problem.synthetic) {
    Field reference = darcy_reference_create(s->run->input, &s->problem, s->likelihood->own);
    darcy_sheet_write(&sheet, file, "reference_ln_permeability", "The ln k that gave the data",
                      reference.ln_k);
    nacre_values_set(&s->run->results, "reference_distance",
                     root_mean_square(s, ln_k.mean, reference.ln_k));
    darcy_field_clear(&reference);
  }
  darcy_sheet_clear(&sheet);
}

static NacreFile *create_file(Sampler *s, const char *name) {
  NacreFile *file = nacre_run_create_file(s->run, name);
  nacre_file_set_number(file, "average_from", darcy_sampler_burn_in(s));
  return file;
}

void darcy_sampler_finish(void *self, const double *const *means, NacreFile *file) {
  (void)means;
  Sampler *s = self;
  Moments m = darcy_sampler_moments(s);
  report_chains(s);
  report_convergence(s, m.convergence);
  if (!m.mean)
    return;
  report_coefficients(s, &m);
  Summary summary = darcy_summary_create(s, m.mean);
  file = create_file(s, "mean.h5");
  write_maps(s, &summary, file);
  darcy_survey_write(&s->problem.survey, file);
  darcy_site_write(&s->problem, summary.paths, summary.path_draws, file);
  darcy_fit_report(s, &summary, file);
  darcy_report_resolution(s->run, summary.energy);
  nacre_run_publish_with_view(s->run, file);

  file = create_file(s, "draws.h5");
  report_scalars(s, &summary.scalars, file);
  darcy_summary_clear(&summary);
  darcy_draws_write(&s->draws, &s->team, &s->likelihood->kriging, file, "coefficients");
  NacreArray sizes = {"effective_samples",
                      "Effective sample size of all the chains",
                      "1",
                      1,
                      {darcy_mode_axis(s->problem.unknowns.count)}};
  nacre_file_write_whole(file, &sizes, m.effective_samples);
  nacre_run_publish_file(s->run, file);
  darcy_moments_clear(&m);
}
