// Sealed files in a run's folder, and the progress of a long task, which is one of them.
#include "nacre/progress.h"

#include "core/files/seal.h"
#include "core/run/folder.h"
#include "core/run/run.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>
#include <unistd.h>

void nacre_run_publish_sealed(NacreRun *run, NacreFile *file) {
  NacreWork *work = nacre_work_of(run);
  bool root = !nacre_rank(run->comm);
  // A saved state must not lie in a folder that another case could still take.
  if (!(work->committed ? nacre_work_healthy(work) : nacre_work_commit(work)))
    nacre_set_error(&file->error, "%s", work->error ? work->error : run->input->refusal);
  NACRE_SCOPED char *path = nacre_copy(file->path), *before = root ? nacre_seal_read(path) : NULL;
  nacre_file_complete_sealed(file);
  if (!nacre_file_publish(file, &work->error))
    return;
  NACRE_SCOPED char *after = root ? nacre_seal_read(path) : NULL;
  work->saved_progress |= nacre_share(run->comm, !before || !after || strcmp(before, after) != 0);
}

NacreFile *nacre_run_open_sealed(NacreRun *run, const char *name) {
  NACRE_SCOPED char *path = nacre_format("%s/%s", nacre_work_of(run)->folder, name);
  NacreFile *file = nacre_file_open_sealed(run->comm, path, "sealed file");
  if (file->damaged)
    nacre_run_log(run, "warning: %s. Its work is done again", file->error);
  else if (file->error && nacre_share_exists(run->comm, path))
    nacre_run_fail(run, "cannot resume: %s", file->error);
  return file;
}

NacreFile *nacre_progress_open(NacreRun *run) {
  NacreFile *file = nacre_run_open_sealed(run, NACRE_PROGRESS);
  if (!file->error)
    nacre_case_destroy(nacre_require_same_as_file(nacre_work_of(run)->job, run->input, file));
  if (file->error || run->input->refusal) {
    nacre_file_close(file);
    return NULL;
  }
  nacre_run_log(run, "resuming from %s", file->path);
  return file;
}

void nacre_progress_close(NacreRun *run, NacreFile *file) {
  if (file && file->error)
    nacre_run_fail(run, "cannot resume: %s", file->error);
  nacre_file_close(file);
}

bool nacre_progress_due(NacreRun *run) {
  double every = nacre_case_number_or(run->input, "output.checkpoint_every", 1800);
  return nacre_share(run->comm, nacre_clock() >= nacre_work_of(run)->progress_saved_at + every);
}

NacreFile *nacre_progress_create(NacreRun *run) {
  return nacre_run_create_file(run, NACRE_PROGRESS);
}

void nacre_progress_publish(NacreRun *run, NacreFile *file) {
  nacre_run_publish_sealed(run, file);
  nacre_work_of(run)->progress_saved_at = nacre_clock();
}

void nacre_progress_discard(NacreWork *work) {
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_PROGRESS, work->folder);
  NACRE_SCOPED char *seal = nacre_rank(work->shown.comm) ? NULL : nacre_seal_read(path);
  if (seal)
    unlink(path);
}
