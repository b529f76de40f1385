#include "models/darcy/sample/sampler.h"

#include "models/darcy/dense.h"
#include "models/darcy/sample/fit.h"
#include "models/darcy/sample/rescale.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Steps are put off until they add up to this many cells, which takes well under a second.
enum { CELLS_AT_ONCE = 1 << 19 };
// A step with more than so many may be given up, so that the run can stop.
enum { CELLS_UNWATCHED = 1 << 22 };

static const double FIRST_WEIGHT = 1e-6;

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
  void *arrays[] = {s->states, s->candidates, s->verdicts, s->tallies, s->draws.values, s};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    free(arrays[a]);
}

// Preconditioned Crank-Nicolson on the blocks in turn. It is reversible for the prior, which
// therefore has no part in the acceptance.
static void propose_block(const Sampler *s, Dice dice, const double *from, double *to) {
  int64_t modes = s->problem.unknowns.count;
  int64_t first = dice.step % ((modes + s->block - 1) / s->block) * s->block;
  for (int64_t k = first; k < nacre_least(first + s->block, modes); k++)
    to[k] = sqrt(1 - s->beta * s->beta) * from[k] + s->beta * roll_normal(dice, PROPOSAL_NOISE, k);
}

static Guide *guide_of(const Sampler *s) {
  return s->hamiltonian ? s->hamiltonian->guide : NULL;
}

double darcy_sampler_coarse_penalty(Sampler *s, const double *unknowns) {
  if (guide_of(s))
    return darcy_guide_penalty(guide_of(s), unknowns);
  darcy_likelihood_set(s->likelihood, unknowns);
  return darcy_likelihood_coarse(s->likelihood);
}

static double fine_penalty(Sampler *s, const double *unknowns, double coarse_penalty) {
  const Guide *guide = guide_of(s);
  if (guide && !guide->shrinker)
    return coarse_penalty;
  if (guide)
    darcy_likelihood_set(s->likelihood, unknowns);
  return darcy_likelihood_fine(s->likelihood);
}

static double *candidate_of(const Sampler *s, int chain) {
  return s->candidates + (size_t)chain * s->problem.unknowns.count;
}

static void copy_state(const Sampler *s, const double *from, double *to) {
  memcpy(to, from, s->problem.unknowns.count * sizeof *to);
}

// Christen and Fox's second stage, which divides out the ratio that the first has used. It updates
// the verdict's penalties if it accepts.
static bool confirm(Sampler *s, Dice dice, int stage, const double *candidate, double coarse,
                    Verdict *v) {
  double fine = fine_penalty(s, candidate, coarse);
  bool approaching = s->hamiltonian && s->step < APPROACH && isfinite(fine);
  if (!approaching && !passes(dice, stage, (v->fine_penalty - fine) - (v->coarse_penalty - coarse)))
    return false;
  v->coarse_penalty = coarse;
  v->fine_penalty = fine;
  return true;
}

static void rescale(Sampler *s, Dice dice, double *state, Verdict *v, Patience *patience) {
  NACRE_SCOPED double *candidate = nacre_alloc(s->problem.unknowns.count, sizeof *candidate);
  copy_state(s, state, candidate);
  double coarse = darcy_rescale(s->hamiltonian, dice, candidate, v->coarse_penalty, patience);
  if (!give_up_together(patience, s->team.group) &&
      confirm(s, dice, RESCALED_STAGE, candidate, coarse, v))
    copy_state(s, candidate, state);
}

// Leaves the chain's next state as its candidate.
static Verdict propose(Sampler *s, int c, Patience *patience) {
  Dice dice = {s->seed, s->team.first + c, s->step};
  const Tally *tally = &s->tallies[c];
  Hamiltonian *h = s->hamiltonian;
  double *state = state_of(s, c), *candidate = candidate_of(s, c), gain = 0;
  copy_state(s, state, candidate);
  if (h)
    gain = darcy_hamiltonian_propose(h, dice, tally->gait, state, candidate, patience);
  else
    propose_block(s, dice, state, candidate);
  Verdict v = {.coarse_penalty = tally->coarse_penalty, .fine_penalty = tally->fine_penalty};
  if (give_up_together(patience, s->team.group))
    return v;
  double coarse = darcy_sampler_coarse_penalty(s, candidate);
  v.passed = passes(dice, COARSE_STAGE, gain + (h ? h->weight : 1) * (v.coarse_penalty - coarse));
  v.accepted = v.passed && confirm(s, dice, FINE_STAGE, candidate, coarse, &v);
  if (!v.accepted)
    copy_state(s, state, candidate);
  if (h && h->mass.count < s->problem.unknowns.count)
    rescale(s, dice, candidate, &v, patience);
  return v;
}

static double likelihood_weight(const Sampler *s) {
  double steps = APPROACH * 0.75, left = 1 - (double)s->step / steps;
  return left > 0 && !nacre_case_has(s->run->input, "initial.from") ? pow(FIRST_WEIGHT, left * left)
                                                                    : 1;
}

// Returns false, with nothing changed, if the run gives up.
static bool advance(Sampler *s, Patience *patience) {
  if (s->hamiltonian)
    s->hamiltonian->weight = likelihood_weight(s);
  for (int c = 0; c < s->team.count; c++)
    s->verdicts[c] = propose(s, c, patience);
  if (all_give_up(patience))
    return false;
  for (int c = 0; c < s->team.count; c++) {
    Verdict v = s->verdicts[c];
    Tally *tally = &s->tallies[c];
    tally->counts.passed += v.passed;
    tally->counts.accepted += v.accepted;
    tally->coarse_penalty = v.coarse_penalty;
    tally->fine_penalty = v.fine_penalty;
    copy_state(s, candidate_of(s, c), state_of(s, c));
  }
  darcy_draws_record(&s->draws, ++s->step, s->states);
  return true;
}

Tally darcy_sampler_total(const Sampler *s) {
  Tally sum;
  darcy_team_sum(&s->team, TALLY_SIZE, (const double *)s->tallies, (double *)&sum);
  return sum;
}

static bool advance_to(Sampler *s, int64_t step, Patience patience) {
  nacre_timers_begin(s->run->timers, s->sampling_stage);
  while (s->step < step && advance(s, &patience))
    ;
  nacre_timers_end(s->run->timers, s->sampling_stage);
  return s->step >= step;
}

void darcy_sampler_catch_up(Sampler *s, int64_t step) {
  advance_to(s, step, (Patience){0});
}

double darcy_sampler_burn_in(const Sampler *s) {
  double from = nacre_case_real(s->run->input, "time.average_from"); // NAN for a word.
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
      s->owes_tuning || (due && !advance_to(s, step, patience_for(watched ? s->run : NULL)));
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
