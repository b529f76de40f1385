// The time series.
#pragma once

#include "models/shell/shell.h"

void shell_plan_series(const Physics *physics, NacrePlan *plan);

// Collective: the model's hook.
void shell_diagnose(void *self, NacreValues *values, double *const *fields);
