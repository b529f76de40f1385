#include "core/run/folder.h"

#include "core/files/checkpoint.h"
#include "core/files/disk.h"
#include "core/run/contents.h"
#include "core/run/inputs.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

NacreCase *nacre_checkpoint_case(const NacreModel *const *models, NacreFile *checkpoint) {
  NACRE_SCOPED char *text = nacre_file_text(checkpoint, "case");
  return nacre_case_recall(models, text ? text : "", checkpoint->path);
}

NacreCase *nacre_require_same_as_file(const NacreJob *job, NacreCase *c, NacreFile *file) {
  NacreCase *stored = nacre_checkpoint_case(job->models, file);
  NACRE_SCOPED char *text = nacre_file_text(file, "case");
  nacre_case_require_same(c, stored);
  nacre_inputs_require_same(c, text, file->path);
  return stored;
}

// Collective. The text of the case that has finished in the folder, or NULL.
static char *finished_text(MPI_Comm comm, const char *folder) {
  json_auto_t *summary = nacre_rank(comm) ? NULL : nacre_summary_read(folder);
  bool finished = !strcmp(nacre_json_text(summary, "status"), "finished");
  char *text = finished ? nacre_copy(nacre_json_text(summary, "case")) : NULL;
  nacre_share_text(comm, &text);
  return text;
}

// Collective. Users may edit case.yaml, and a task without a checkpoint would not notice.
static void require_same_as_results(const NacreJob *job, MPI_Comm comm, const char *folder,
                                    NacreCase *c) {
  NACRE_SCOPED char *text = finished_text(comm, folder);
  NACRE_SCOPED char *path = nacre_format("%s/summary.json", folder);
  if (!text)
    return;
  NacreCase *finished = nacre_case_recall(job->models, text, path);
  nacre_case_require_same(c, finished);
  nacre_inputs_require_same(c, text, path);
  nacre_case_destroy(finished);
}

// The folder's case.yaml or, without one, the case inside its checkpoint or its summary.
static char *stored_text(MPI_Comm comm, const char *folder, const char *path, char **error) {
  NACRE_SCOPED char *index = nacre_format("%s/" NACRE_SWEEP_INDEX, folder);
  if (nacre_share_exists(comm, index)) {
    nacre_set_error(
        error, "%s holds a sweep, and this case is a single run: give -o another folder", folder);
    return NULL;
  }
  if (nacre_share_exists(comm, path)) {
    if (!nacre_rank(comm))
      nacre_may_replace(path, error);
    return nacre_share_file(comm, path, NACRE_MAX_STORED_BYTES, NULL, error);
  }
  if (!nacre_checkpoint_exists(comm, folder))
    return finished_text(comm, folder);
  NACRE_SCOPED char *passed_over = NULL;
  NacreFile *checkpoint = nacre_checkpoint_open(comm, folder, &passed_over);
  char *text = nacre_file_text(checkpoint, "case"); // If it is damaged, the run will say so.
  nacre_file_close(checkpoint);
  return text;
}

NacreCase *nacre_folder_resolve(NacreJob *job, MPI_Comm comm, const NacreSettings *settings,
                                const char *folder) {
  NACRE_SCOPED char *error = NULL, *path = folder ? nacre_format("%s/case.yaml", folder) : NULL;
  NACRE_SCOPED char *text = folder ? stored_text(comm, folder, path, &error) : NULL;
  NacreSettings stored = {0};
  if (text && !error)
    nacre_settings_parse(&stored, text, strlen(text), path, NACRE_STORED, &error);
  NacreCase *c = nacre_case_resolve(job->models, settings, text && !error ? &stored : NULL);
  nacre_settings_clear(&stored);
  if (error)
    nacre_set_error(&c->refusal, "%s", error);
  const NacreEntry *from = c->refusal ? NULL : nacre_case_entry(c, "initial.from");
  if (from && !text && from->layer != NACRE_CHAIN && !nacre_disk_exists(from->text))
    nacre_case_refuse(c, from->name, "no such file or folder");
  // A folder becomes a run's when its case.yaml is written.
  if (folder && !c->refusal && !nacre_rank(comm) && !nacre_disk_exists(path))
    nacre_folder_is_clear(folder, c, &c->refusal);
  if (nacre_agree(comm, &c->refusal) && text) { // Ranks may see different files.
    nacre_inputs_identify(job, comm, c, text);
    nacre_inputs_require_same(c, text, path);
    require_same_as_results(job, comm, folder, c);
    nacre_agree(comm, &c->refusal);
  }
  return c;
}

static NacreFolderState read_state(const NacreJob *job, const char *folder, const NacreCase *c) {
  json_auto_t *summary = nacre_summary_read(folder);
  const char *status = nacre_json_text(summary, "status"), *text = nacre_json_text(summary, "case");
  if (strcmp(status, "finished") != 0)
    return strcmp(status, "failed") ? NACRE_TO_DO : NACRE_FAILED_BEFORE;
  NacreCase *finished = nacre_case_recall(job->models, text, folder);
  bool done = nacre_case_repeats(c, finished);
  nacre_case_destroy(finished);
  return done ? NACRE_DONE : NACRE_TO_DO;
}

NacreFolderState nacre_folder_state(const NacreJob *job, MPI_Comm comm, const char *folder,
                                    const NacreCase *c) {
  return nacre_share(comm, nacre_rank(comm) ? 0 : (int)read_state(job, folder, c));
}

bool nacre_folder_take(MPI_Comm comm, const char *folder, bool lock, double patience,
                       int *descriptor, char **error) {
  *descriptor = -1;
  if (!nacre_rank(comm) && nacre_disk_make_folder(folder, error) && lock)
    *descriptor = nacre_disk_lock(folder, patience, error);
  return nacre_agree(comm, error);
}
