// Task sample: Markov chains over the unknowns. A step is one proposal in every chain.
#pragma once

#include "models/darcy/sample/hamiltonian.h"
#include "models/darcy/sample/moments.h"

typedef struct {
  double passed, accepted; // Proposals, by the first stage and by both.
} Counts;

// What a chain keeps beside its state. Checkpoints hold it as a row of doubles.
typedef struct {
  double coarse_penalty, fine_penalty; // Minus the log-likelihoods of its state, in the two stages.
  Counts counts, at_tuning;
  Leapfrog leapfrog;
} Tally;

enum { TALLY_SIZE = sizeof(Tally) / sizeof(double) };

// What has become of a chain's proposal, and the penalties of its next state.
typedef struct {
  bool passed, accepted;
  double coarse_penalty, fine_penalty;
} Verdict;

// The first steps, which the burn-in of even the first check discards, bring the chains to the
// posterior. The likelihood's weight rises to 1, since a chain that fell there at once would fling
// its small modes far out. And they answer to the guide alone, whose errors would hold a chain
// fast.
enum { APPROACH = 48 };

typedef struct {
  NacreRun *run;
  Problem problem;
  uint64_t seed;
  Team team;
  Likelihood *likelihood;
  Hamiltonian *hamiltonian; // NULL for pCN, which has the next two.
  int64_t block;
  double beta;
  int64_t step;     // Taken so far. Steps are put off, so that ranks seldom wait for each other.
  bool owes_tuning; // For this step. It was given up, so that the run could stop.
  bool warned_of_fit;
  double *states, *candidates; // Not conditioned: only the field sees the projection.
  Verdict *verdicts;
  Tally *tallies;
  Draws draws;
  Convergence convergence, goal; // The former is that at the last check.
  int sampling_stage, tuning_stage, checking_stage;
} Sampler;

static inline double *state_of(const Sampler *s, int chain) {
  return s->states + (size_t)chain * s->problem.unknowns.count;
}

static inline Guide *guide_of(const Sampler *s) {
  return s->hamiltonian ? s->hamiltonian->guide : NULL;
}

void darcy_sampler_plan(NacreCase *c, const Problem *problem, int ranks, NacrePlan *plan);

// The model's hooks.
void darcy_sampler_check_start(MPI_Comm comm, NacreCase *c, NacreFile *from,
                               const NacreCase *from_case);
void *darcy_sampler_create(NacreRun *run);
void darcy_sampler_destroy(void *self);
void darcy_sampler_start(void *self, NacreFile *from, const NacreCase *from_case);
void darcy_sampler_save(void *self, NacreFile *checkpoint);
void darcy_sampler_load(void *self, NacreFile *checkpoint);
void darcy_sampler_step(void *self, double time, double dt);
bool darcy_sampler_done(void *self);
void darcy_sampler_diagnose(void *self, NacreValues *values, double *const *fields);
void darcy_sampler_snapshot(void *self, NacreFile *file);
void darcy_sampler_finish(void *self, const double *const *means, NacreFile *file);

// Collective. Takes one step, or returns false with nothing changed if the run gives up.
bool darcy_sampler_advance(Sampler *sampler, Interrupt *interrupt);

// Collective. Takes the steps that were put off, up to `step`.
void darcy_sampler_catch_up(Sampler *sampler, int64_t step);

// The first stage's penalty: that of the guide or the filter, or else 0. Without a guide, it makes
// the field of the unknowns the likelihood's present one.
double darcy_sampler_coarse_penalty(Sampler *sampler, const double *unknowns);

// Tuning is due at the steps that this divides.
int64_t darcy_tuning_interval(int64_t step);
// Collective. Tunes the Hamiltonian sampler, or else leaves that owed.
void darcy_sampler_tune(Sampler *sampler);
void darcy_sampler_set_guide(Sampler *sampler, Grid grid);

// Collective. Of the draws after the burn-in, with the MPSRF.
Moments darcy_sampler_moments(const Sampler *sampler);

// Collective. The sum over all the chains.
Tally darcy_sampler_total(const Sampler *sampler);

// The step at which the burn-in ends.
double darcy_sampler_burn_in(const Sampler *sampler);

// Declares the results that darcy_sampler_finish sets.
void darcy_posterior_plan(const Problem *problem, NacrePlan *plan);
