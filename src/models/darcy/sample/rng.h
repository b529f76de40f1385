// The random numbers of one chain at one step.
#pragma once

#include "models/darcy/problem.h"
#include "nacre/random.h"

#include <math.h>

typedef struct {
  uint64_t seed;
  int chain;
  int64_t step;
} Rng;

static inline double rng_uniform(Rng rng, Stream use, uint64_t site) {
  return nacre_random_uniform(rng.seed, (uint64_t)STREAMS * rng.chain + use, site, rng.step);
}

static inline double rng_normal(Rng rng, Stream use, uint64_t site) {
  return nacre_random_normal(rng.seed, (uint64_t)STREAMS * rng.chain + use, site, rng.step);
}

// The first sites of the stream ACCEPTANCE. Rescaling has those after them.
enum { COARSE_STAGE, FINE_STAGE, RESCALED_STAGE, STAGES };

// Metropolis's test, which a ratio that is not a number fails.
static inline bool passes(Rng rng, uint64_t site, double log_ratio) {
  return log_ratio >= 0 || rng_uniform(rng, ACCEPTANCE, site) < exp(log_ratio);
}
