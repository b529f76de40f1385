// The Evans function of a profile: analytic in λ off the essential spectrum, and zero exactly at
// the discrete eigenvalues of disturbances that are even, or odd, about x = 0.
#pragma once

#include "models/chimera/steady/profile.h"

typedef enum { EVEN, ODD } Parity;

// `tolerance` is that of the integration. The result is NAN if that fails.
double complex evans_function(const Profile *profile, Parity parity, double complex lambda,
                              double tolerance);
