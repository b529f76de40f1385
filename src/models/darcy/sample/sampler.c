#include "models/darcy/sample/sampler.h"

#include "models/darcy/dense.h"
#include "models/darcy/free_all.h"
#include "models/darcy/sample/fit.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// Steps are put off until they add up to this many cells, which takes well under a second.
enum { CELLS_AT_ONCE = 1 << 19 };
// A step with more than so many may be given up, so that the run can stop.
enum { CELLS_UNWATCHED = 1 << 22 };

static Grid given_guide(const NacreCase *c, Grid otherwise) {
  return (Grid){(int64_t)nacre_case_number_or(c, "sampler.guide.nx", (double)otherwise.nx),
                (int64_t)nacre_case_number_or(c, "sampler.guide.ny", (double)otherwise.ny)};
}

static double memory(const NacreCase *c, const Problem *p, const Team *team) {
  double count = p->unknowns.count, joint = fmin(count, JOINTLY_MOVED), chains = most_chains(team);
  double draws = (double)nacre_case_integer(c, "sampler.draws");
  int64_t rows = p->grid.ny / team->group_size + 3;
  double bytes = darcy_flow_bytes(&p->site, p->grid, p->method, team->group_size) +
                 2 * darcy_guide_bytes(p, given_guide(c, darcy_guide_finer_grid(p, p->grid, 1))) +
                 darcy_summary_bytes(p, most_chains(team), rows) +
                 (double)p->survey.all.count * (sizeof(Well) + 16 * sizeof(Tap));
  if (p->synthetic)
    bytes += darcy_flow_bytes(&p->site, p->grid, p->method, 1); // For measuring.
  Grid coarse = darcy_coarse_grid(c);
  if (coarse.nx) {
    rows = nacre_least(rows + p->grid.ny / coarse.ny, p->grid.ny);
    bytes += darcy_flow_bytes(&p->site, coarse, DIRECT, 1) + darcy_upscaler_bytes(p->grid, coarse);
  }
  return bytes + darcy_prior_bytes(p->prior, rows) +
         sizeof(double) * (4 * (double)(rows * p->grid.nx) + (chains + 1) * (draws + 256) * count +
                           (chains + 9) * joint * joint + 2 * team->chains * count);
}

void darcy_sampler_plan(NacreCase *c, const Problem *p, int ranks, NacrePlan *plan) {
  Team team = darcy_team_plan(p, (int)nacre_case_integer(c, "sampler.chains"), ranks);
  nacre_plan_use_ranks(plan, team.groups * team.group_size);
  nacre_plan_memory(plan, memory(c, p, &team));
  nacre_plan_note(plan, "chains side by side: %d of %d", team.groups, team.chains);
  nacre_plan_note(plan, "ranks to a chain: %d", team.group_size);
  nacre_plan_note(plan, "data: %zu pressures and %zu permeabilities", p->survey.pressure.count,
                  p->survey.permeability.count);
  nacre_plan_note(plan, "unknowns: %d", p->unknowns.count);
  nacre_plan_progress(plan, "mpsrf", "MPSRF at the last check", "1");
  nacre_plan_progress(plan, "effective_samples", "Least effective size at the last check", "1");
  nacre_plan_progress(plan, "acceptance", "Share of all proposals so far that were accepted", "1");
  nacre_plan_progress(plan, "psrf", "Largest PSRF at the last check", "1");
  nacre_plan_progress(plan, "pressure_misfit",
                      "Root mean square over chains, and wells by precision", "1");
  darcy_posterior_plan(p, plan);
}

void *darcy_sampler_create(NacreRun *run) {
  NacreCase *c = run->input;
  Sampler *s = nacre_alloc(1, sizeof *s);
  *s = (Sampler){run, darcy_problem_read(c), nacre_case_integer(c, "seed"), .step = run->step,
                 .convergence = {NAN, NAN, NAN}};
  int count = s->problem.unknowns.count;
  s->team = darcy_team_create(&s->problem, (int)nacre_case_integer(c, "sampler.chains"), run->comm);
  s->likelihood = darcy_likelihood_create(run, &s->problem, s->team.group);
  if (nacre_case_has(c, "sampler.block")) {
    s->block = nacre_case_integer(c, "sampler.block");
    s->beta = nacre_case_real(c, "sampler.step");
  } else
    s->hamiltonian = darcy_hamiltonian_create(s->likelihood,
                                              given_guide(c, darcy_guide_first_grid(&s->problem)));
  s->states = nacre_alloc((size_t)s->team.count * count, sizeof(double));
  s->candidates = nacre_alloc((size_t)s->team.count * count, sizeof(double));
  s->verdicts = nacre_alloc(s->team.count, sizeof *s->verdicts);
  s->tallies = nacre_alloc(s->team.count, sizeof *s->tallies);
  s->draws =
      darcy_draws_create(s->team.count, count, nacre_case_integer(c, "sampler.draws"), run->step);
  double factor = nacre_case_real(c, "time.until_psrf"); // NAN for never.
  s->goal = (Convergence){factor, factor, nacre_case_real(c, "time.until_effective_samples")};
  s->sampling_stage = nacre_timers_stage(run->timers, "proposals");
  s->tuning_stage = nacre_timers_stage(run->timers, "tuning");
  s->checking_stage = nacre_timers_stage(run->timers, "convergence");
  return s;
}

void darcy_sampler_destroy(void *self) {
  Sampler *s = self;
  darcy_hamiltonian_destroy(s->hamiltonian);
  darcy_likelihood_destroy(s->likelihood);
  darcy_team_clear(&s->team);
  darcy_problem_clear(&s->problem);
  FREE_ALL(s->states, s->candidates, s->verdicts, s->tallies, s->draws.values, s);
}

Tally darcy_sampler_total(const Sampler *s) {
  Tally sum;
  darcy_team_sum(&s->team, TALLY_SIZE, (const double *)s->tallies, (double *)&sum);
  return sum;
}

static bool advance_to(Sampler *s, int64_t step, Interrupt interrupt) {
  nacre_timers_begin(s->run->timers, s->sampling_stage);
  while (s->step < step && darcy_sampler_advance(s, &interrupt))
    ;
  nacre_timers_end(s->run->timers, s->sampling_stage);
  return s->step >= step;
}

void darcy_sampler_catch_up(Sampler *s, int64_t step) {
  advance_to(s, step, (Interrupt){0});
}

double darcy_sampler_burn_in(const Sampler *s) {
  double from = nacre_case_real(s->run->input, "time.average_from"); // NAN for a word.
  from = isnan(from) ? (double)s->step / 2 : from;
  return guide_of(s) && s->step > APPROACH ? fmax(from, APPROACH) : from;
}

// Checks come at round numbers, at most a tenth of the run apart, so their cost grows as its log.
static bool check_is_due(int64_t step) {
  int64_t interval = 100;
  while (100 * interval <= step)
    interval *= 10;
  interval *= step >= 50 * interval ? 5 : step >= 20 * interval ? 2 : 1;
  return step % interval == 0;
}

Moments darcy_sampler_moments(const Sampler *s) {
  int leading[JOINTLY_CHECKED],
      count = (int)nacre_least(s->problem.unknowns.count, JOINTLY_CHECKED);
  for (int k = 0; k < count; k++)
    leading[k] = darcy_ranked_unknown(&s->problem, k);
  double from = darcy_sampler_burn_in(s);
  Moments moments = darcy_moments(&s->draws, &s->team, from, &s->likelihood->kriging);
  moments.convergence.mpsrf = darcy_mpsrf(&s->draws, &s->team, from, count, leading);
  MPI_Bcast(&moments.convergence, 3, MPI_DOUBLE, 0, s->team.all); // Nodes may round differently.
  return moments;
}

// Chains that cannot fit the data may never converge, and the user should not wait to be told.
static void check_fit(Sampler *s) {
  double squares = 2 * darcy_sampler_total(s).fine_penalty / s->team.chains;
  double wells = (double)s->problem.noisy;
  if (s->warned_of_fit || !s->hamiltonian || s->step < 500 || !darcy_is_implausible(squares, wells))
    return;
  s->warned_of_fit = true;
  nacre_run_log(s->run, "warning: the chains still miss the wells by %.3g times their errors",
                sqrt(squares / wells));
}

static void check(Sampler *s) {
  nacre_timers_begin(s->run->timers, s->checking_stage);
  Moments moments = darcy_sampler_moments(s);
  s->convergence = moments.convergence;
  darcy_moments_clear(&moments);
  check_fit(s);
  nacre_timers_end(s->run->timers, s->checking_stage);
}

void darcy_sampler_step(void *self, double time, double dt) {
  (void)time, (void)dt;
  Sampler *s = self;
  if (s->owes_tuning)
    darcy_sampler_tune(s);
  int64_t step = s->run->step + 1;
  int64_t cells = s->problem.grid.nx * s->problem.grid.ny * (s->hamiltonian ? MOST_LEAPS : 1);
  bool watched = cells * s->team.chains * s->problem.site.tests >= CELLS_UNWATCHED;
  bool tunes = s->hamiltonian && step % darcy_tuning_interval(step) == 0;
  bool due = watched || tunes || s->run->sample_follows || check_is_due(step) ||
             (step - s->step) * cells >= CELLS_AT_ONCE;
  s->run->step_abandoned =
      s->owes_tuning || (due && !advance_to(s, step, interrupt_for(watched ? s->run : NULL)));
  if (s->run->step_abandoned)
    return;
  if (tunes)
    darcy_sampler_tune(s);
  if (check_is_due(step))
    check(s);
}

bool darcy_sampler_done(void *self) {
  const Sampler *s = self;
  return darcy_converged(s->convergence, s->goal);
}

static double pressure_misfit(Sampler *s) {
  const Problem *p = &s->problem;
  NACRE_SCOPED double *penalties = nacre_alloc(s->team.count, sizeof *penalties);
  for (int c = 0; c < s->team.count; c++) {
    penalties[c] = s->tallies[c].fine_penalty;
    if (p->noisy == p->survey.pressure.count)
      continue;
    darcy_likelihood_set(s->likelihood, state_of(s, c));
    penalties[c] -= darcy_likelihood_of_permeabilities(s->likelihood);
  }
  double sum, precision = total((int64_t)p->survey.pressure.count, s->likelihood->precisions);
  darcy_team_sum(&s->team, 1, penalties, &sum);
  return sqrt(2 * fabs(sum) / (s->team.chains * precision));
}

void darcy_sampler_diagnose(void *self, NacreValues *values, double *const *fields) {
  (void)fields;
  Sampler *s = self;
  darcy_sampler_catch_up(s, s->run->step);
  if (s->problem.survey.pressure.count)
    nacre_values_set(values, "pressure_misfit", pressure_misfit(s));
  if (s->step)
    nacre_values_set(values, "acceptance",
                     darcy_sampler_total(s).counts.accepted / (double)(s->team.chains * s->step));
  darcy_convergence_report(s->convergence, values);
}
