// The random numbers of one chain at one step.
#pragma once

#include "models/darcy/problem.h"
#include "nacre/random.h"

#include <math.h>

typedef struct {
  uint64_t seed;
  int chain;
  int64_t step;
} Dice;

static inline double roll_uniform(Dice dice, Stream use, uint64_t site) {
  return nacre_random_uniform(dice.seed, (uint64_t)STREAMS * dice.chain + use, site, dice.step);
}

static inline double roll_normal(Dice dice, Stream use, uint64_t site) {
  return nacre_random_normal(dice.seed, (uint64_t)STREAMS * dice.chain + use, site, dice.step);
}

// The first sites of the stream ACCEPTANCE. Rescaling has those after them.
enum { COARSE_STAGE, FINE_STAGE, RESCALED_STAGE, STAGES };

// Metropolis's test, which a ratio that is not a number fails.
static inline bool passes(Dice dice, uint64_t site, double log_ratio) {
  return log_ratio >= 0 || roll_uniform(dice, ACCEPTANCE, site) < exp(log_ratio);
}
