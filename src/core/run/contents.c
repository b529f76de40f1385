#include "core/run/contents.h"

#include "core/files/disk.h"
#include "core/files/seal.h"
#include "core/run/inputs.h"
#include "core/run/summary.h"
#include "nacre/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void visit_folder(const char *folder, NacreVisitor *visit, void *context) {
  DIR *listing = opendir(folder);
  if (!listing)
    return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    NACRE_SCOPED char *path = nacre_format("%s/%s", folder, entry->d_name);
    visit(path, context);
  }
  closedir(listing);
}

typedef struct {
  NacreVisitor *visit;
  void *context;
} Visit;

static void visit_if_named(const char *path, void *inner) {
  const Visit *visit = inner;
  if (*basename(path) != '.')
    visit->visit(path, visit->context);
}

void nacre_folder_visit_recordings(const char *folder, NacreVisitor *visit, void *context) {
  NACRE_SCOPED char *probes = nacre_format("%s/" NACRE_PROBES, folder);
  NACRE_SCOPED char *slices = nacre_format("%s/" NACRE_SLICES, folder);
  visit(probes, context);
  visit_folder(slices, visit_if_named, &(Visit){visit, context});
}

static void visit_within(const char *folder, void *inner) {
  const Visit *visit = inner;
  visit_folder(folder, visit->visit, visit->context);
}

static void visit_run(const char *folder, NacreVisitor *visit, void *context) {
  NACRE_SCOPED char *snapshots = nacre_format("%s/snapshots", folder);
  visit_folder(folder, visit, context);
  visit_folder(snapshots, visit, context);
  nacre_folder_visit_recordings(folder, visit_within, &(Visit){visit, context});
}

static const char *ending_of(const char *path) {
  const char *dot = strrchr(basename(path), '.');
  return dot ? dot : "";
}

static char *with_ending(const char *path, const char *ending) {
  return nacre_format("%.*s%s", (int)(strlen(path) - strlen(ending_of(path))), path, ending);
}

static bool begins_with(const char *path, const char *mark) {
  char head[32] = "";
  FILE *file = fopen(path, "re");
  if (!file)
    return false;
  bool empty = !fgets(head, sizeof head, file) && !ferror(file);
  fclose(file);
  return empty || nacre_starts_with(head, mark);
}

// Also sets *step to the file's, or to NAN.
static bool is_own_hdf5(const char *path, double *step) {
  NacreFile *file = nacre_file_open(MPI_COMM_SELF, path);
  NACRE_SCOPED char *version = nacre_file_text(file, "nacre_version");
  *step = nacre_file_number(file, "step");
  nacre_file_close(file);
  return version;
}

static bool is_view(const char *path) {
  return nacre_word_position(".xdmf .view", ending_of(path)) >= 0;
}

static bool is_own(const char *path) {
  const char *ending = ending_of(path);
  if (!strcmp(ending, ".json")) {
    json_auto_t *root = json_load_file(path, 0, NULL);
    return *nacre_json_text(root, "nacre_version");
  }
  if (!strcmp(ending, ".yaml"))
    return begins_with(path, NACRE_CASE_MARK);
  if (!strcmp(ending, ".txt"))
    return begins_with(path, "Nacre ");
  NACRE_SCOPED char *shown = is_view(path) ? with_ending(path, ".h5") : nacre_copy(path);
  NACRE_SCOPED char *seal = nacre_seal_read(shown);
  return seal || is_own_hdf5(shown, &(double){0});
}

bool nacre_may_replace(const char *path, char **error) {
  return !nacre_disk_exists(path) || is_own(path) ||
         nacre_set_error(error,
                         "%s was not written by Nacre, and a run there could replace it: "
                         "move it, or give -o another folder",
                         path);
}

typedef struct {
  const NacreCase *c;
  char **error;
} Inspection;

// Each model names its own HDF5 files, so any of them could be in the way.
static void inspect(const char *path, void *context) {
  const Inspection *inspection = context;
  bool named = nacre_word_position("case.yaml summary.json log.txt", basename(path)) >= 0;
  if (named || !strcmp(basename(path), "series.h5") || is_view(path) ||
      (!strcmp(ending_of(path), ".h5") && !nacre_inputs_include(inspection->c, path)))
    nacre_may_replace(path, inspection->error);
}

bool nacre_folder_is_clear(const char *folder, const NacreCase *c, char **error) {
  visit_run(folder, inspect, &(Inspection){c, error});
  return !*error;
}

static void remove_partial(const char *path, void *context) {
  (void)context;
  if (nacre_disk_is_partial(path))
    unlink(path);
}

void nacre_folder_tidy(const char *folder) {
  visit_run(folder, remove_partial, NULL);
}

typedef struct {
  double last_step, latest;
  char *latest_path;
} Cut;

static void discard_if_later(const char *path, void *context) {
  Cut *cut = context;
  const char *name = basename(path);
  char *ending;
  double named = (double)strtoll(name, &ending, 10), stored;
  if (ending - name < 10 || strcmp(ending, ".h5") != 0 ||
      (named <= cut->last_step && named <= cut->latest) || !is_own_hdf5(path, &stored) ||
      stored != named)
    return;
  if (named <= cut->last_step) {
    free(cut->latest_path);
    *cut = (Cut){cut->last_step, named, nacre_copy(path)};
    return;
  }
  const char *endings[] = {".xdmf", ".view", ".h5"};
  for (size_t k = 0; k < NACRE_COUNT(endings); k++) {
    NACRE_SCOPED char *file = with_ending(path, endings[k]);
    unlink(file);
  }
}

char *nacre_folder_discard_after(const char *folder, int64_t step) {
  Cut cut = {(double)step, -1};
  visit_folder(folder, discard_if_later, &cut);
  return cut.latest_path;
}
