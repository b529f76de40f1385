// The ring's state, and its steps. With W = e^(-iα) G*z + ε e^(iΩt),
//
//   oscillators, z = e^(iφ):   ∂φ/∂t = Im(W z*)
//   field:                     ∂z/∂t = (W - W* z²) / 2
#pragma once

#include "models/chimera/physics.h"
#include "models/chimera/ring/fourier.h"
#include "models/chimera/ring/harmonics.h"
#include "models/chimera/ring/scan.h"

typedef struct {
  MPI_Comm comm;
  Physics physics;
  Layout layout;
  bool is_field;
  double spacing;
  double strength; // The integral of |G|.
  // Tiled arrays, of real and imaginary parts. Oscillators have only a first part of `state` and
  // `sum`: their phases, which are never wrapped.
  double *state[2], *sum[2], *z[2];
  // The exponential kernel has these two, and a user's own the rest, with one way to apply it.
  // Between steps, they and z belong to the state.
  Scan *scan;
  Flows *flows;
  Kernel kernel;
  Fourier *fourier;
  Harmonics *harmonics;
  double *coupling[2];
  double *memory;
} Ring;

// A case's layout for one rank, and the memory which that takes.
Layout ring_layout(const NacreCase *c, int ranks, int rank);
double ring_bytes(const NacreCase *c, int ranks);

// Whether the kernel is a series that is short enough to apply term by term.
bool ring_has_few_harmonics(const NacreCase *c);

void ring_create(Ring *ring, NacreRun *run);
void ring_destroy(Ring *ring);

// Collective. Refuses a bad kernel. Returns the integral of |G|, or 0 on too large a ring to sum.
double ring_check_kernel(MPI_Comm comm, NacreCase *c);

// Collective. Sets up a user's kernel, if there is one, before anything below. See kernel_read.
bool ring_couple(Ring *ring, NacreRun *run, NacreFile *checkpoint);

// No phase, of an oscillator or of the force, turns faster than this.
double ring_fastest_rate(const Ring *ring);

// Collective. Call it after setting the state.
void ring_refresh(Ring *ring);

// Collective. One step of the classical Runge-Kutta method.
void ring_step(Ring *ring, double time, double dt);

// The mean speed of the oscillators at each point, tiled. It is good until the next step.
const double *ring_frequencies(Ring *ring, double time);
