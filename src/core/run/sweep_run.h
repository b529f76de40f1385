// Runs the members of a sweep.
#pragma once

#include "core/case/sweep.h"
#include "core/run/run.h"

// Collective. Runs `count` members from `first` on, one after another, as a task of a job array
// does. Other jobs may run others meanwhile.
NacreOutcome nacre_sweep_run_part(const NacreSweep *sweep, NacreJob *job, MPI_Comm comm,
                                  const char *folder, int first, int count, char **message);

// Collective. Runs all that is left, on groups of `group_size` ranks, or of a size that suits if
// that is 0. Members that fail are reported as they do.
NacreOutcome nacre_sweep_run(const NacreSweep *sweep, NacreJob *job, MPI_Comm comm,
                             const char *folder, int group_size, char **message);
