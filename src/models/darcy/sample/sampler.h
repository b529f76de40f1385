// Task sample: Markov chains over the prior's coefficients. A step is one proposal in every chain.
#pragma once

#include "models/darcy/sample/hamiltonian.h"
#include "models/darcy/sample/moments.h"

typedef struct {
  double passed, accepted; // Proposals, by the first stage and by both.
} Counts;

// What a chain keeps beside its coefficients. Checkpoints hold it as a row of doubles.
typedef struct {
  double coarse_penalty, fine_penalty; // Minus the log-likelihoods of its state, in the two stages.
  Counts counts, at_tuning;
  Gait gait;
} Tally;

enum { TALLY_SIZE = sizeof(Tally) / sizeof(double) };

typedef struct {
  NacreRun *run;
  Problem problem;
  uint64_t seed;
  Team team;
  Likelihood *likelihood;
  Hamiltonian *hamiltonian; // NULL for pCN, which has the next two.
  int64_t block;
  double beta;
  int64_t step; // Taken so far. Steps are put off, so that ranks seldom wait for each other.
  double *coefficients, *candidate; // Not conditioned: only the field sees the projection.
  Tally *tallies;
  Draws draws;
  Convergence convergence, goal; // The former is that at the last check.
  int sampling_stage, tuning_stage, checking_stage;
} Sampler;

void darcy_sampler_plan(NacreCase *c, const Problem *problem, int ranks, NacrePlan *plan);

// The model's hooks.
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

// Collective. Takes the steps that were put off, up to `step`.
void darcy_sampler_catch_up(Sampler *sampler, int64_t step);

// The first stage's penalty: that of the guide or the filter, or else 0. It leaves the field of the
// coefficients as the likelihood's present one.
double darcy_sampler_coarse_penalty(Sampler *sampler, const double *coefficients);

// Collective. The sum over all the chains.
Tally darcy_sampler_total(const Sampler *sampler);

// The step at which the burn-in ends.
double darcy_sampler_burn_in(const Sampler *sampler);

// The leading modes that have results of their own.
enum { REPORTED_MODES = 4 };
