// Saving the work of a long `compute` or `start`, so that the next job goes on from it.
//
//   NacreFile *saved = nacre_progress_open(run);
//   if (saved) { read the state; nacre_progress_close(run, saved); }
//   while (work is left) {
//     do one unit of it, of a few seconds at most;
//     bool stopping = nacre_run_stopping(run);
//     if (stopping || nacre_progress_due(run)) {
//       NacreFile *file = nacre_progress_create(run);
//       write the state; nacre_progress_publish(run, file);
//     }
//     if (stopping) return;
//   }
//
// A stop gives exit status 75 only if this job has published a state that differs from the one
// before. Otherwise the next job would get no further, so the status is 1. All are collective.
#pragma once

#include "nacre/model.h"

// The state that an earlier job saved for this case, or NULL if there is none or it is damaged.
// It may come from another number of ranks.
NacreFile *nacre_progress_open(NacreRun *run);

// Closes that file. A failure in reading it fails the run.
void nacre_progress_close(NacreRun *run, NacreFile *file);

// Whether output.checkpoint_every has passed since the state was last saved.
bool nacre_progress_due(NacreRun *run);

NacreFile *nacre_progress_create(NacreRun *run);

// Makes the file the folder's progress.h5, which lasts until the run finishes.
void nacre_progress_publish(NacreRun *run, NacreFile *file);
