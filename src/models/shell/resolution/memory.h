// What the choices of grid and step remember. Checkpoints keep it as it lies, so all are doubles,
// and a new member needs a new format.
#pragma once

enum { SLOW_QUANTITIES = 3 };

typedef struct {
  double step_factor, step_error, next_try; // The share of the stable step to take, and why.
  double tried_at, step_tail; // The last try, and the radial error that the step then caused.
  double last_look, next_look, wait, last_energy; // The steps at which the spectra are looked at.
  double least_lmax;                              // That holds the walls' patterns.
  // By direction.
  double smoothed[2];           // The error, over about the last quarter of the run.
  double excess[2], surplus[2]; // The sums that call for a larger size, and for a smaller.
  double patience[2];           // The least surplus that will do, once a shrinking has been undone.
  double has_shrunk[2];
  double in_transient, span_start, span_steps;
  double span_sum[SLOW_QUANTITIES], last_mean[SLOW_QUANTITIES];
} Control;
