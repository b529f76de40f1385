// What a chain samples: a vector of independent standard normals. First come the coefficients of
// the prior's modes, and then one for each parameter that is unknown.
#pragma once

#include "models/darcy/flow/flow.h"

// Each is a shift from the stated value. For the three after the mean, it is of the logarithm.
typedef enum {
  MEAN,
  VARIANCE,
  LENGTH,     // Of both.
  ANISOTROPY, // Of length_x over length_y.
  SIDE_HEAD,  // The first of SIDES.
  RECHARGE = SIDE_HEAD + SIDES,
  PARAMETERS
} Parameter;

typedef struct {
  int modes, count;
  int place[PARAMETERS];        // In the vector, or 0 for a parameter that is known.
  double deviation[PARAMETERS]; // Of its prior.
} Unknowns;

Unknowns darcy_unknowns_read(const NacreCase *c, int modes);

static inline double shift_of(const Unknowns *u, const double *vector, int parameter) {
  return u->place[parameter] ? u->deviation[parameter] * vector[u->place[parameter]] : 0;
}

// Whether the unknown at a place is the variance or a length, which scale the modes.
static inline bool is_scale(const Unknowns *u, int place) {
  return place && (place == u->place[VARIANCE] || place == u->place[LENGTH] ||
                   place == u->place[ANISOTROPY]);
}

// Sets a gradient's entry from the derivative by the parameter's shift.
static inline void set_derivative(const Unknowns *u, int parameter, double value,
                                  double *gradient) {
  if (u->place[parameter])
    gradient[u->place[parameter]] = u->deviation[parameter] * value;
}

Shifts darcy_shifts(const Unknowns *unknowns, const double *vector);

// The logarithms of the factors on the two lengths.
void darcy_stretch(const Unknowns *unknowns, const double *vector, double stretch[2]);
