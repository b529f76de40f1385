// What a case asks of the grid, the step and the window, from the sizes of its flow.
#pragma once

#include "models/front/flow.h"

// The deepest tail that doubles hold. A depth is −ln θ.
enum { DEEPEST = 690 };

typedef struct {
  double least_density, most_density, most_speed;
  double rate;  // Of the fastest reaction.
  double decay; // Of the tail ahead, were there no flow. A flow lengthens the tail.
  double speed; // A generous estimate, for a front from a steep start.
  // Points per unit length: the fewest that are safe, the default, and the first for an eigenvalue.
  double fewest, usual, coarse;
  double needed; // The default before it is rounded up, or raised to the least that any case gets.
  double period_rows; // Rows that hold one period of the flow well.
  double coarse_rows; // In a period, on the first grid for an eigenvalue.
} Scales;

Scales front_scales(const Flow *flow);

// Rows in a period, when y has `columns` points. The grid is square, unless the period is short.
double front_rows(const Flow *flow, const Scales *scales, double columns);

// The same for a mode, which has no front to resolve along x.
double front_mode_rows(const Flow *flow, const Scales *scales, double columns);

// A step that follows the growth of the tail to about 1e-5.
double front_accurate_step(const Scales *scales);

// How deep the tail of a start of this width must be kept.
double front_start_depth(const Scales *scales, double width);

// How deep a tail must be kept at `time`.
double front_depth(const Scales *scales, double start_depth, double time);

// A generous estimate of the length of one front's window.
double front_window_length(const Flow *flow, const Scales *scales, double depth, double time);
