// The default proposal: a Hamiltonian trajectory, which follows the curved valleys that pressures
// leave in the posterior. The prior's part of the motion is an exact rotation, as in pCN, and the
// likelihood acts by kicks.
#pragma once

#include "models/darcy/sample/mass.h"

typedef struct {
  const Field *field;
  Guide *guide; // NULL if no well has an error.
  Mass mass;
  double duration; // Of a typical trajectory.
  double weight;   // Of the penalty. It is below 1 only while the chains approach the posterior.
  double *work;
} Hamiltonian;

Hamiltonian *darcy_hamiltonian_create(const Likelihood *likelihood, Grid guide);
void darcy_hamiltonian_destroy(Hamiltonian *hamiltonian);

// What each chain tunes for itself.
typedef struct {
  double leap; // The longest that the integration allows.
  double span; // The share of the duration over which the guide is good enough.
} Leapfrog;

enum { MOST_LEAPS = 128 }; // In a trajectory of the usual length.
static const Leapfrog FIRST_LEAPFROG = {0.2, 1};

// `to` starts as a copy of `from`. Returns the fall in the prior's and the kinetic energy, which
// the test of acceptance adds to that in the guide's penalty. It means nothing if the rank has
// given up.
double darcy_hamiltonian_propose(Hamiltonian *hamiltonian, Rng rng, Leapfrog leapfrog,
                                 const double *from, double *to, Interrupt *interrupt);

// Sets the duration from the covariance of the draws of the mass's leading unknowns, scaled to
// the stated variance and lengths.
void darcy_hamiltonian_time(Hamiltonian *hamiltonian, const double *covariance);

// From how many of a chain's last proposals passed the guide's test, and then the fine grid's.
Leapfrog darcy_hamiltonian_adjust(const Hamiltonian *hamiltonian, Leapfrog leapfrog,
                                  double proposed, double passed, double accepted);
