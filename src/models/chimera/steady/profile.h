// Patterns Z = z(x) e^(iΩt) that turn rigidly and are even about x = 0, for the exponential kernel.
// Their field h = G*z + ε e^(i(α+θ)) obeys h'' = h - z(h) - ε e^(i(α+θ)), and is real at x = 0.
#pragma once

#include "models/chimera/product.h"

#include <math.h>
#include <stdbool.h>

// A profile is one vector of numbers: ln L, α, ε, the force's phase θ, Ω, and then h and h' at the
// start of each segment of the half ring. Shooting over short segments keeps long rings well posed.
enum { LOG_LENGTH, LAG, AMPLITUDE, FORCE_PHASE, FREQUENCY, NODES };
enum { MOST_SEGMENTS = 16, MOST_NUMBERS = NODES + 4 * MOST_SEGMENTS };

typedef struct {
  int segments;
  double u[MOST_NUMBERS];
} Profile;

// The constants of a profile's equation.
typedef struct {
  double frequency;
  double complex lag, force; // e^(iα) and ε e^(i(α+θ))
} Medium;

// The state of the oscillators at one place.
typedef struct {
  double complex field, order; // h and z
  // The rate at which a disturbance of z grows if h is held: negative where the oscillators are
  // locked, and i times their frequency less Ω where they drift.
  double complex rate;
} Site;

// Sets the derivative of y = (h, h'). Of the two roots z, it takes the one that is stable where the
// oscillators lock, and inside the unit circle where they drift.
static inline Site profile_derivative(const Medium *medium, const double *y, double *derivative) {
  double complex h = CMPLX(y[0], y[1]);
  double frequency = medium->frequency, excess = square(h) - frequency * frequency;
  double root = sqrt(fabs(excess));
  double complex rate = excess > 0 ? -root : CMPLX(0, -copysign(root, frequency));
  double complex z = times(times(h, conj(medium->lag)), reciprocal(CMPLX(0, frequency) - rate));
  double complex curvature = h - z - medium->force;
  derivative[0] = y[2];
  derivative[1] = y[3];
  derivative[2] = creal(curvature);
  derivative[3] = cimag(curvature);
  return (Site){h, z, rate};
}

Medium profile_medium(const Profile *profile);
double profile_segment_length(const Profile *profile);

// The site at any x on the ring.
Site profile_site(const Profile *profile, double x);

// Whether the oscillators are locked at x = 0 and drift opposite it.
bool profile_is_chimera(const Profile *profile);

// The share of the ring on which the oscillators are locked.
double profile_coherent_fraction(const Profile *profile);

// Cuts a solution anew into segments that suit its length.
void profile_divide(Profile *profile);

// Newton's method for h, Ω and one `parameter`, within the plane through the guess that is normal
// to `direction`. That then becomes the unit tangent of the curve of solutions, pointing the same
// way. Returns the number of iterations, or 0 after a failure.
int profile_solve(Profile *profile, int parameter, double direction[MOST_NUMBERS]);

// The same with every parameter held.
bool profile_settle(Profile *profile);
