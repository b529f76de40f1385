// Curves of chimeras as one parameter varies, followed by arclength so that folds do no harm.
#pragma once

#include "models/chimera/steady/profile.h"

typedef struct {
  Profile profile;
  int parameter;
  double tangent[MOST_NUMBERS], step;
} Branch;

// Starts at a solution, the way that changes the parameter with the sign of `way`.
bool branch_start(Branch *branch, const Profile *profile, int parameter, double way);

// Takes one step. False, with the branch where it was, at the end of the curve.
bool branch_advance(Branch *branch);

// The point at `share` of the way between two neighbours on a curve.
bool branch_between(const Branch *from, const Branch *to, double share, Branch *point);

// Finds where `measure` changes sign between two neighbours, to `tolerance` of the way.
typedef double BranchMeasure(const Branch *point, const void *context);
bool branch_locate(const Branch *from, const Branch *to, BranchMeasure *measure,
                   const void *context, double tolerance, Branch *point);

// Two measures: how far a number is past a value, and its derivative, which changes sign at a fold.
typedef struct {
  int index;
  double value;
} Mark;
BranchMeasure branch_excess, branch_derivative;
