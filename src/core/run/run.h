// One case, from its settings to its summary.
#pragma once

#include "core/run/job.h"
#include "core/run/log.h"
#include "core/statistics/averages.h"

#define NACRE_PROGRESS "progress.h5"

// In rising order of what a sweep as a whole should report.
typedef enum {
  NACRE_FINISHED,
  NACRE_MISSED, // It reached its end, but not an `expect`.
  NACRE_FAILED,
  NACRE_REFUSED,
  NACRE_STALLED, // It was stopped before it could keep any new work.
  NACRE_STOPPED,
} NacreOutcome;

// Collective. Starts, resumes or extends the run in `folder`, or leaves a finished one alone.
// Unless it finishes or stops, *message says why not.
NacreOutcome nacre_run(NacreJob *job, MPI_Comm comm, const NacreSettings *settings,
                       const char *folder, char **message);

// ---- Shared by the files that carry out a run.

// A model sees only the first member.
typedef struct {
  NacreRun shown;
  NacreJob *job;
  const char *folder;
  NacrePlan plan;
  char *case_yaml;
  NacreLog log;
  NacreAverages *averages;
  size_t recording_count;
  struct NacreRecording **recordings;
  double began, wall_limit;
  bool committed; // Whether the folder has become this case's.
  int stop_reasons;
  int64_t first_step;  // That this job began from.
  bool saved_progress; // Whether this job has changed a sealed file.
  double progress_saved_at;
  char *error;
} NacreWork;

static inline NacreWork *nacre_work_of(NacreRun *run) {
  return (NacreWork *)run;
}

// Collective. Whether no rank has failed or refused the case. If one has, all now know why.
bool nacre_work_healthy(NacreWork *work);

// Collective. Marks the folder as holding this case, unfinished.
bool nacre_work_commit(NacreWork *work);

// Writes summary.json from rank 0.
void nacre_work_summarise(NacreWork *work, const char *status);

// Removes a finished run's progress.h5.
void nacre_progress_discard(NacreWork *work);

// Collective. Runs a task that evolves.
void nacre_evolve(NacreWork *work);

// Collective. Adds the stages and peak memory to the timing, and logs them.
void nacre_report_timing(NacreWork *work);
void nacre_report_results(NacreWork *work);

// Collective. Logs each expectation, and fails the run if one is missed.
bool nacre_report_expectations(NacreWork *work);
