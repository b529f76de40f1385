// The tasks growth and onset.
#pragma once

#include "models/shell/linear/scales.h"

void shell_plan_growth(const NacreCase *c, NacrePlan *plan);
void shell_plan_onset(const NacreCase *c, NacrePlan *plan);

// For any linear task. Sets the results that describe its last grid.
void shell_set_grid(NacreValues *results, const Physics *physics, Sector sector, double error);

// Declares the results that a blank answer has set, and releases them.
void shell_plan_linear(NacrePlan *plan, const Physics *physics, Sector first, NacreValues *results);

// Collective.
void shell_report_growth(NacreRun *run);
void shell_report_onset(NacreRun *run);
