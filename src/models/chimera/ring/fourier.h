// Any kernel in O(N log N), by Fourier transforms.
#pragma once

#include "models/chimera/ring/kernel.h"
#include "models/chimera/ring/layout.h"

typedef struct Fourier Fourier;

// The length of the transforms: the ring's own if its factors are small, or else a padded one.
int64_t fourier_size(int64_t points);

// The memory that the fullest rank takes.
double fourier_bytes(int64_t points, int ranks);

// Collective. The layout has one row.
Fourier *fourier_create(MPI_Comm comm, const Layout *layout, const Kernel *kernel);
void fourier_destroy(Fourier *fourier);

// Collective. Convolves this rank's points, given as real and imaginary parts, with the kernel.
void fourier_apply(Fourier *fourier, double *const z[2], double *const coupling[2]);
