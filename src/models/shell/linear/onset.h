// The search for the least Rayleigh number at which any order is unstable.
#pragma once

#include "models/shell/linear/neutral.h"

typedef struct {
  // Every point that was worked out, in an order that does not depend on the ranks.
  int count;
  Neutral *points; // Released with free().

  bool found;       // Otherwise the run has stopped or failed.
  int survey_level; // Of the points that make the neutral curves.
  Neutral critical;
  double error; // Its relative change from the grid before.
} Onset;

// Collective. The ranks share the orders, and all get the result.
Onset shell_find_onset(NacreRun *run, const OnsetQuestion *question);
Onset shell_search_onset(Journal *journal, const OnsetQuestion *question);

// What a search may allocate on each rank.
double shell_onset_memory(const OnsetQuestion *question);

// The orders that a search surveys at once, which is the most ranks that it can use.
int shell_onset_width(const OnsetQuestion *question);
