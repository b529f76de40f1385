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

// Moves in leaps of about `leap`. Returns the fall in the prior's and the kinetic energy, which the
// test of acceptance adds to that in the penalty.
double darcy_hamiltonian_propose(Hamiltonian *hamiltonian, Dice dice, double leap,
                                 const double *from, double *to);

// Collective. Learns from the present coefficients of the group's chains, and from the covariance
// of all the draws, which is NULL at first.
void darcy_hamiltonian_tune(Hamiltonian *hamiltonian, const Team *team, const double *coefficients,
                            const double *covariance);

// A chain's next leap, given how many of its last proposals were accepted.
double darcy_hamiltonian_next_leap(const Hamiltonian *hamiltonian, double leap, double accepted,
                                   double proposed);

// Derives the axes and rates from the Hessian.
void darcy_hamiltonian_prepare(Hamiltonian *hamiltonian);

#define FIRST_LEAP 0.05
