// Judging whether a run is resolved.
#pragma once

#include "models/shell/shell.h"

void shell_plan_verdict(NacrePlan *plan);

// Collective. Sets `resolved` and logs the advice, from the averages or else the present state.
void shell_judge_resolution(const Shell *s, const double *const *means);
