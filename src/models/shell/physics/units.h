// The shell's mechanical units in SI, for the ocean whose rotation and depth a case gives.
#pragma once

#include "models/shell/physics/physics.h"

// D, ν/D², and ρν²D, which is also the unit of torque. All are 0 without an ocean.
typedef struct {
  double length, rate, energy;
} Units;

Units shell_units(const NacreCase *c, const Physics *physics);
