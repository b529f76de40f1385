// Task depth: the chance that a long string lenses a source, and the lenses in a survey.
#pragma once

#include "nacre/model.h"

void strings_depth_check(NacreCase *c);
void strings_depth_plan(NacreCase *c, int ranks, NacrePlan *plan);
void strings_depth(NacreRun *run);
