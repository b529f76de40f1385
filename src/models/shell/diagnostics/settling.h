// What must hold for a flow to have settled, and how closely its averages must follow it.
#pragma once

#include "models/shell/shell.h"

// After the series are declared.
void shell_plan_settling(const Physics *physics, NacrePlan *plan);

// The longest time between samples that follows the flow's fast waves, or 0 if it has none.
double shell_sample_interval(const Physics *physics);

// The highest frequency of gravity waves in the fluid at rest: 0 if no part of it is stable.
double shell_buoyancy_frequency(const Physics *physics);

// The model's hook.
const char *shell_unsettled(void *self, const NacreValues *series, bool vanished);
