// output.scales: lengths, boundary layers and numbers for scaling laws. All follow from averages
// that every run keeps.
#pragma once

#include "models/shell/shell.h"

void shell_plan_scales(const NacreCase *c, const Physics *physics, NacrePlan *plan);

// As the model's `derive`.
void shell_derive_scales(const Shell *s, const NacreValues *series, const double *const *means,
                         NacreValues *results);
