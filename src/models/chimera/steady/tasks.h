// The tasks `stationary` and `tongue`.
#pragma once

#include "nacre/model.h"

void chimera_plan_stationary(NacrePlan *plan);
void chimera_compute_stationary(NacreRun *run);

void chimera_plan_tongue(NacrePlan *plan);
void chimera_compute_tongue(NacreRun *run);
