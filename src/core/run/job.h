// One invocation of the program: what its runs share, and what tells them all to stop.
#pragma once

#include "core/run/plan.h"

typedef struct {
  const NacreModel *const *models;
  double started;        // On nacre_clock.
  double deadline;       // When the scheduler's limit is near, or INFINITY.
  double next_run_began; // What a run measures its start-up from.
  NacreNodeMemory memory;
  int runs_at_once;
  bool lock;  // Whether to lock folders.
  bool quiet; // Whether a run's log stays off standard output.

  // Groups of ranks in a sweep share no communicator, so a signal spreads through this file.
  const char *stop_file;
  double stop_file_seen;
  bool stop_file_exists;
} NacreJob;

// Turns SIGTERM, SIGINT, SIGHUP, SIGUSR1 and SIGUSR2 into requests to stop.
void nacre_catch_signals(void);

// Collective.
NacreJob nacre_job_begin(MPI_Comm world, const NacreModel *const *models, double started);

typedef enum { NACRE_SIGNAL = 1, NACRE_WALL_LIMIT = 2, NACRE_SLURM_LIMIT = 4 } NacreStopReason;

// Why this rank would stop, as a set of reasons, if stopping takes `needed` seconds.
// Ranks may differ: combine their answers before acting on them.
int nacre_job_stop_reasons(NacreJob *job, MPI_Comm comm, double wall_limit, double needed);

const char *nacre_stop_reason_text(int reasons);
