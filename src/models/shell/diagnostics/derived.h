// The results that are functions of time averages. Core gives them their errors.
#pragma once

#include "models/shell/shell.h"

void shell_plan_derived(const NacreCase *c, const Physics *physics, NacrePlan *plan);

// The model's hook.
void shell_derive(void *self, const NacreValues *series, const double *const *means,
                  NacreValues *results);

// ν/D in m/s, or 0 without an ocean.
double shell_speed_unit(const Shell *s);

// The unit of heat flux in W/m² that makes the mean under the ice the ocean's. It is 0 without an
// ocean, or if there is no such mean to speak of. `suffix` follows the series' names in `means`.
double shell_flux_unit(const Shell *s, const NacreValues *means, const char *suffix);
