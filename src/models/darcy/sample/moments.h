// What the draws say: the posterior's moments, and how far they can be trusted. All that takes a
// team is collective, and uses the draws from step `from` on.
#pragma once

#include "models/darcy/sample/draws.h"
#include "nacre/values.h"

// Brooks and Gelman's factors, and the effective sample size of all the chains together. The PSRF
// and the size are the worst of any unknown. Each is NAN until the draws define it.
typedef struct {
  double psrf, mpsrf, effective_samples;
} Convergence;

static inline bool darcy_converged(Convergence c, Convergence goal) {
  return c.psrf < goal.psrf && c.mpsrf < goal.mpsrf &&
         c.effective_samples >= goal.effective_samples;
}

// Sets those that are defined, by their names.
void darcy_convergence_report(Convergence convergence, NacreValues *values);

typedef struct {
  Convergence convergence;                     // Without the MPSRF.
  double *mean, *variance, *effective_samples; // NULL with fewer than two draws.
} Moments;

// Of the draws as `kriging` conditions them. What it removes mixes faster than what is left.
Moments darcy_moments(const Draws *draws, const Team *team, double from, const Kriging *kriging);
void darcy_moments_clear(Moments *moments);

// Of `count` unknowns, at the places `picked`.
double darcy_mpsrf(const Draws *draws, const Team *team, double from, int count, const int *picked);

// Of all the draws. It is released with free(), and is NULL with fewer than two.
double *darcy_covariance(const Draws *draws, const Team *team);
