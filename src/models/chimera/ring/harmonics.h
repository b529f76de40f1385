// A kernel of a few cosines in O(N): z is projected on each harmonic, and those are summed.
#pragma once

#include "models/chimera/ring/layout.h"

// With more cosines than this, Fourier transforms are quicker.
enum { MOST_HARMONICS = 7 };

typedef struct Harmonics Harmonics;

// The layout has one row. The `count` amplitudes must outlive the result.
Harmonics *harmonics_create(MPI_Comm comm, const Layout *layout, const double *amplitudes,
                            int count);
void harmonics_destroy(Harmonics *harmonics);

// Collective. Convolves this rank's points, given as real and imaginary parts, with the kernel.
// The padding of z must be 0.
void harmonics_apply(Harmonics *harmonics, double *const z[2], double *const coupling[2]);
