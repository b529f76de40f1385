// Time averages: mean.h5, and the results that come from them.
#pragma once

#include "models/shell/shell.h"

void shell_plan_means(const NacreCase *c, NacrePlan *plan);

// Collective. `means` are the averages of the arrays in measure.h.
void shell_report_means(Shell *s, const double *const *means, NacreFile *file);
