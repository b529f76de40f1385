// The choice of each step. It depends on the case and the model's limit, and on nothing else.
#pragma once

#include "nacre/file.h"

typedef struct {
  // From the case. `fixed` is 0 for an adaptive step.
  double fixed, bound, end;
  // The step that the controller holds, which the last two of a run may fall short of.
  double nominal, largest;
  // Time is anchor + count * dt, so that it gathers no round-off while the step stays the same.
  double anchor, count, dt;
} NacreStepper;

double nacre_stepper_time(const NacreStepper *stepper);

// The time before the latest step.
double nacre_stepper_time_before(const NacreStepper *stepper);

// How far the time lies before the end: exactly 0 if only round-off parts them.
double nacre_stepper_remaining(const NacreStepper *stepper);

// Whether the model's stability limit is not a number, or has fallen out of all proportion.
bool nacre_stepper_collapsed(const NacreStepper *stepper, double limit);

// Takes a step under `limit`, and returns its size. INFINITY, and no step, if nothing bounds it.
double nacre_stepper_advance(NacreStepper *stepper, double limit);

// Collective.
void nacre_stepper_save(const NacreStepper *stepper, NacreFile *checkpoint);
void nacre_stepper_load(NacreStepper *stepper, NacreFile *checkpoint);
