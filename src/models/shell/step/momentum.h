// Angular momentum, which the toroidal modes of degree 1 carry.
#pragma once

#include "models/shell/shell.h"

enum { AXIS_X, AXIS_Y, AXIS_Z };

// An axis's part of Z at degree 1, for a rotation of unit rate.
double shell_rigid_rotation(int axis, double r);

// Adds a panel's part of the volume mean of r × u to `momentum`, as x, y and z.
void shell_add_momentum(const Shell *s, const NacrePanel *panel, double momentum[3]);

// Where no torque acts, restores the exact angular momentum at `time` by a rigid rotation. A
// free wall counts as part of the whole, for the axial component alone.
void shell_conserve_momentum(const Shell *s, const NacrePanel *panel, double time);

// The rate at which a wall turns, from the panel that has degree 1 and order 0.
double shell_wall_rate(const Shell *s, const NacrePanel *panel, int wall);

// Adds the free walls' part to what is conserved, at the start.
void shell_count_wall_momentum(Shell *s);

// The viscous torque on a wall about an axis, given that axis's part of Z and ∂Z/∂r there.
double shell_torque(const Physics *physics, int wall, int axis, double z, double derivative);

typedef struct {
  double torque[3], rate; // The latter is about z.
} WallTurning;

// Collective. Adds to both walls' zeros.
void shell_measure_turning(const Shell *s, WallTurning turning[2]);
