// Checkpoint files: sealed with a checksum, renamed into place, and the one before kept.
#pragma once

#include "core/files/file.h"

#define NACRE_CHECKPOINT "checkpoint.h5"
#define NACRE_PREVIOUS_CHECKPOINT "checkpoint.previous.h5"
#define NACRE_SNAPSHOT "snapshots/%010lld.h5" // Of a step.

// Collective. Makes `file`, created at folder/NACRE_CHECKPOINT, the folder's checkpoint, and
// releases it. After a failure the folder's checkpoint is still the one it was.
bool nacre_checkpoint_publish(NacreFile *file, const char *folder, char **error);

// Collective. Whether the folder has a checkpoint file, whole or not.
bool nacre_checkpoint_exists(MPI_Comm comm, const char *folder);

// Collective. Opens the checkpoint at `path`, once its checksum holds. Given a folder, it takes the
// previous one if the newest is damaged or missing, and says so in *passed_over. One that cannot be
// read just now is an error. Never NULL: ask nacre_file_error.
NacreFile *nacre_checkpoint_open(MPI_Comm comm, const char *path, char **passed_over);

// Moves a damaged newest checkpoint out of the way, lest it displace the good one before it.
void nacre_checkpoint_set_aside(const char *folder);
