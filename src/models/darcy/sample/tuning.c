// What the Hamiltonian sampler learns as it goes: its mass, its guide, and each chain's step.
#include "models/darcy/sample/sampler.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// The weights of the newest Hessians and offsets. A mean over many fields suits a curved posterior.
static const double FRESH_HESSIAN = 0.2, FRESH_OFFSETS = 0.4;
// The guide is refined when the fine grid accepts less than this share of what it passes.
static const double GOOD_GUIDE = 0.5;

// Steps on either side of the approach's end, in which the draws begin to count, and the guide does
// not yet.
enum { SETTLING = 8 };

// Four times in each doubling of the run, which is too seldom to leave a bias.
int64_t darcy_tuning_interval(int64_t step) {
  int64_t interval = 1;
  while (8 * interval < step)
    interval *= 2;
  return interval;
}

void darcy_sampler_set_guide(Sampler *s, Grid grid) {
  darcy_guide_destroy(s->hamiltonian->guide);
  s->hamiltonian->guide = darcy_guide_create(s->likelihood, grid);
}

static bool refine_guide(Sampler *s) {
  Tally total = darcy_sampler_total(s);
  double passed = total.counts.passed - total.at_tuning.passed;
  double accepted = total.counts.accepted - total.at_tuning.accepted;
  if (nacre_case_has(s->run->input, "sampler.guide.nx") || accepted + 1 >= GOOD_GUIDE * passed)
    return false;
  Grid old = s->hamiltonian->guide->grid;
  Grid grid = darcy_guide_finer_grid(&s->problem, old, accepted < 0.25 * passed ? 1.6 : 1.25);
  if (grid.nx * grid.ny == old.nx * old.ny)
    return false;
  darcy_sampler_set_guide(s, grid);
  nacre_run_log(s->run, "from step %lld the guide has %lld x %lld cells", (long long)s->step,
                (long long)grid.nx, (long long)grid.ny);
  return true;
}

// They are rounded, since trajectories would amplify the round-off of a split solve.
static void learn_offsets(Sampler *s, double fresh) {
  Guide *g = s->hamiltonian->guide;
  Wells wells = s->problem.survey.pressure;
  NACRE_SCOPED double *parts = nacre_alloc(s->team.count * wells.count, sizeof *parts);
  NACRE_SCOPED double *sum = nacre_alloc(wells.count, sizeof *sum);
  for (int c = 0; c < s->team.count; c++) {
    darcy_guide_penalty(g, state_of(s, c));
    darcy_likelihood_set(s->likelihood, state_of(s, c));
    darcy_likelihood_solve(s->likelihood);
    for (size_t w = 0; w < wells.count; w++)
      parts[c * wells.count + w] = s->likelihood->readings[w] - g->readings[w];
  }
  darcy_team_sum(&s->team, wells.count, parts, sum);
  for (size_t w = 0; w < wells.count && isfinite(sum[w]); w++) {
    double quantum = wells.items[w].error / 4096;
    g->offsets[w] += quantum * round(fresh * sum[w] / s->team.chains / quantum);
  }
}

static void learn_guide(Sampler *s) {
  bool refined = s->step > APPROACH + SETTLING && refine_guide(s);
  Guide *g = s->hamiltonian->guide;
  if (g->shrinker && s->problem.survey.pressure.count)
    learn_offsets(s, refined || s->step <= APPROACH / 2 ? 1 : FRESH_OFFSETS);
  for (int c = 0; c < s->team.count && (refined || g->shrinker); c++)
    s->tallies[c].coarse_penalty = darcy_guide_penalty(g, state_of(s, c));
}

// Of the later draws, scaled to the stated variance and lengths. It is NULL during the approach.
static double *leading_covariance(const Sampler *s) {
  enum { MOST_DRAWS = 1024 };
  const Mass *m = &s->hamiltonian->mass;
  const Draws *all = &s->draws;
  int64_t later = all->count - first_draw(all, fmax((double)s->step / 2, APPROACH - SETTLING));
  int64_t apart = later / MOST_DRAWS + 1;
  Draws d = darcy_draws_create(all->chains, m->joint, MOST_DRAWS, 0);
  d.count = later / apart;
  for (int c = 0; c < d.chains; c++)
    for (int64_t k = 0; k < d.count; k++) {
      const double *draw = draw_of(all, c, all->count - 1 - k * apart);
      double *scaled = draw_of(&d, c, k);
      darcy_field_scales(&s->likelihood->field, draw, m->joint, m->ranked, scaled);
      for (int unknown = 0; unknown < m->joint; unknown++)
        scaled[unknown] *= draw[m->ranked[unknown]];
    }
  double *covariance = darcy_covariance(&d, &s->team);
  free(d.values);
  return covariance;
}

static void learn(Sampler *s, Interrupt *interrupt) {
  Hamiltonian *h = s->hamiltonian;
  NACRE_SCOPED double *covariance = leading_covariance(s);
  if (h->guide)
    darcy_mass_learn(&h->mass, h->guide, &s->team, (Rng){s->seed, s->team.first, s->step},
                     s->states, covariance ? FRESH_HESSIAN : 1, interrupt);
  s->owes_tuning = interrupt->ended;
  if (s->owes_tuning)
    return;
  darcy_hamiltonian_time(h, covariance);
  if (!s->step)
    return;
  if (h->guide)
    learn_guide(s);
  for (Tally *t = s->tallies; t < s->tallies + s->team.count; t++) {
    t->leapfrog = darcy_hamiltonian_adjust(h, t->leapfrog, (double)darcy_tuning_interval(s->step),
                                           t->counts.passed - t->at_tuning.passed,
                                           t->counts.accepted - t->at_tuning.accepted);
    t->at_tuning = t->counts;
  }
}

void darcy_sampler_tune(Sampler *s) {
  Interrupt interrupt = interrupt_for(s->run);
  nacre_timers_begin(s->run->timers, s->tuning_stage);
  learn(s, &interrupt);
  nacre_timers_end(s->run->timers, s->tuning_stage);
}
