#include "models/chimera/steady/branch.h"

static const double LONGEST_STEP = 0.2, SHORTEST_STEP = 1e-6, LEAST_COSINE = 0.97;

bool branch_start(Branch *branch, const Profile *profile, int parameter, double way) {
  *branch = (Branch){*profile, parameter, .step = LONGEST_STEP / 4};
  branch->tangent[parameter] = copysign(1, way);
  return profile_solve(&branch->profile, parameter, branch->tangent);
}

// A step must turn little and land near its aim, or it may have jumped to another curve.
static bool is_close(const Branch *from, const Branch *to) {
  double cosine = 0, chord = 0;
  for (int i = 0; i < MOST_NUMBERS; i++) {
    cosine += from->tangent[i] * to->tangent[i];
    chord += pow(to->profile.u[i] - from->profile.u[i], 2);
  }
  return cosine > LEAST_COSINE && sqrt(chord) < 1.01 * from->step;
}

bool branch_advance(Branch *branch) {
  while (branch->step > SHORTEST_STEP) {
    Branch next = *branch;
    for (int i = 0; i < MOST_NUMBERS; i++)
      next.profile.u[i] += next.step * next.tangent[i];
    int iterations = profile_solve(&next.profile, next.parameter, next.tangent);
    if (iterations && is_close(branch, &next) && profile_is_chimera(&next.profile)) {
      *branch = next;
      if (iterations <= 3)
        branch->step = fmin(1.5 * next.step, LONGEST_STEP);
      return true;
    }
    branch->step /= 2;
  }
  return false;
}

bool branch_between(const Branch *from, const Branch *to, double share, Branch *point) {
  *point = *from;
  for (int i = 0; i < MOST_NUMBERS; i++) {
    point->tangent[i] = to->profile.u[i] - from->profile.u[i];
    point->profile.u[i] += share * point->tangent[i];
  }
  return profile_solve(&point->profile, point->parameter, point->tangent);
}

// The Illinois form of false position.
bool branch_locate(const Branch *from, const Branch *to, BranchMeasure *measure,
                   const void *context, double tolerance, Branch *point) {
  double kept = 0, latest = 1, at_kept = measure(from, context), at_latest = measure(to, context);
  *point = *to;
  for (int tries = 0; tries < 60 && at_latest != 0 && fabs(latest - kept) > tolerance; tries++) {
    double share = latest + (kept - latest) * at_latest / (at_latest - at_kept);
    if (!branch_between(from, to, share, point))
      return false;
    double value = measure(point, context);
    if ((value < 0) != (at_latest < 0)) {
      kept = latest;
      at_kept = at_latest;
    } else {
      at_kept /= 2;
    }
    latest = share;
    at_latest = value;
  }
  return true;
}

double branch_excess(const Branch *point, const void *context) {
  const Mark *mark = context;
  return point->profile.u[mark->index] - mark->value;
}

double branch_derivative(const Branch *point, const void *context) {
  const Mark *mark = context;
  return point->tangent[mark->index];
}
