// Task speed: the least of μ(k) / k, which is the speed of a front from any steep start.
#pragma once

#include "models/front/scales.h"
#include "nacre/model.h"

void front_speed_plan(NacreCase *c, const Flow *flow, const Scales *scales, int ranks,
                      NacrePlan *plan);
void front_speed_compute(NacreRun *run);
