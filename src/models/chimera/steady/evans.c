// A disturbance (a, b) e^(λt) of (h, h*) drives one of (z, z*), which leaves
//
//   a'' = a - (e^(-iα) a - e^(iα) z² b) / 2(λ - μ),    μ being the site's rate,
//
// and the same for b with every coefficient but λ conjugated. Two solutions have the right parity
// at x = 0. The six minors of that pair obey a linear system of their own, which stays accurate on
// long rings where the pair itself would fall into line.
#include "models/chimera/steady/evans.h"

#include "models/chimera/steady/ode.h"

// The minor on two of the rows a, b, A = a' and B = b'.
enum { MINOR_ab, MINOR_aA, MINOR_aB, MINOR_bA, MINOR_bB, MINOR_AB, MINORS };
enum { SIZE = 4 + 2 * MINORS };

typedef struct {
  Medium medium;
  double complex lambda;
} Problem;

NACRE_INLINE void derivative(const void *context, const double *y, double *result) {
  const Problem *problem = context;
  Site site = profile_derivative(&problem->medium, y, result);
  double complex lag = problem->medium.lag, mirror = times(lag, times(site.order, site.order));
  double complex gain = 0.5 * reciprocal(problem->lambda - site.rate);
  double complex other_gain = 0.5 * reciprocal(problem->lambda - conj(site.rate));
  double complex aa = 1 - times(gain, conj(lag)), ab = times(gain, mirror);
  double complex bb = 1 - times(other_gain, lag), ba = times(other_gain, conj(mirror));
  double complex m[MINORS];
  memcpy(m, y + 4, sizeof m);
  double complex change[MINORS] = {[MINOR_ab] = m[MINOR_aB] - m[MINOR_bA],
                                   [MINOR_aA] = times(ab, m[MINOR_ab]),
                                   [MINOR_aB] = m[MINOR_AB] + times(bb, m[MINOR_ab]),
                                   [MINOR_bA] = -m[MINOR_AB] - times(aa, m[MINOR_ab]),
                                   [MINOR_bB] = -times(ba, m[MINOR_ab]),
                                   [MINOR_AB] = times(aa, m[MINOR_aB]) + times(ab, m[MINOR_bB]) -
                                                times(ba, m[MINOR_aA]) - times(bb, m[MINOR_bA])};
  memcpy(result + 4, change, sizeof change);
}

double complex evans_function(const Profile *profile, Parity parity, double complex lambda,
                              double tolerance) {
  Problem problem = {profile_medium(profile), lambda};
  double y[SIZE] = {0}, span = profile_segment_length(profile);
  y[4 + 2 * (parity == EVEN ? MINOR_ab : MINOR_AB)] = 1;
  // The minors are kept small, so that their growth does not loosen the tolerance on h.
  double complex scale = 1;
  for (int k = 0; k < profile->segments; k++) {
    memcpy(y, &profile->u[NODES + 4 * k], 4 * sizeof *y);
    double norm = 0;
    for (int i = 4; i < SIZE; i++)
      norm += fabs(y[i]);
    for (int i = 4; i < SIZE; i++)
      y[i] /= 4 * norm;
    scale *= 4 * norm * exp(-2 * span); // Far from the spectrum they grow as e^(2x).
    if (!ode_advance(derivative, &problem, SIZE, y, span, tolerance))
      return NAN;
  }
  const double *last = y + 4 + 2 * (parity == EVEN ? MINOR_AB : MINOR_ab);
  return scale * CMPLX(last[0], last[1]);
}
