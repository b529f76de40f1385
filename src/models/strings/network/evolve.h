// The hooks of task evolve, as nacre/model.h describes them.
#pragma once

#include "nacre/model.h"

void strings_evolve_check(NacreCase *c);
void strings_evolve_plan(NacreCase *c, int ranks, NacrePlan *plan);
void strings_evolve_check_start(NacreCase *c, const NacreCase *from_case);
void *strings_create(NacreRun *run);
void strings_destroy(void *self);
void strings_start(void *self, NacreFile *from, const NacreCase *from_case);
void strings_save(void *self, NacreFile *checkpoint);
void strings_load(void *self, NacreFile *checkpoint);
void strings_step(void *self, double time, double dt);
void strings_diagnose(void *self, NacreValues *values, double *const *fields);
void strings_snapshot(void *self, NacreFile *file);
void strings_finish(void *self, const double *const *means, NacreFile *file);
