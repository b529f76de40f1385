// What a sampling run leaves: snapshots of the chains, their draws, maps and results.
#include "models/darcy/sample/sampler.h"

#include "models/darcy/dense.h"
#include "models/darcy/output.h"
#include "models/darcy/sample/reference.h"
#include "nacre/text.h"

#include <math.h>

static const double USUAL_PSRF = 1.2; // The verdict's, for a run that does not stop on one.

// The first group writes the maps.
static Sheet sheet_of(const Sampler *s) {
  return darcy_sheet_create(s->problem.grid, s->team.first ? (Rows){0} : s->likelihood->own);
}

static const double *field_of_chain(Sampler *s, int c) {
  darcy_likelihood_set(s->likelihood, s->coefficients + (size_t)c * s->problem.prior.modes);
  return own_part(s->likelihood, s->likelihood->ln_k);
}

void darcy_sampler_snapshot(void *self, NacreFile *file) {
  Sampler *s = self;
  darcy_sampler_catch_up(s, s->run->step);
  Sheet sheet = sheet_of(s);
  Rows own = s->likelihood->own;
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
    nacre_file_write(file, &array, field_of_chain(s, array.box_count ? c : 0));
  }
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
  if (s->hamiltonian && counts.accepted < 0.6 * counts.passed)
    nacre_run_log(s->run,
                  "the guide is too coarse to be efficient: raise sampler.guide.nx and .ny");
  nacre_values_set(results, "prior_energy", s->likelihood->prior->basis.energy);
  for (int c = 0; c < s->team.count; c++)
    error = fmax(error,
                 darcy_conditioning_error(&s->problem, s->likelihood->own, field_of_chain(s, c)));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, s->team.all);
  if (s->problem.survey.permeability.count)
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

// Turns the covariance into rows whose squares add up to it once it has been conditioned.
static void factor_covariance(const Sampler *s, double *covariance) {
  int64_t modes = s->problem.prior.modes;
  NACRE_SCOPED double *values = nacre_alloc(modes, sizeof *values);
  darcy_eigen((int)modes, covariance, values);
  for (int64_t k = 0; k < modes; k++) {
    for (int64_t m = 0; m < modes; m++)
      covariance[k * modes + m] *= sqrt(fmax(values[k], 0));
    darcy_kriging_project(&s->likelihood->kriging, covariance + k * modes);
  }
}

static void set_coefficient(Sampler *s, int mode, const char *what, double value) {
  NACRE_SCOPED char *name = nacre_format("coefficient_%d_%s", mode, what);
  nacre_values_set(&s->run->results, name, value);
}

// These two take moments whose mean is conditioned, and whose covariance is factored.
static void report_coefficients(Sampler *s, const Moments *m) {
  int64_t modes = s->problem.prior.modes;
  for (int mode = 0; mode < nacre_least(REPORTED_MODES, modes); mode++) {
    double variance = 0;
    for (int64_t k = 0; k < modes; k++)
      variance += pow(m->covariance[k * modes + mode], 2);
    set_coefficient(s, mode, "mean", m->mean[mode]);
    set_coefficient(s, mode, "error", sqrt(variance / m->effective_samples[mode]));
    set_coefficient(s, mode, "deviation", sqrt(variance));
  }
}

// The root mean square of a - b, or of a alone. Rows are added in order, whoever holds them.
static double root_mean_square(const Sampler *s, const double *a, const double *b) {
  Grid grid = s->problem.grid;
  Rows own = s->likelihood->own;
  NACRE_SCOPED double *rows = nacre_alloc(grid.ny, sizeof *rows);
  for (int64_t c = 0; c < row_count(own) * grid.nx; c++)
    rows[own.first + c / grid.nx] += pow(a[c] - (b ? b[c] : 0), 2);
  MPI_Allreduce(MPI_IN_PLACE, rows, (int)grid.ny, MPI_DOUBLE, MPI_SUM, s->team.group);
  double sum = 0;
  for (int64_t j = 0; j < grid.ny; j++)
    sum += rows[j];
  return sqrt(sum / (double)(grid.nx * grid.ny));
}

static void write_maps(Sampler *s, const Moments *m, NacreFile *file) {
  Likelihood *l = s->likelihood;
  int64_t modes = s->problem.prior.modes, cells = row_count(l->own) * s->problem.grid.nx;
  const double *field = own_part(l, l->ln_k);
  NACRE_SCOPED double *deviation = nacre_alloc(cells, sizeof *deviation);
  for (int64_t k = 0; k < modes; k++) {
    darcy_prior_field(l->prior, m->covariance + k * modes, l->ln_k);
    for (int64_t c = 0; c < cells; c++)
      deviation[c] += field[c] * field[c];
  }
  for (int64_t c = 0; c < cells; c++)
    deviation[c] = sqrt(deviation[c]);
  darcy_likelihood_set(l, m->mean);

  Sheet sheet = sheet_of(s);
  darcy_sheet_write(&sheet, file, "ln_permeability", "Posterior mean of ln k", field);
  darcy_sheet_write(&sheet, file, "ln_permeability_deviation", "Posterior deviation of ln k",
                    deviation);
  nacre_values_set(&s->run->results, "posterior_deviation", root_mean_square(s, deviation, NULL));
  if (s->problem.synthetic) {
    NACRE_SCOPED double *reference = darcy_reference_create(s->run, &s->problem, l->own);
    darcy_sheet_write(&sheet, file, "reference_ln_permeability", "The ln k that gave the data",
                      reference);
    nacre_values_set(&s->run->results, "reference_distance", root_mean_square(s, field, reference));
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
  Moments m = darcy_moments(&s->draws, &s->team, darcy_sampler_burn_in(s));
  report_chains(s);
  report_convergence(s, m.convergence);
  if (!m.mean)
    return;
  darcy_kriging_apply(&s->likelihood->kriging, m.mean);
  factor_covariance(s, m.covariance);
  report_coefficients(s, &m);
  file = create_file(s, "mean.h5");
  write_maps(s, &m, file);
  darcy_survey_write(&s->problem.survey, file);
  nacre_run_publish_with_view(s->run, file);

  file = create_file(s, "draws.h5");
  darcy_draws_write(&s->draws, &s->team, &s->likelihood->kriging, file, "coefficients");
  NacreArray sizes = {"effective_samples",
                      "Effective sample size of all the chains",
                      "1",
                      1,
                      {darcy_mode_axis(s->problem.prior.modes)}};
  nacre_file_write_whole(file, &sizes, m.effective_samples);
  nacre_run_publish_file(s->run, file);
  darcy_moments_clear(&m);
}
