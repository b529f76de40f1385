// What the draws say: the posterior's moments, and how far they can be trusted.
#pragma once

#include "models/darcy/sample/draws.h"
#include "nacre/values.h"

// Brooks and Gelman's factors, and the effective sample size of all the chains together. The PSRF
// and the size are the worst of any mode. Each is NAN until the draws define it.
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
  Convergence convergence;
  double *mean, *covariance, *effective_samples; // NULL with fewer than two draws.
} Moments;

// Collective. Of the draws from step `from` on.
Moments darcy_moments(const Draws *draws, const Team *team, double from);
void darcy_moments_clear(Moments *moments);
