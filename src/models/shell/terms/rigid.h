// A source that has the shape of a rigid rotation, v × r: the Poincaré force of a moving axis, and
// the emf of a uniform field that changes.
#pragma once

#include "models/shell/physics/physics.h"

// A Cartesian vector's radial, southward and eastward parts.
static inline void shell_to_sphere(const double v[3], double cos_theta, double sin_theta,
                                   double cos_phi, double sin_phi, double out[3]) {
  const double outward = v[0] * cos_phi + v[1] * sin_phi;
  out[0] = outward * sin_theta + v[2] * cos_theta;
  out[1] = outward * cos_theta - v[2] * sin_theta;
  out[2] = v[1] * cos_phi - v[0] * sin_phi;
}

// Adds (v × r) cos(ωt + phase) to a field's sources. The exponent is as for a WallWave.
void shell_add_rigid_source(Physics *physics, int field, const double v[3],
                            double angular_frequency, double phase, int frequency_exponent);
