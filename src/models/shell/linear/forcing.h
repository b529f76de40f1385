// A case's waves and sources, sorted into parts that each go as exp(i(mφ - ωt)).
//
// A range of frequencies multiplies every ω by one factor, its `scale`, which is otherwise 1.
#pragma once

#include "models/shell/linear/entries.h"
#include "models/shell/linear/mode.h"

typedef struct {
  int m;
  bool symmetric;
  double angular_frequency; // Not negative for m = 0.
  int degree;               // The highest that a wave has.
  Physics physics;          // Narrowed to the fields that it stirs.
} Forcing;

typedef struct {
  int count, highest_order; // The latter is of the sources.
  Forcing *parts;
  Physics physics; // Narrowed to the fields that any part stirs.
} Forcings;

// The physics must outlive them.
Forcings shell_forcings_create(const Physics *physics);
void shell_forcings_destroy(Forcings *forcings);

// The ω of the first wave or source that oscillates, or else 0.
double shell_leading_frequency(const Physics *physics);

// Adds a part's f to a vector, in M dx/dt = A x + f. The assembly must be of A + iωM.
void shell_add_forcing(const Forcings *forcings, const Forcing *part, double scale,
                       Assembly *assembly, double complex *vector);

// Adds its wall data to a solution.
void shell_add_wall_data(const Forcing *part, double scale, const Linear *linear, const Mode *mode);
