// Preconditioned Crank-Nicolson proposals: θ' = √(1 - β²) θ + β ξ along each of some orthogonal
// directions. Whatever the directions and their steps β, this is reversible for the prior, which
// therefore cancels in the acceptance.
//
// The paper's has one β for a block of modes, and 0 for the rest. The tuned one moves along every
// eigenvector of the likelihood's mean curvature H, with β = min(1, step / √(1 + eigenvalue)).
#pragma once

#include "models/darcy/sample/curvature.h"
#include "models/darcy/sample/team.h"

typedef struct {
  int modes, block; // A block of 0 means tuned.
  double step;
  Curvature *curvature;
  double *hessian; // H
  double *map;     // The matrices that multiply θ and ξ, one below the other.
  double *inputs;  // θ and ξ.
} Proposal;

Proposal darcy_proposal_create(const Likelihood *likelihood);
void darcy_proposal_clear(Proposal *proposal);

// The proposal of one chain at one step, counted from 0.
void darcy_propose(Proposal *proposal, uint64_t seed, int chain, int64_t step, const double *from,
                   double *to);

// Tuning comes ever more rarely, twice in each doubling of the run, so that it leaves no bias.
// This is the last step before `step` at which it was due, or -1 if it is not due at `step`.
int64_t darcy_proposal_last_tuned(const Proposal *proposal, int64_t step);

// Collective. Learns from the group's chains' present coefficients, and from the share of all
// proposals accepted since the last time, which is NAN at the start.
void darcy_proposal_tune(Proposal *proposal, const Team *team, const double *coefficients,
                         double acceptance);

// Derives the map from `hessian` and `step`.
void darcy_proposal_prepare(Proposal *proposal);
