// Which steps are sampled, averaged and drawn. Each answer depends on the case and the step alone,
// so a resumed run gives the same ones.
#pragma once

#include "core/case/case.h"

typedef struct {
  double time, step;
} NacreMoment;

// Whether `now` has reached either the time or the step of `mark`.
bool nacre_moment_reached(NacreMoment mark, NacreMoment now);

// Where the averages start, by time.average_from.
typedef struct {
  // The given time, or else half of the run's end: infinite if it has none.
  NacreMoment start;
  bool automatic; // Then `start` serves only a run that has not settled.
  double end;     // time.end, or infinite.
} NacreWindow;

NacreWindow nacre_window_of(const NacreCase *c);

// Whether a step from `before` to `now` reached a multiple of `interval`.
bool nacre_interval_passed(double interval, double before, double now);

// Whether series_every: auto writes this step.
bool nacre_step_is_written(int64_t step);

// Whether the averages sample this step: every tenth, or as many as keep the samples at most
// `longest` steps apart.
bool nacre_step_is_averaged(int64_t step, double longest);

// Whether a run with a goal asks at this step if it has been met. Such steps are averaged too.
bool nacre_step_is_checked(int64_t step);
