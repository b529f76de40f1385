// One step of the chains: a proposal in each, and the tests that keep the posterior exact.
#include "models/darcy/sample/sampler.h"

#include "models/darcy/sample/rescale.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

static const double FIRST_WEIGHT = 1e-6; // Of the likelihood, in the approach.

// Preconditioned Crank-Nicolson on the blocks in turn. It is reversible for the prior, which
// therefore has no part in the acceptance.
static void propose_block(const Sampler *s, Rng rng, const double *from, double *to) {
  int64_t modes = s->problem.unknowns.count;
  int64_t first = rng.step % ((modes + s->block - 1) / s->block) * s->block;
  for (int64_t k = first; k < nacre_least(first + s->block, modes); k++)
    to[k] = sqrt(1 - s->beta * s->beta) * from[k] + s->beta * rng_normal(rng, PROPOSAL_NOISE, k);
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
static bool confirm(Sampler *s, Rng rng, int stage, const double *candidate, double coarse,
                    Verdict *v) {
  double fine = fine_penalty(s, candidate, coarse);
  bool approaching = s->hamiltonian && s->step < APPROACH && isfinite(fine);
  if (!approaching && !passes(rng, stage, (v->fine_penalty - fine) - (v->coarse_penalty - coarse)))
    return false;
  v->coarse_penalty = coarse;
  v->fine_penalty = fine;
  return true;
}

static void rescale(Sampler *s, Rng rng, double *state, Verdict *v, Interrupt *interrupt) {
  NACRE_SCOPED double *candidate = nacre_alloc(s->problem.unknowns.count, sizeof *candidate);
  copy_state(s, state, candidate);
  double coarse = darcy_rescale(s->hamiltonian, rng, candidate, v->coarse_penalty, interrupt);
  if (!give_up_together(interrupt, s->team.group) &&
      confirm(s, rng, RESCALED_STAGE, candidate, coarse, v))
    copy_state(s, candidate, state);
}

// Leaves the chain's next state as its candidate.
static Verdict propose(Sampler *s, int c, Interrupt *interrupt) {
  Rng rng = {s->seed, s->team.first + c, s->step};
  const Tally *tally = &s->tallies[c];
  Hamiltonian *h = s->hamiltonian;
  double *state = state_of(s, c), *candidate = candidate_of(s, c), gain = 0;
  copy_state(s, state, candidate);
  if (h)
    gain = darcy_hamiltonian_propose(h, rng, tally->leapfrog, state, candidate, interrupt);
  else
    propose_block(s, rng, state, candidate);
  Verdict v = {.coarse_penalty = tally->coarse_penalty, .fine_penalty = tally->fine_penalty};
  if (give_up_together(interrupt, s->team.group))
    return v;
  double coarse = darcy_sampler_coarse_penalty(s, candidate);
  v.passed = passes(rng, COARSE_STAGE, gain + (h ? h->weight : 1) * (v.coarse_penalty - coarse));
  v.accepted = v.passed && confirm(s, rng, FINE_STAGE, candidate, coarse, &v);
  if (!v.accepted)
    copy_state(s, state, candidate);
  if (h && h->mass.count < s->problem.unknowns.count)
    rescale(s, rng, candidate, &v, interrupt);
  return v;
}

static double likelihood_weight(const Sampler *s) {
  double steps = APPROACH * 0.75, left = 1 - (double)s->step / steps;
  return left > 0 && !nacre_case_has(s->run->input, "initial.from") ? pow(FIRST_WEIGHT, left * left)
                                                                    : 1;
}

bool darcy_sampler_advance(Sampler *s, Interrupt *interrupt) {
  if (s->hamiltonian)
    s->hamiltonian->weight = likelihood_weight(s);
  for (int c = 0; c < s->team.count; c++)
    s->verdicts[c] = propose(s, c, interrupt);
  if (all_give_up(interrupt))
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
