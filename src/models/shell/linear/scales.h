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

// What the eigenproblem of a sector allocates.
double shell_sector_bytes(const Physics *physics, Sector sector);

// Whether refinement may go on to a level. No sector ever needs more than SHELL_MOST_BYTES.
#define SHELL_MOST_BYTES 36e9
bool shell_level_fits(const Physics *physics, Sector least, int level);

// Within a few times of the critical ones. The first is INFINITY if a positive Rayleigh number
// would make conduction in that scalar stable at every radius.
double shell_guess_rayleigh(const Physics *physics, int scalar);
int shell_guess_order(const Physics *physics);

// About the viscous decay rate of a convective mode of order m: the measure of a small rate.
double shell_viscous_rate(const Physics *physics, int m);

// No mode grows faster than the first. None that grows at `rate` or more oscillates faster than
// the second.
double shell_growth_bound(const Physics *physics);
double shell_frequency_bound(const Physics *physics, double rate);
