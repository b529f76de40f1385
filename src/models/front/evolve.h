// Task evolve: the hooks of a front that is stepped in time.
#pragma once

#include "models/front/scales.h"
#include "nacre/model.h"

void front_evolve_plan(NacreCase *c, const Flow *flow, const Scales *scales, int ranks,
                       NacrePlan *plan);
void *front_create(NacreRun *run);
void front_destroy(void *self);
void front_begin(void *self, NacreFile *from, const NacreCase *from_case);
void front_save(void *self, NacreFile *checkpoint);
void front_load(void *self, NacreFile *checkpoint);
double front_step_limit(void *self);
void front_step(void *self, double time, double dt);
void front_diagnose(void *self, NacreValues *values, double *const *fields);
void front_snapshot(void *self, NacreFile *file);
const char *front_unsettled(void *self, const NacreValues *series, bool vanished);
void front_finish(void *self, const double *const *means, NacreFile *file);
const char *front_blow_up_cause(void *self);
