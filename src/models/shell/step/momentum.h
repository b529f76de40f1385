// Angular momentum, which the toroidal modes of degree 1 carry.
#pragma once

#include "models/shell/shell.h"

// Adds a panel's part of the volume mean of r × u to `momentum`, as x, y and z.
void shell_add_momentum(const Shell *s, const NacrePanel *panel, double momentum[3]);

// Where no torque acts, restores the exact angular momentum at `time` by a rigid rotation.
void shell_conserve_momentum(const Shell *s, const NacrePanel *panel, double time);
