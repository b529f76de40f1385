// The work of pressure and normal stress on the flow through the walls.
#pragma once

#include "models/shell/diagnostics/profiles.h"

// Volume means.
typedef struct {
  double power;
  // What the rate of change of the kinetic energy has beside the power of W and Z's tendencies.
  double energy_change;
} TidePower;

// Collective.
TidePower shell_tide_power(const Shell *s);

// Takes the potential flow that has the tide's u_r on the walls from a panel of W.
void shell_remove_tide(const Shell *s, const NacrePanel *panel, double *w);
