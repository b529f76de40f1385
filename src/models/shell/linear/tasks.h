// The tasks growth and onset.
#pragma once

#include "nacre/model.h"

void shell_plan_growth(const NacreCase *c, NacrePlan *plan);
void shell_plan_onset(const NacreCase *c, NacrePlan *plan);

// Collective.
void shell_report_growth(NacreRun *run);
void shell_report_onset(NacreRun *run);
