// A real ocean in SI units: its dimensionless numbers, and its regime of convection.
#pragma once

#include "nacre/model.h"

void shell_check_ocean(NacreCase *c);
void shell_plan_regime(const NacreCase *c, NacrePlan *plan);

// Collective. The `regime` task. A simulation calls it too, and reports if its ocean is complete.
void shell_report_regime(NacreRun *run);
