// Which steps are sampled, averaged and drawn. Each answer depends on the case and the step alone,
// so a resumed run gives the same ones.
#pragma once

#include "core/case/case.h"

// Averages begin with the first sample that has reached either of these.
typedef struct {
  double time, step;
} NacreWindow;

NacreWindow nacre_window_of(const NacreCase *c);
bool nacre_window_holds(NacreWindow window, double time, double step);

// Whether a step from `before` to `now` reached a multiple of `interval`.
bool nacre_interval_passed(double interval, double before, double now);

// Whether series_every: auto samples this step.
bool nacre_step_is_sampled(int64_t step);
