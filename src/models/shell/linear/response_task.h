// The task response.
#pragma once

#include "models/shell/physics/physics.h"

extern const NacreKey shell_response_keys[];

void shell_check_response(NacreCase *c, const Physics *physics);
void shell_plan_response(const NacreCase *c, NacrePlan *plan);

// Collective.
void shell_report_response(NacreRun *run);
