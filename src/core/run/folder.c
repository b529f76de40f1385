#include "core/run/folder.h"

#include "core/files/checkpoint.h"
#include "core/files/disk.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

NacreCase *nacre_checkpoint_case(const NacreModel *const *models, NacreFile *checkpoint) {
  NACRE_SCOPED char *text = nacre_file_text(checkpoint, "case");
  return nacre_case_recall(models, text ? text : "", checkpoint->path);
}

// The folder's case.yaml or, if only a checkpoint was brought along, the case inside that.
static char *stored_text(MPI_Comm comm, const char *folder, const char *path, char **error) {
  NACRE_SCOPED char *index = nacre_format("%s/" NACRE_SWEEP_INDEX, folder);
  if (nacre_share_exists(comm, index)) {
    nacre_set_error(
        error, "%s holds a sweep, and this case is a single run: give -o another folder", folder);
    return NULL;
  }
  if (nacre_share_exists(comm, path)) {
    // Defaults and full paths make a resolved case longer than the one that was typed.
    char *text = nacre_share_file(comm, path, (size_t)16 * NACRE_MAX_CASE_BYTES, NULL, error);
    if (text && !nacre_starts_with(text, NACRE_CASE_MARK))
      nacre_set_error(error,
                      "%s was not written by Nacre, and a run there would replace it: "
                      "give -o another folder",
                      path);
    return text;
  }
  if (!nacre_checkpoint_exists(comm, folder))
    return NULL;
  NACRE_SCOPED char *passed_over = NULL;
  NacreFile *checkpoint = nacre_checkpoint_open(comm, folder, &passed_over);
  char *text = nacre_file_text(checkpoint, "case"); // If it is damaged, the run will say so.
  nacre_file_close(checkpoint);
  return text;
}

NacreCase *nacre_folder_resolve(const NacreModel *const *models, MPI_Comm comm,
                                const NacreSettings *settings, const char *folder) {
  NACRE_SCOPED char *error = NULL, *path = folder ? nacre_format("%s/case.yaml", folder) : NULL;
  NACRE_SCOPED char *text = folder ? stored_text(comm, folder, path, &error) : NULL;
  NacreSettings stored = {0};
  if (text && !error)
    nacre_settings_parse(&stored, text, strlen(text), path, NACRE_STORED, &error);
  NacreCase *c = nacre_case_resolve(models, settings, text && !error ? &stored : NULL);
  nacre_settings_clear(&stored);
  if (error)
    nacre_set_error(&c->refusal, "%s", error);
  const NacreEntry *from = c->refusal ? NULL : nacre_case_entry(c, "initial.from");
  if (from && !text && from->layer != NACRE_CHAIN && !nacre_disk_exists(from->text))
    nacre_case_refuse(c, from->name, "no such file or folder");
  nacre_agree(comm, &c->refusal); // Ranks may see different files.
  return c;
}

NacreFolderState nacre_folder_state(MPI_Comm comm, const char *folder, const NacreCase *c) {
  json_auto_t *summary = nacre_rank(comm) ? NULL : nacre_summary_read(folder);
  NACRE_SCOPED char *yaml = nacre_case_yaml(c, NULL);
  const char *status = nacre_json_text(summary, "status");
  bool done = !strcmp(status, "finished") && !strcmp(nacre_json_text(summary, "case"), yaml);
  return nacre_share(comm, done                        ? NACRE_DONE
                           : !strcmp(status, "failed") ? NACRE_FAILED_BEFORE
                                                       : NACRE_TO_DO);
}

bool nacre_folder_take(MPI_Comm comm, const char *folder, bool lock, double patience,
                       int *descriptor, char **error) {
  *descriptor = -1;
  if (!nacre_rank(comm) && nacre_disk_make_folder(folder, error) && lock)
    *descriptor = nacre_disk_lock(folder, patience, error);
  return nacre_agree(comm, error);
}
