// What a case asks for: its keys, and their values as the tasks use them.
#pragma once

#include "models/darcy/prior/kriging.h"
#include "models/darcy/prior/prior.h"
#include "models/darcy/unknowns.h"
#include "models/darcy/wells.h"

typedef enum { SOLVE, SAMPLE } Task;

// The uses of random numbers. Chain c has the streams from STREAMS × c on.
typedef enum { FIELD_DRAW, DATA_NOISE, CHAIN_START, PROPOSAL_NOISE, ACCEPTANCE, STREAMS } Stream;

typedef struct {
  Task task;
  Site site;
  Grid grid;
  Method method;
  bool has_prior; // A solve for a field from a file has none.
  PriorSettings prior;
  Unknowns unknowns;
  bool synthetic; // Whether the wells' values are to be measured in the reference field.
  Survey survey;
  size_t noisy;        // How many of the wells have an error, and so a part in the likelihood.
  Wells points, paths; // Where heads and drawdowns are predicted, and where paths start.
  double pore_depth;   // Porosity times thickness.
} Problem;

extern const NacreKey darcy_keys[];
void darcy_check(NacreCase *c);

// Of a checked case. It may still refuse it, for a fault in the site or the wells.
Problem darcy_problem_read(NacreCase *c);
void darcy_problem_clear(Problem *problem);

// The prior alone, whose `cosines` are released with free(). Without prior.modes, `modes` is 0.
PriorSettings darcy_prior_settings(const NacreCase *c);

// Conditions the prior on the survey's exact permeabilities, or refuses the case. Those that are
// yet to be measured are checked for their positions.
Kriging darcy_problem_condition(NacreCase *c, const Problem *problem, const Prior *prior);

// The unknown of rank k by its likely weight: the parameters, and then the modes from the largest
// down. Up to JOINTLY_CHECKED unknowns keep their own order.
int darcy_ranked_unknown(const Problem *problem, int k);

// The leading unknowns that the MPSRF covers, and those whose mass is a full matrix. As both are
// bounded, no work grows faster than the number of modes.
enum { JOINTLY_CHECKED = 128, JOINTLY_MOVED = 256 };
