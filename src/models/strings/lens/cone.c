#include "models/strings/lens/cone.h"

#include "nacre/text.h"

#include <math.h>

// A string that winds round the box is endless, and one along the light may never leave the view.
enum { MOST_LAPS = 16 };

// One of a and b, followed along the string in units of lambda.
typedef struct {
  int64_t passed; // Links used up or begun.
  int direction, left;
} Mover;

// The steps that take the cut once round a loop. 0 if the string winds, or is not all here.
static size_t steps_round(const Stretch *stretch, int axis) {
  int64_t spans[3] = {0}, steps = 0;
  for (int64_t i = 0; stretch->each_way == stretch->links && i < stretch->links; i++) {
    steps += 1 + component(forward_mover(stretch->kinds[i]), axis);
    for (int k = 0; k < 3; k++)
      spans[k] += span(stretch->kinds[i], k);
  }
  return spans[0] || spans[1] || spans[2] ? 0 : steps;
}

Outcome strings_follow_cone(const Stretch *stretch, int sign, int axis, double extent,
                            double complex **steps, size_t *count) {
  Mover movers[2] = {0};
  double complex at = 0;
  size_t round = steps_round(stretch, axis);
  for (*count = 0;;) {
    for (int k = 0; k < 2; k++)
      for (Mover *mover = &movers[k]; !mover->left; mover->passed++) {
        if (mover->passed == stretch->each_way && stretch->each_way < stretch->links)
          return RAN_OUT;
        if (mover->passed == MOST_LAPS * stretch->links)
          return ENDED;
        int64_t passed = mover->passed % stretch->links;
        Kind kind = stretch->kinds[stretch->each_way + (sign > 0 ? passed : -1 - passed)];
        mover->direction = k ? backward_mover(kind) : forward_mover(kind);
        mover->left = 1 + (k ? -1 : 1) * component(mover->direction, axis);
      }
    double complex step = 0;
    for (Mover *mover = movers; mover < movers + 2; mover++) {
      step += CMPLX(component(mover->direction, (axis + 1) % 3),
                    component(mover->direction, (axis + 2) % 3));
      mover->left--;
    }
    NACRE_APPEND(*steps, *count) = step;
    if (square_through(at += step) > extent)
      return ENDED;
    if (*count == round)
      return CLOSED;
  }
}

Curve strings_join_steps(double complex *const steps[2], const size_t counts[2], double scale) {
  size_t count = counts[0] + counts[1];
  Curve curve = {0, nacre_alloc(count + 1, sizeof(double complex)),
                 nacre_alloc(count, sizeof(double))};
  // Off the lattice's lines and diagonals, so that no pixel's middle lies on the string.
  const double complex middle = CMPLX(1 / M_PI, 1 / (2 * M_PI));
  double complex at = 0, last = NAN;
  for (size_t k = 0; k < counts[0]; k++)
    at -= steps[0][k];
  curve.corners[0] = scale * (middle + at);
  for (size_t k = 0; k < count; k++) {
    double complex step = k < counts[0] ? steps[0][counts[0] - 1 - k] : steps[1][k - counts[0]];
    curve.pieces += step != last;
    at += last = step;
    curve.corners[curve.pieces] = scale * (middle + at);
    curve.masses[curve.pieces - 1] += 2 * scale;
  }
  return curve;
}
