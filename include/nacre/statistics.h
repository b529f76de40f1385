// Errors for a model's own averages.
#pragma once

// The errors that a 95% interval reaches to either side.
#define NACRE_95 1.96

// The same when the variance has only so many degrees of freedom: Student's 97.5% point.
double nacre_student_point(double freedom);

// `values` are `count` means over equal, consecutive times, and the estimate rests on their
// `cosines` slowest cosine components: at most count - 1, and at most 56. It allows for its own
// uncertainty: the true mean lies within 1.96 errors of their mean in 95% of cases.
double nacre_error_of_mean(const double *values, int count, int cosines);
