// What happens on the walls.
//
// Each variable has a simple condition built into its radial operators, with one datum for each
// wall and harmonic. That datum is the sum of three things:
//
//   what is imposed    a mean, and any patterns
//   waves              single harmonics that oscillate
//   an offset          an unknown of a Boundary
#pragma once

#include "models/shell/physics/field.h"
#include "nacre/complex.h"

// Adds to one row of the imposed data, from keys that may be NULL.
typedef struct {
  const char *key;     // A list of {l, m, amplitude}, or a formula.
  const char *map_key; // A file.
  int wall, row;
  int field;        // The scalar that it stirs, or -1.
  Formula *formula; // Set when it is added.
} Pattern;

// Adds amplitude × exp(-iωt) to one coefficient of a row, or for m = 0 the real part of that.
typedef struct {
  int row, l, m;
  double complex amplitude;
  double angular_frequency;
  int frequency_exponent; // Over a range of frequencies, the amplitude goes as this power of them.
} WallWave;

// Conditions that depend on the degree, tie variables together, or involve something that lives on
// the wall. For each harmonic a boundary has unknowns z, and probes q of the fluid at the walls:
//
//   ∂z/∂t = A (z, q) + f      for an unknown that evolves
//       0 = A (z, q) + f      for any other
//
// It is solved together with diffusion, and is part of the linear operator. Each f is a row of the
// imposed data, which patterns and waves can add to.
typedef struct {
  bool evolves;
  bool is_offset; // It adds to the datum of this variable on this wall.
  int variable, wall;
  const char *name; // Optional. A start from another run takes over that run's of the same name.
} WallUnknown;

typedef struct {
  int variable, wall, derivative; // The last is 0 or 1.
} WallProbe;

typedef struct {
  const char *name;
  int unknown_count, probe_count;
  const WallUnknown *unknowns;
  const WallProbe *probes;
  // Fills A, which starts as zeros: a row for each unknown, and columns for z and then q.
  void (*equations)(const void *data, const Physics *physics, int l, NacreMatrix a);
  const void *data;
  bool only_rotation;  // Its unknowns are 0 except at degree 1 and order 0.
  double slowest_rate; // Of its own modes, roughly. 0 if they are no slower than diffusion.
  // Set when it is added: where its rows start among all the unknowns, and among the imposed data.
  int first_unknown, first_imposed;
} Boundary;

void shell_add_pattern(Physics *physics, const NacreCase *c, Pattern pattern);
void shell_add_wave(Physics *physics, WallWave wave);

// Returns the boundary as it was added. A variable may have an offset or a probe in only one, even
// on different walls.
Boundary shell_add_boundary(Physics *physics, Boundary boundary);

// Whether a boundary probes the variable or sets its data.
bool shell_is_bounded(const Physics *physics, int variable);

// The mean that a pattern's list or formula gives to its wall.
double shell_pattern_mean(const Physics *physics, const NacreCase *c, const Pattern *pattern);

// How a wall's waves move it along itself: about its fastest speed, and their highest frequency.
typedef struct {
  double speed, angular_frequency;
} WallMotion;

WallMotion shell_wall_motion(const Physics *physics, int wall);
