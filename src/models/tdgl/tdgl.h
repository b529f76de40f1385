// The state of a run, and the hooks of its tasks.
#pragma once

#include "models/tdgl/database.h"
#include "models/tdgl/ensemble.h"

typedef struct {
  NacreRun *run;
  Problem problem;
  Ensemble *ensemble;
  Table table;            // With room for all the paths.
  double start_amplitude; // The largest |phi| of another run's field that this one started from.

  // For the tasks that go batch by batch.
  int64_t paths_done;
  uint64_t seed; // Of the noise.
  // For an estimate: its database and, if it reruns that one's paths, their numbers.
  Database database;
  int64_t *picks;
} Tdgl;

// What differs between tasks. Each does its share of the model's hook with that name.
typedef struct {
  void (*plan)(const Problem *problem, NacrePlan *plan);
  void (*check_inputs)(MPI_Comm comm, NacreCase *c, const Problem *problem, NacreFile *from);
  void (*create)(Tdgl *t); // Optional.
  void (*start_from)(Tdgl *t, NacreFile *from);
  void (*save)(Tdgl *t, NacreFile *checkpoint);
  void (*load)(Tdgl *t, NacreFile *checkpoint);
  void (*step)(Tdgl *t, double dt);
  void (*finish)(Tdgl *t);
} TaskHooks;

extern const TaskHooks tdgl_evolve, tdgl_build, tdgl_estimate;

double tdgl_evolve_step_limit(const Tdgl *t);
void tdgl_evolve_diagnose(Tdgl *t, NacreValues *values);
void tdgl_evolve_view(NacreFile *file, NacreView *view);

// Running paths to their end a batch at a time, into the table. A step is one of time, for one
// batch.
void tdgl_batches_plan(const Problem *problem, NacrePlan *plan);
void tdgl_batches_step(Tdgl *t, double dt);
// Saving leaves the table to the caller.
void tdgl_batches_save(Tdgl *t, NacreFile *checkpoint);
void tdgl_batches_load(Tdgl *t, NacreFile *checkpoint);
// The part of the table that is filled.
Table tdgl_batches_table(const Tdgl *t);

#define TDGL_BLOW_UP_CAUSE                                                                         \
  "time.dt is too long for the cubic term, or physics.chi is 0 and nothing limits the growth"
