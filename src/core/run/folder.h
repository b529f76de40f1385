// What a run's folder already holds, and what that means for a case aimed at it.
#pragma once

#include "core/case/case.h"

#define NACRE_SWEEP_INDEX "sweep.json"

// Collective. The case that `settings` give in `folder`, which may be used, new or NULL. Nothing
// is written. Never NULL: ask nacre_case_refused.
NacreCase *nacre_folder_resolve(const NacreModel *const *models, MPI_Comm comm,
                                const NacreSettings *settings, const char *folder);

typedef enum { NACRE_TO_DO, NACRE_FAILED_BEFORE, NACRE_DONE } NacreFolderState;

// Collective. NACRE_DONE only if exactly this case has finished there.
NacreFolderState nacre_folder_state(MPI_Comm comm, const char *folder, const NacreCase *c);

// Seconds to wait for a lock: the ranks of a killed mpirun outlive it by about one.
enum { NACRE_LOCK_PATIENCE = 3 };

// Collective. Makes the folder and, if asked, locks it. Rank 0 gets the lock's descriptor in
// *descriptor, and the others -1.
bool nacre_folder_take(MPI_Comm comm, const char *folder, bool lock, double patience,
                       int *descriptor, char **error);

// Collective. The case that a checkpoint holds.
NacreCase *nacre_checkpoint_case(const NacreModel *const *models, NacreFile *checkpoint);
