// When the front passes evenly spaced marks, and the asymptotic speed that follows. The marks lie
// whole periods apart, so the front's pulsing leaves no trace in these times.
#pragma once

#include "models/front/flow.h"

typedef struct {
  double time, position, velocity;
} TrackPoint;

typedef struct {
  double spacing;
  int64_t count;
  double *times;
  double next_mark; // In spacings from x = 0.
  TrackPoint last;
} Passages;

Passages front_passages(const Flow *flow, TrackPoint first);
void front_passages_clear(Passages *passages);

// Whether the front may reach the next mark by `time`.
bool front_passage_is_near(const Passages *passages, double time);
void front_passages_follow(Passages *passages, TrackPoint now);

// Collective.
void front_passages_save(const Passages *passages, NacreFile *checkpoint);
Passages front_passages_load(NacreFile *checkpoint);

typedef struct {
  double speed, error;
} Asymptote;

// From the passages since the time `after`. Both are NAN until the front is old beside the
// reaction's `rate`, and has slowed its approach enough for a fit to hold.
Asymptote front_asymptote(const Passages *passages, double rate, double after);
