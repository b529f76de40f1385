// Paths that advance together, over all of a run's ranks. Every function is collective.
#pragma once

#include "models/tdgl/observables.h"
#include "models/tdgl/slab.h"
#include "nacre/timers.h"

typedef struct {
  MPI_Comm comm, slab_comm;
  NacreTimers *timers;
  int stage, group;
  Slab slab;
  int64_t total, first, count; // All the paths; and this rank's.
  Path *paths;
  double *integrals, (*moments)[2]; // The paths', end to end.

  int64_t step; // Counts the noise, and includes the steps that are still waiting.
  int waiting;
  bool measured; // Whether the paths' moments are up to date.
  double dt[MOST_STEPS_AT_ONCE];
} Ensemble;

// It has room for `paths` paths, and holds none yet. The ranks must be those of tdgl_layout.
Ensemble *tdgl_ensemble_create(MPI_Comm comm, NacreTimers *timers, const Equation *equation,
                               int64_t paths);
void tdgl_ensemble_destroy(Ensemble *e);

// Starts `total` paths from a uniform field. Path i has the noise of `seed` and streams[i] or,
// without those, of stream first_stream + i.
void tdgl_ensemble_begin(Ensemble *e, int64_t total, double value, uint64_t seed,
                         uint64_t first_stream, const int64_t *streams);

// The step may wait for others, until tdgl_ensemble_catch_up, unless it is to be `observed`.
void tdgl_ensemble_step(Ensemble *e, double dt, bool observed);
void tdgl_ensemble_catch_up(Ensemble *e);

// Catches up, and gives rank 0 the records [path][theta] of paths that have run for `time`.
void tdgl_ensemble_observe(Ensemble *e, double time, Record *records);

// Whether this rank's paths have stayed finite. Not collective.
bool tdgl_ensemble_is_finite(const Ensemble *e);
