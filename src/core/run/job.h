// One invocation of the program: what its runs share, and what tells them all to stop.
#pragma once

#include "core/run/plan.h"

#include <jansson.h>

typedef struct {
  const NacreModel *const *models;
  double started;        // On nacre_clock.
  double slurm_end;      // The scheduler's limit on that clock, or INFINITY.
  double slurm_margin;   // How long before it the job should have ended.
  bool slurm_end_stands; // Whether the scheduler has been asked again, and has given no more time.
  double next_run_began; // What a run measures its start-up from.
  NacreNodeMemory memory;
  int runs_at_once;
  bool lock;            // Whether to lock folders.
  bool quiet;           // Whether a run's log stays off standard output.
  json_t *fingerprints; // Of the input files that have been read.

  // Groups of ranks in a sweep share no communicator, so a signal spreads through this file.
  const char *stop_file;
  double stop_file_seen;
  bool stop_file_exists;
} NacreJob;

// Turns SIGTERM, SIGINT, SIGHUP, SIGUSR1 and SIGUSR2 into requests to stop.
void nacre_catch_signals(void);

// Collective.
NacreJob nacre_job_begin(MPI_Comm world, const NacreModel *const *models, double started);
void nacre_job_end(NacreJob *job);

// False if the launcher has started several ranks, but MPI has not joined them into one world.
bool nacre_check_launcher(MPI_Comm world, char **error);

// Whether a signal has reached this rank or, as the first rank of `comm` learns, another group.
bool nacre_job_signalled(NacreJob *job, MPI_Comm comm);

typedef enum { NACRE_SIGNAL = 1, NACRE_WALL_LIMIT = 2, NACRE_SLURM_LIMIT = 4 } NacreStopReason;

// Why this rank would stop, as a set of reasons, if stopping takes `needed` seconds.
// Ranks may differ: combine their answers before acting on them.
int nacre_job_stop_reasons(NacreJob *job, MPI_Comm comm, double wall_limit, double needed);

const char *nacre_stop_reason_text(int reasons);
