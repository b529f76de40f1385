// The default proposal: a Hamiltonian trajectory, which follows the curved valleys that pressures
// leave in the posterior. The prior's part of the motion is an exact rotation, as in pCN, and the
// likelihood acts by kicks. The mass is 1 + H, for the mean Hessian H of the penalty.
#pragma once

#include "models/darcy/sample/guide.h"
#include "models/darcy/sample/team.h"

// The random numbers of one chain at one step.
typedef struct {
  uint64_t seed;
  int chain;
  int64_t step;
} Dice;

static inline uint64_t stream_of(Dice dice, Stream use) {
  return (uint64_t)STREAMS * dice.chain + use;
}

typedef struct {
  int modes;
  Guide *guide; // NULL without pressures.
  double *hessian;
  double duration;      // Of a typical trajectory.
  double *axes, *rates; // H's eigenvectors, and the prior's angular velocity along each.
  double *work;
} Hamiltonian;

Hamiltonian *darcy_hamiltonian_create(const Likelihood *likelihood);
void darcy_hamiltonian_destroy(Hamiltonian *hamiltonian);

// What each chain tunes for itself.
typedef struct {
  double leap; // The longest that the integration allows.
  double span; // The share of the duration over which the guide is good enough.
} Gait;

enum { MOST_LEAPS = 128 }; // In a trajectory of the usual length.
static const Gait FIRST_GAIT = {0.05, 1};

// Returns the fall in the prior's and the kinetic energy, which the test of acceptance adds to that
// in the guide's penalty.
double darcy_hamiltonian_propose(Hamiltonian *hamiltonian, Dice dice, Gait gait, const double *from,
                                 double *to);

// Collective. Learns from the present coefficients of the group's chains, and from the covariance
// of all the draws, which is NULL at first.
void darcy_hamiltonian_tune(Hamiltonian *hamiltonian, const Team *team, const double *coefficients,
                            const double *covariance);

// From how many of a chain's last proposals passed the guide's test, and then the fine grid's.
Gait darcy_hamiltonian_adjust(const Hamiltonian *hamiltonian, Gait gait, double proposed,
                              double passed, double accepted);

// Derives the axes and rates from the Hessian.
void darcy_hamiltonian_prepare(Hamiltonian *hamiltonian);
