#include "models/chimera/steady/profile.h"

#include "models/chimera/steady/ode.h"
#include "nacre/base.h"
#include "nacre/lapack.h"

#include <stdlib.h>

static const double TOLERANCE = 1e-13, NUDGE = 1e-6, LONGEST_SEGMENT = 2;

Medium profile_medium(const Profile *profile) {
  const double *u = profile->u;
  return (Medium){u[FREQUENCY], cexp(I * u[LAG]),
                  u[AMPLITUDE] * cexp(I * (u[LAG] + u[FORCE_PHASE]))};
}

double profile_segment_length(const Profile *profile) {
  return exp(profile->u[LOG_LENGTH]) / (2 * profile->segments);
}

static void derivative(const void *medium, const double *y, double *result) {
  profile_derivative(medium, y, result);
}

// h and h' at `distance` past the start of a segment.
static void shoot(const Profile *profile, int segment, double distance, double y[4]) {
  Medium medium = profile_medium(profile);
  memcpy(y, &profile->u[NODES + 4 * segment], 4 * sizeof *y);
  if (!ode_advance(derivative, &medium, 4, y, distance, TOLERANCE))
    y[0] = y[1] = y[2] = y[3] = NAN;
}

static void shoot_to(const Profile *profile, double x, double y[4]) {
  double span = profile_segment_length(profile);
  int segment = (int)fmin(x / span, profile->segments - 1);
  shoot(profile, segment, x - segment * span, y);
}

Site profile_site(const Profile *profile, double x) {
  double y[4], unused[4];
  shoot_to(profile, fabs(remainder(x, exp(profile->u[LOG_LENGTH]))), y);
  Medium medium = profile_medium(profile);
  return profile_derivative(&medium, y, unused);
}

static bool is_locked(const Profile *profile, double share) {
  return creal(profile_site(profile, share * exp(profile->u[LOG_LENGTH]) / 2).rate) < 0;
}

bool profile_is_chimera(const Profile *profile) {
  return is_locked(profile, 0) && !is_locked(profile, 1);
}

double profile_coherent_fraction(const Profile *profile) {
  int cells = 16 * profile->segments;
  bool locked = is_locked(profile, 0);
  double fraction = 0;
  for (int k = 1; k <= cells; k++) {
    if (is_locked(profile, (double)k / cells) == locked)
      continue;
    double low = (k - 1.0) / cells, high = (double)k / cells;
    while (high - low > 1e-11) {
      double middle = (low + high) / 2;
      *(is_locked(profile, middle) == locked ? &low : &high) = middle;
    }
    fraction += locked ? low : -low;
    locked = !locked;
  }
  return fraction + locked;
}

void profile_divide(Profile *profile) {
  const Profile old = *profile;
  double half = exp(old.u[LOG_LENGTH]) / 2;
  profile->segments = (int)fmin(ceil(half / LONGEST_SEGMENT), MOST_SEGMENTS);
  for (int k = 1; k < profile->segments; k++)
    shoot_to(&old, k * half / profile->segments, &profile->u[NODES + 4 * k]);
}

// Equations 0 to 2 make h real and flat at x = 0. Four more join each segment to the next, and the
// last two make h flat at L/2. This sets those that one segment's end is in.
static void mismatch(const Profile *profile, int segment, double *equations) {
  double y[4], *own = equations + 3 + 4 * segment;
  shoot(profile, segment, profile_segment_length(profile), y);
  if (segment + 1 == profile->segments)
    memcpy(own, y + 2, 2 * sizeof *y);
  else
    for (int i = 0; i < 4; i++)
      own[i] = y[i] - profile->u[NODES + 4 * (segment + 1) + i];
}

// The derivative of the equations by number `index`, in a column that starts as zeros.
static void differentiate(const Profile *profile, int index, double *column) {
  int node = index - NODES, first = node < 0 ? 0 : node / 4;
  int end = node < 0 ? profile->segments : first + 1;
  // The equations are linear in the force, so a weak one is nudged as a strong one would be.
  double weakness = index == FORCE_PHASE ? fmin(1, profile->u[AMPLITUDE]) : 1;
  double nudge = fmin(NUDGE / weakness, 0.01), below[MOST_NUMBERS] = {0};
  Profile moved = *profile;
  for (int k = first; k < end; k++) {
    moved.u[index] = profile->u[index] + nudge;
    mismatch(&moved, k, column);
    moved.u[index] = profile->u[index] - nudge;
    mismatch(&moved, k, below);
  }
  for (int i = 0; i <= 4 * profile->segments; i++)
    column[i] = (column[i] - below[i]) / (2 * nudge);
  if (node > 0)
    column[node - 1] = node < 4 ? 1 : -1;
}

// The unknowns are the parameter, and then all numbers from Ω on.
static int index_of(int unknown, int parameter) {
  return unknown ? FREQUENCY + unknown - 1 : parameter;
}

// Moves the profile by one of Newton's steps, and returns the step's size.
static double improve(Profile *profile, int parameter, const double *direction, double *tangent) {
  int size = 4 * profile->segments + 2, pivots[MOST_NUMBERS], info;
  double *matrix = nacre_alloc((size_t)size * (size + 2), sizeof *matrix);
  double *step = matrix + size * size, *along = step + size, length = 0;
  for (int j = 0; j < size; j++) {
    differentiate(profile, index_of(j, parameter), matrix + j * size);
    matrix[j * size + size - 1] = direction[index_of(j, parameter)];
  }
  memcpy(step, &profile->u[NODES + 1], 3 * sizeof *step);
  for (int k = 0; k < profile->segments; k++)
    mismatch(profile, k, step);
  along[size - 1] = 1;
  dgesv_(&size, &(int){2}, matrix, &size, pivots, step, &size, &info);
  for (int j = 0; j < size; j++) {
    profile->u[index_of(j, parameter)] -= step[j];
    tangent[index_of(j, parameter)] = along[j];
    length += step[j] * step[j];
  }
  free(matrix);
  return info ? NAN : sqrt(length);
}

int profile_solve(Profile *profile, int parameter, double direction[MOST_NUMBERS]) {
  double tangent[MOST_NUMBERS] = {0}, allowed = 0.5;
  for (int iteration = 1; iteration <= 10; iteration++) {
    double step = improve(profile, parameter, direction, tangent);
    if (step < 1e-7) { // What is left is about its square.
      double norm = 0;
      for (int i = 0; i < MOST_NUMBERS; i++)
        norm += tangent[i] * tangent[i];
      for (int i = 0; i < MOST_NUMBERS; i++)
        direction[i] = tangent[i] / sqrt(norm);
      return iteration;
    }
    if (!(step < allowed))
      return 0;
    allowed = 0.7 * step;
  }
  return 0;
}

bool profile_settle(Profile *profile) {
  return profile_solve(profile, LAG, (double[MOST_NUMBERS]){[LAG] = 1});
}
