// The name of the state that a run has reached.
#pragma once

#include "models/chimera/history.h"
#include "models/chimera/means.h"

void chimera_plan_verdict(NacrePlan *plan);

// Why a forced ring has not settled, whatever its order does, or NULL.
const char *chimera_unsettled(const Physics *physics, const History *history, double time);

// Collective. Judges the window of the averages, sets the results and logs the verdict.
// The coarse ring is that of the present state, smoothed.
void chimera_give_verdict(NacreRun *run, Ring *ring, const Coarse *coarse, const History *history,
                          const Averaged *averaged);
