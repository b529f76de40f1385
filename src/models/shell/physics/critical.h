// physics.rayleigh_over_critical. These do nothing for a case without it.
#pragma once

#include "models/shell/physics/physics.h"

// Sets the Rayleigh number, now that the critical one is known.
void shell_use_critical(NacreRun *run, Physics *physics, double critical);

void shell_plan_critical(const NacreCase *c, NacrePlan *plan);
void shell_report_critical(NacreRun *run, const Physics *physics);
