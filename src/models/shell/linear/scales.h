// Estimates that start a search, and bounds that end one.
#pragma once

#include "models/shell/physics/physics.h"

// One order and symmetry, on one grid.
typedef struct {
  int m;
  bool symmetric;
  int nr, lmax;
} Sector;

// Grids get finer with each level. They are at least those that the case gives, as `least`.
enum { USUAL_LEVEL = 3, LEVELS = 10 };
Sector shell_sector(const Physics *physics, Sector least, int level);

// A first grid for waves of one angular frequency, with their layers on and between the walls.
Sector shell_wave_sector(const Physics *physics, Sector least, double frequency);

// The memory that refinement may take, given what its usual last grid does. The plan shows it.
#define SHELL_MOST_BYTES 100e9
double shell_memory_budget(double usual_bytes);

// Within a few times of the critical ones. The first is INFINITY if a positive Rayleigh number
// would make conduction in that scalar stable at every radius.
double shell_guess_rayleigh(const Physics *physics, int scalar);
int shell_guess_order(const Physics *physics);

// Whether rotation or a magnetic field singles out an axis. If not, a mode has one degree.
bool shell_has_axis(const Physics *physics);

// About the viscous decay rate of a convective mode of order m.
double shell_viscous_rate(const Physics *physics, int m);

// The measure of a small change in an eigenvalue near `value`. It is the viscous rate, except among
// the slow modes of a field that diffuses less than momentum, or of a boundary.
double shell_small_rate(const Physics *physics, int m, double complex value);

// The largest of the linear terms', or 0.
double shell_hartmann_number(const Physics *physics);

// No mode grows faster than the first. None that grows at `rate` or more oscillates faster than
// the second.
double shell_growth_bound(const Physics *physics);
double shell_frequency_bound(const Physics *physics, double rate);
