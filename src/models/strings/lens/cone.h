// Where the light cone cuts a string of the lattice. The string moves freely meanwhile, so the cut
// follows exactly from the a and b of its links.
#pragma once

#include "models/strings/lens/curve.h"
#include "models/strings/network/box.h"

// The links on both sides of a place on a string.
typedef struct {
  int64_t each_way, links; // The latter are the whole string's. Each way has at most those.
  Kind *kinds;
} Stretch;

typedef enum { RAN_OUT, ENDED, CLOSED } Outcome;

// Follows the cut one way (`sign`) and lists its steps on the sky, until it leaves the square,
// closes, or runs out of the stretch.
Outcome strings_follow_cone(const Stretch *stretch, int sign, int axis, double extent,
                            double complex **steps, size_t *count);

// Equal steps in a row make one piece.
Curve strings_join_steps(double complex *const steps[2], const size_t counts[2], double scale);
