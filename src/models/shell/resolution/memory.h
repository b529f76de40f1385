#pragma once

// What the choices of grid and step remember: see resolution/. Checkpoints keep it as it lies, so
// all are doubles, and a new member needs a new format.
enum { SLOW_QUANTITIES = 3 };
typedef struct {
  double step_factor, step_error, next_try; // The share of the stable step to take, and why.
  double tried_at, step_tail; // The last try, and the radial error that the step then caused.
  double next_look, wait, last_energy; // The next step at which to look at the spectra.
  double least_lmax;                   // That holds the walls' patterns.
  double smoothed[2];                  // Each direction's error, over the last few looks.
  double calm_since[2], patience[2];   // In steps: how long a smaller size would have done,
  double has_shrunk[2];                // and how long it must before it is taken.
  double in_transient, span_start, span_looks;
  double span_sum[SLOW_QUANTITIES], last_mean[SLOW_QUANTITIES];
} Control;
