// The case's keys, and its physics as numbers.
#pragma once

#include "nacre/case.h"

typedef struct {
  double length, phase_lag;
  double force_amplitude, force_frequency, force_start; // Each is 0 if the case has none.
} Physics;

extern const NacreKey chimera_keys[];

void chimera_check(NacreCase *c);
Physics chimera_physics(const NacreCase *c);

// The key that gives the user's own kernel, or NULL for the exponential one.
const char *chimera_kernel_key(const NacreCase *c);

// No phase turns faster than this, where `coupling` is the integral of |G|.
double chimera_fastest_rate(const Physics *physics, double coupling);
