// Walls that turn about the axis.
#pragma once

#include "models/shell/physics/physics.h"

// Refuses a key that would turn a stress-free wall.
void shell_require_no_slip(NacreCase *c, const char *key, int wall);

// A wall's moment of inertia over the ocean's, or 0 if it is not free.
double shell_wall_inertia(const Physics *physics, int wall);

// The row among the wall unknowns that has what a free wall's Z has gained, or else -1.
int shell_spin_unknown(const Physics *physics, int wall);

// That unknown's rate of change, at degree 1 and order 0, for each unit of torque on the wall.
double shell_spin_gain(const Physics *physics, int wall);
