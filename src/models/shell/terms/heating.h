#pragma once

#include "models/shell/physics/physics.h"

// A scalar's rate of change gains its diffusivity times the formula, unless that is NULL.
void shell_add_heating(Physics *physics, int field, const Formula *formula);
