#include "models/darcy/sample/sampler.h"

#include "nacre/random.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Steps are put off until they add up to this many cells, which takes well under a second.
enum { CELLS_AT_ONCE = 1 << 19 };
// Far from the posterior, a coarse guide's errors would hold a chain fast. So its first
// trajectories, which the burn-in of even the first check discards, answer to the guide alone.
enum { APPROACH = 48 };

static double memory(const NacreCase *c, const Problem *p, const Team *team) {
  double modes = p->prior.modes, chains = most_chains(team);
  double draws = (double)nacre_case_integer(c, "sampler.draws");
  int64_t rows = p->grid.ny / team->group_size + 3;
  double bytes = darcy_flow_bytes(p->grid, p->method, team->group_size) +
                 (nacre_case_has(c, "sampler.guide.nx") ? darcy_guide_bytes(c, p) : 0) +
                 (double)p->survey.pressure.count * (sizeof(Well) + 9 * sizeof(Tap));
  if (p->synthetic)
    bytes += darcy_flow_bytes(p->grid, p->method, 1); // For measuring.
  Grid coarse = darcy_coarse_grid(c);
  if (coarse.nx) {
    rows = nacre_least(rows + p->grid.ny / coarse.ny, p->grid.ny);
    bytes += darcy_flow_bytes(coarse, DIRECT, 1) + darcy_upscaler_bytes(p->grid, coarse);
  }
  return bytes + darcy_prior_bytes(p->prior, rows) +
         sizeof(double) * (4 * (double)(rows * p->grid.nx) + (chains + 1) * draws * modes +
                           (chains + 9) * modes * modes + 2 * team->chains * modes);
}

void darcy_sampler_plan(NacreCase *c, const Problem *p, int ranks, NacrePlan *plan) {
  Team team = darcy_team_plan(p, (int)nacre_case_integer(c, "sampler.chains"), ranks);
  nacre_plan_use_ranks(plan, team.groups * team.group_size);
  nacre_plan_memory(plan, memory(c, p, &team));
  nacre_plan_note(plan, "chains side by side: %d of %d", team.groups, team.chains);
  nacre_plan_note(plan, "ranks to a chain: %d", team.group_size);
  nacre_plan_note(plan, "data: %zu pressures and %zu permeabilities", p->survey.pressure.count,
                  p->survey.permeability.count);
  nacre_plan_progress(plan, "mpsrf", "MPSRF at the last check", "1");
  nacre_plan_progress(plan, "effective_samples", "Least effective size at the last check", "1");
  nacre_plan_progress(plan, "acceptance", "Share of all proposals so far that were accepted", "1");
  nacre_plan_progress(plan, "psrf", "Largest PSRF at the last check", "1");
  nacre_plan_progress(plan, "pressure_misfit", "Root mean square over wells and chains", "1");
  nacre_plan_result(plan, "converged coarse_acceptance fine_acceptance prior_energy "
                          "conditioning_error posterior_deviation reference_distance");
  for (int k = 0; k < nacre_least(REPORTED_MODES, p->prior.modes); k++) {
    NACRE_SCOPED char *names =
        nacre_format("coefficient_%d_mean coefficient_%d_error coefficient_%d_deviation", k, k, k);
    nacre_plan_result(plan, names);
  }
}

void *darcy_sampler_create(NacreRun *run) {
  NacreCase *c = run->input;
  Sampler *s = nacre_alloc(1, sizeof *s);
  *s = (Sampler){run, darcy_problem_read(c), nacre_case_integer(c, "seed"), .step = run->step,
                 .convergence = {NAN, NAN, NAN}};
  int modes = s->problem.prior.modes;
  s->team = darcy_team_create(&s->problem, (int)nacre_case_integer(c, "sampler.chains"), run->comm);
  s->likelihood = darcy_likelihood_create(run, &s->problem, s->team.group);
  if (nacre_case_has(c, "sampler.block")) {
    s->block = nacre_case_integer(c, "sampler.block");
    s->beta = nacre_case_real(c, "sampler.step");
  } else
    s->hamiltonian = darcy_hamiltonian_create(s->likelihood);
  s->coefficients = nacre_alloc((size_t)s->team.count * modes, sizeof(double));
  s->candidate = nacre_alloc(modes, sizeof(double));
  s->tallies = nacre_alloc(s->team.count, sizeof *s->tallies);
  s->draws =
      darcy_draws_create(s->team.count, modes, nacre_case_integer(c, "sampler.draws"), run->step);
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
  void *arrays[] = {s->coefficients, s->candidate, s->tallies, s->draws.values, s};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    free(arrays[a]);
}

// Preconditioned Crank-Nicolson on the blocks in turn. It is reversible for the prior, which
// therefore has no part in the acceptance.
static void propose_block(const Sampler *s, Dice dice, const double *from, double *to) {
  int64_t modes = s->problem.prior.modes;
  int64_t first = dice.step % ((modes + s->block - 1) / s->block) * s->block;
  memcpy(to, from, modes * sizeof *to);
  for (int64_t k = first; k < nacre_least(first + s->block, modes); k++)
    to[k] = sqrt(1 - s->beta * s->beta) * from[k] +
            s->beta * nacre_random_normal(dice.seed, stream_of(dice, PROPOSAL_NOISE), k, dice.step);
}

// Metropolis's test, which a ratio that is not a number fails.
static bool passes(Dice dice, int stage, double log_ratio) {
  uint64_t stream = stream_of(dice, ACCEPTANCE);
  return log_ratio >= 0 ||
         nacre_random_uniform(dice.seed, stream, stage, dice.step) < exp(log_ratio);
}

double darcy_sampler_coarse_penalty(Sampler *s, const double *coefficients) {
  darcy_likelihood_set(s->likelihood, coefficients);
  Guide *guide = s->hamiltonian ? s->hamiltonian->guide : NULL;
  return guide ? darcy_guide_penalty(guide, coefficients) : darcy_likelihood_coarse(s->likelihood);
}

// Christen and Fox's two stages. The second divides out the ratio that the first has used.
static void advance(Sampler *s, int c) {
  int modes = s->problem.prior.modes;
  Dice dice = {s->seed, s->team.first + c, s->step};
  Tally *tally = &s->tallies[c];
  double *state = s->coefficients + (size_t)c * modes, gain = 0;
  if (s->hamiltonian)
    gain = darcy_hamiltonian_propose(s->hamiltonian, dice, tally->gait, state, s->candidate);
  else
    propose_block(s, dice, state, s->candidate);
  double coarse = darcy_sampler_coarse_penalty(s, s->candidate);
  if (!passes(dice, 0, gain + (tally->coarse_penalty - coarse)))
    return;
  tally->counts.passed++;
  double fine = darcy_likelihood_fine(s->likelihood);
  bool approaching = s->hamiltonian && s->step < APPROACH && isfinite(fine);
  if (!approaching &&
      !passes(dice, 1, (tally->fine_penalty - fine) - (tally->coarse_penalty - coarse)))
    return;
  tally->counts.accepted++;
  tally->coarse_penalty = coarse;
  tally->fine_penalty = fine;
  memcpy(state, s->candidate, modes * sizeof *state);
}

Tally darcy_sampler_total(const Sampler *s) {
  Tally total;
  darcy_team_sum(&s->team, TALLY_SIZE, (const double *)s->tallies, (double *)&total);
  return total;
}

void darcy_sampler_catch_up(Sampler *s, int64_t step) {
  nacre_timers_begin(s->run->timers, s->sampling_stage);
  while (s->step < step) {
    for (int c = 0; c < s->team.count; c++)
      advance(s, c);
    darcy_draws_record(&s->draws, ++s->step, s->coefficients);
  }
  nacre_timers_end(s->run->timers, s->sampling_stage);
}

// Tuning comes four times in each doubling of the run, which is too seldom to leave a bias.
// Returns the steps since the last time, or 0 if it is not due.
static int64_t tuning_is_due(int64_t step) {
  int64_t interval = 1;
  while (8 * interval < step)
    interval *= 2;
  return step % interval ? 0 : interval;
}

static void tune(Sampler *s, int64_t steps) {
  nacre_timers_begin(s->run->timers, s->tuning_stage);
  Moments moments = darcy_moments(&s->draws, &s->team, (double)s->step / 2);
  darcy_hamiltonian_tune(s->hamiltonian, &s->team, s->coefficients, moments.covariance);
  darcy_moments_clear(&moments);
  for (Tally *t = s->tallies; t < s->tallies + s->team.count; t++) {
    t->gait = darcy_hamiltonian_adjust(s->hamiltonian, t->gait, (double)steps,
                                       t->counts.passed - t->at_tuning.passed,
                                       t->counts.accepted - t->at_tuning.accepted);
    t->at_tuning = t->counts;
  }
  nacre_timers_end(s->run->timers, s->tuning_stage);
}

double darcy_sampler_burn_in(const Sampler *s) {
  double from = nacre_case_real(s->run->input, "time.average_from"); // NAN for half.
  return isnan(from) ? (double)s->step / 2 : from;
}

// Checks come at round numbers, at most a tenth of the run apart, so their cost grows as its log.
static bool check_is_due(int64_t step) {
  int64_t interval = 100;
  while (100 * interval <= step)
    interval *= 10;
  interval *= step >= 50 * interval ? 5 : step >= 20 * interval ? 2 : 1;
  return step % interval == 0;
}

static void check(Sampler *s) {
  nacre_timers_begin(s->run->timers, s->checking_stage);
  Moments moments = darcy_moments(&s->draws, &s->team, darcy_sampler_burn_in(s));
  s->convergence = moments.convergence;
  MPI_Bcast(&s->convergence, 3, MPI_DOUBLE, 0, s->team.all); // Nodes may round differently.
  darcy_moments_clear(&moments);
  nacre_timers_end(s->run->timers, s->checking_stage);
}

void darcy_sampler_step(void *self, double time, double dt) {
  (void)time, (void)dt;
  Sampler *s = self;
  int64_t step = s->run->step + 1, tuned = s->hamiltonian ? tuning_is_due(step) : 0;
  int64_t cells = (step - s->step) * s->problem.grid.nx * s->problem.grid.ny *
                  (s->hamiltonian ? MOST_LEAPS : 1);
  if (s->run->sample_follows || tuned || check_is_due(step) || cells >= CELLS_AT_ONCE)
    darcy_sampler_catch_up(s, step);
  if (tuned)
    tune(s, tuned);
  if (check_is_due(step))
    check(s);
}

bool darcy_sampler_done(void *self) {
  const Sampler *s = self;
  return darcy_converged(s->convergence, s->goal);
}

void darcy_sampler_diagnose(void *self, NacreValues *values, double *const *fields) {
  (void)fields;
  Sampler *s = self;
  darcy_sampler_catch_up(s, s->run->step);
  double chains = s->team.chains, wells = (double)s->problem.survey.pressure.count;
  Tally total = darcy_sampler_total(s);
  if (wells)
    nacre_values_set(
        values, "pressure_misfit",
        sqrt(2 * s->likelihood->fine.noise_variance * total.fine_penalty / (chains * wells)));
  if (s->step)
    nacre_values_set(values, "acceptance", total.counts.accepted / (chains * (double)s->step));
  darcy_convergence_report(s->convergence, values);
}
