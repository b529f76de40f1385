// What a run's folder already holds, and what that means for a case aimed at it.
#pragma once

#include "core/run/job.h"

#define NACRE_SWEEP_INDEX "sweep.json"

// Defaults and full paths make a resolved case longer than the one that was typed.
enum { NACRE_MAX_STORED_BYTES = 16 * NACRE_MAX_CASE_BYTES };

// Collective. The case that `settings` give in `folder`, which may be used, new or NULL. Nothing
// is written. Never NULL: ask nacre_case_refused.
NacreCase *nacre_folder_resolve(NacreJob *job, MPI_Comm comm, const NacreSettings *settings,
                                const char *folder);

typedef enum { NACRE_TO_DO, NACRE_FAILED_BEFORE, NACRE_DONE } NacreFolderState;

// Collective. NACRE_DONE only if this case has finished there.
NacreFolderState nacre_folder_state(const NacreJob *job, MPI_Comm comm, const char *folder,
                                    const NacreCase *c);

// Seconds to wait for a lock: the ranks of a killed mpirun outlive it by about one.
enum { NACRE_LOCK_PATIENCE = 3 };

// Collective. Makes the folder and, if asked, locks it. Rank 0 gets the lock's descriptor in
// *descriptor, and the others -1.
bool nacre_folder_take(MPI_Comm comm, const char *folder, bool lock, double patience,
                       int *descriptor, char **error);

// Collective. The case that a checkpoint holds.
NacreCase *nacre_checkpoint_case(const NacreModel *const *models, NacreFile *checkpoint);

// Collective. Refuses `c` unless it can go on from the state in `file`. Returns that file's case.
NacreCase *nacre_require_same_as_file(const NacreJob *job, NacreCase *c, NacreFile *file);
