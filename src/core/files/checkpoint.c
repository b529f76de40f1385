#include "core/files/checkpoint.h"

#include "core/files/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <unistd.h>

// A hard link keeps checkpoint.h5 present throughout. Where there are none it is renamed, and a job
// that is killed just then resumes from that name.
static void keep_previous(const char *folder, const char *newest, char **error) {
  NACRE_SCOPED char *previous = nacre_format("%s/" NACRE_PREVIOUS_CHECKPOINT, folder);
  if (!nacre_disk_exists(newest))
    return;
  unlink(previous);
  if (link(newest, previous) && rename(newest, previous))
    nacre_disk_error(error, "write", previous);
}

bool nacre_checkpoint_publish(NacreFile *file, const char *folder, char **error) {
  if (nacre_file_complete_sealed(file) && !nacre_rank(file->comm))
    keep_previous(folder, file->path, &file->error);
  return nacre_file_publish(file, error);
}

bool nacre_checkpoint_exists(MPI_Comm comm, const char *folder) {
  NACRE_SCOPED char *newest = nacre_format("%s/" NACRE_CHECKPOINT, folder);
  NACRE_SCOPED char *previous = nacre_format("%s/" NACRE_PREVIOUS_CHECKPOINT, folder);
  return nacre_share_exists(comm, newest) || nacre_share_exists(comm, previous);
}

NacreFile *nacre_checkpoint_open(MPI_Comm comm, const char *path, char **passed_over) {
  bool folder = nacre_share(comm, nacre_disk_is_folder(path));
  NACRE_SCOPED char *name = nacre_format("%s%s", path, folder ? "/" NACRE_CHECKPOINT : "");
  NACRE_SCOPED char *previous_name = nacre_format("%s/" NACRE_PREVIOUS_CHECKPOINT, path);
  NacreFile *newest = nacre_file_open_sealed(comm, name, "checkpoint");
  bool lost = newest->damaged || (newest->error && !nacre_share_exists(comm, name));
  if (!folder || !lost || !nacre_share_exists(comm, previous_name))
    return newest;
  NacreFile *previous = nacre_file_open_sealed(comm, previous_name, "checkpoint");
  if (previous->error) {
    nacre_append(&newest->error, "; and %s", previous->error);
    nacre_file_close(previous);
    return newest;
  }
  *passed_over = nacre_copy(newest->error);
  nacre_file_close(newest);
  return previous;
}

void nacre_checkpoint_set_aside(const char *folder) {
  NACRE_SCOPED char *newest = nacre_format("%s/" NACRE_CHECKPOINT, folder);
  NACRE_SCOPED char *aside = nacre_format("%s/checkpoint.damaged.h5", folder);
  rename(newest, aside);
}

char *nacre_last_snapshot(MPI_Comm comm, const char *folder) {
  NACRE_SCOPED char *name = nacre_format("%s/" NACRE_CHECKPOINT, folder);
  NacreFile *checkpoint = nacre_file_open(comm, name);
  double step = nacre_file_number(checkpoint, "step");
  nacre_file_close(checkpoint);
  if (isnan(step))
    return NULL;
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SNAPSHOT, folder, (long long)step);
  return nacre_share_exists(comm, path) ? nacre_copy(path) : NULL;
}
