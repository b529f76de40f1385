#include "core/evolution/schedule.h"

#include <math.h>

// Lets 3 * 0.1 and 0.3 count as the same time.
static const double GENEROUS = 1 + 1e-12;

bool nacre_moment_reached(NacreMoment mark, NacreMoment now) {
  return now.time * GENEROUS >= mark.time || now.step >= mark.step;
}

NacreWindow nacre_window_of(const NacreCase *c) {
  double from = nacre_case_number_or(c, "time.average_from", NAN);
  double end = nacre_case_number_or(c, "time.end", INFINITY);
  if (!isnan(from))
    return (NacreWindow){{from, INFINITY}, false, end};
  return (NacreWindow){{end / 2, nacre_case_number_or(c, "time.steps", INFINITY) / 2},
                       nacre_case_is(c, "time.average_from", "auto"),
                       end};
}

bool nacre_interval_passed(double interval, double before, double now) {
  return now - before >= interval ||
         floor(now * GENEROUS / interval) > floor(before * GENEROUS / interval);
}

// Past a million steps the stride doubles whenever the run does, so that the series of a week of
// tiny steps still fits in memory: each doubling adds 50,000 samples.
bool nacre_step_is_written(int64_t step) {
  int64_t stride = 10;
  while (step > 100000 * stride)
    stride *= 2;
  return step % stride == 0;
}

bool nacre_step_is_averaged(int64_t step, double longest) {
  return step % (longest >= 10 ? 10 : longest >= 5 ? 5 : longest >= 2 ? 2 : 1) == 0;
}

// At most a sixteenth of the run apart, so that their cost grows as its logarithm.
bool nacre_step_is_checked(int64_t step) {
  int64_t stride = 40;
  while (step >= 32 * stride)
    stride *= 2;
  return step % stride == 0;
}
