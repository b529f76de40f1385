// What a new run starts from: initial.from, and the other inputs that only a fresh start reads.
#pragma once

#include "core/files/file.h"
#include "core/run/run.h"

// Both are NULL if the case has no initial.from.
typedef struct {
  NacreFile *checkpoint;
  NacreCase *c;
} NacreOrigin;

// Collective. Opens initial.from, and refuses the case unless a run may start from it.
NacreOrigin nacre_origin_open(const NacreJob *job, MPI_Comm comm, NacreCase *c);
void nacre_origin_close(NacreOrigin *origin);

// Collective. Refuses the case for whatever a fresh start would refuse it for, unless `folder`,
// which may be NULL, has a checkpoint to resume from. True if the case stands.
bool nacre_origin_check(const NacreJob *job, MPI_Comm comm, NacreCase *c, const char *folder);

// Notes in the run's case, results and log which state it starts from.
void nacre_origin_record(NacreWork *work, NacreFile *checkpoint);

// The same for a resumed run, from the text of the case in its own checkpoint.
void nacre_origin_recall(NacreWork *work, const char *stored);
