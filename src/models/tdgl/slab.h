// One rank's rows of a lattice, and how a path advances on them.
#pragma once

#include "models/tdgl/layout.h"

#include "nacre/lattice/lattice.h"

typedef struct {
  Equation equation;
  Layout layout;
  NacreLattice *lattice;
  int64_t first_row, rows;
  double *spare; // A window, or else a field, which changes places with those that it helps.
  double *sums, *squares; // Scratch, for a band.
  float *noise;
} Slab;

typedef struct {
  uint64_t seed, stream;
  double *field;
  // [theta][row]: of the row's sum over time; and the sums of the row and of its squares.
  double *integrals;
  double (*moments)[2];
} Path;

// Collective, over the ranks that share a lattice.
Slab tdgl_slab_create(MPI_Comm comm, const Equation *equation, Layout layout);
void tdgl_slab_destroy(Slab *slab);

// Row `row` of this rank's, at one theta.
double *tdgl_slab_row(const Slab *slab, double *field, int64_t row, int theta);

// Collective. Takes `count` steps of these sizes, with the noise of steps `first` onwards.
// The path that is `next` may come into cache meanwhile.
void tdgl_slab_advance(Slab *slab, Path *path, const Path *next, int64_t first, const double *dt,
                       int count, bool measure);

// Sets the path's moments. Advancing with `measure` does that too, while the rows are in cache.
void tdgl_slab_measure(Slab *slab, Path *path);
