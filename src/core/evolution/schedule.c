#include "core/evolution/schedule.h"

#include <math.h>

// Lets 3 * 0.1 and 0.3 count as the same time.
static const double GENEROUS = 1 + 1e-12;

NacreWindow nacre_window_of(const NacreCase *c) {
  double from = nacre_case_number_or(c, "time.average_from", NAN);
  if (!isnan(from))
    return (NacreWindow){from, INFINITY};
  return (NacreWindow){nacre_case_number_or(c, "time.end", INFINITY) / 2,
                       nacre_case_number_or(c, "time.steps", INFINITY) / 2};
}

bool nacre_window_holds(NacreWindow window, double time, double step) {
  return time * GENEROUS >= window.time || step >= window.step;
}

bool nacre_interval_passed(double interval, double before, double now) {
  return now - before >= interval ||
         floor(now * GENEROUS / interval) > floor(before * GENEROUS / interval);
}

// Past a million steps the stride doubles whenever the run does, so that the series of a week of
// tiny steps still fits in memory: each doubling adds 50,000 samples.
bool nacre_step_is_sampled(int64_t step) {
  int64_t stride = 10;
  while (step > 100000 * stride)
    stride *= 2;
  return step % stride == 0;
}
