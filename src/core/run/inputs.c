#include "core/run/inputs.h"

#include "core/files/disk.h"
#include "core/files/seal.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define LINE_START "# Input %s: "

typedef struct {
  size_t count;
  const NacreEntry **items;
} Paths;

static void add_paths(Paths *paths, const NacreEntry *entries, size_t count) {
  for (const NacreEntry *entry = entries; entry < entries + count; entry++) {
    if (entry->key && entry->key->type == NACRE_PATH && entry->text)
      NACRE_APPEND(paths->items, paths->count) = entry;
    add_paths(paths, entry->children, entry->count);
  }
}

static Paths paths_of(const NacreCase *c) {
  Paths paths = {0};
  add_paths(&paths, c->entries, c->count);
  return paths;
}

bool nacre_inputs_include(const NacreCase *c, const char *path) {
  NACRE_SCOPED char *absolute = nacre_disk_absolute(NULL, path);
  Paths paths = paths_of(c);
  bool found = false;
  for (size_t i = 0; i < paths.count; i++)
    found |= !strcmp(paths.items[i]->text, absolute);
  free(paths.items);
  return found;
}

// A sealed file has its checksum at hand.
static char *file_fingerprint(const char *path, int64_t size) {
  NACRE_SCOPED char *seal = nacre_seal_read(path);
  if (seal)
    return nacre_format("%lld bytes, sealed with %.8s", (long long)size, strrchr(seal, ' ') + 1);
  FILE *file = fopen(path, "rbe");
  if (!file)
    return NULL;
  Bytef block[1 << 16];
  unsigned long crc = 0;
  while (!feof(file) && !ferror(file))
    crc = crc32(crc, block, (uInt)fread(block, 1, sizeof block, file));
  bool read = !ferror(file);
  fclose(file);
  return read ? nacre_format("%lld bytes, crc32 %08lx", (long long)size, crc) : NULL;
}

// Another run is known by how far it has got, and by the keys that cannot change on resuming.
// Lines with a path, which is absolute and quoted, are left out so that it may move.
static char *run_fingerprint(const char *folder) {
  json_auto_t *summary = nacre_summary_read(folder);
  if (!summary)
    return NULL;
  unsigned long crc = 0;
  bool fixed = true;
  for (const char *line = nacre_json_text(summary, "case"), *end; (end = strchr(line, '\n'));
       line = end + 1) {
    NACRE_SCOPED char *section = nacre_format("%.*s", (int)strcspn(line, ": "), line);
    if (*section)
      fixed = nacre_word_position("# time output expect", section) < 0;
    if (fixed && !memmem(line, end - line, "\"/", 2))
      crc = crc32(crc, (const Bytef *)line, (uInt)(end - line));
  }
  const json_t *results = json_object_get(summary, "results");
  return nacre_format("a run at step %.0f, case crc32 %08lx",
                      json_number_value(json_object_get(results, "steps")), crc);
}

// A sweep asks for the same files many times, so the job remembers those that have not changed.
static char *fingerprint_of(NacreJob *job, const char *path) {
  struct stat status;
  if (stat(path, &status))
    return NULL;
  if (!S_ISREG(status.st_mode))
    return run_fingerprint(path);
  NACRE_SCOPED char *identity =
      nacre_format("%lld.%09ld %lld %s", (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                   (long long)status.st_size, path);
  if (!job->fingerprints)
    job->fingerprints = json_object();
  if (!json_object_get(job->fingerprints, identity)) {
    NACRE_SCOPED char *fingerprint = file_fingerprint(path, status.st_size);
    json_object_set_new_nocheck(job->fingerprints, identity, json_string(fingerprint));
  }
  return nacre_copy(json_string_value(json_object_get(job->fingerprints, identity)));
}

char *nacre_inputs_find(const char *text, const char *key) {
  NACRE_SCOPED char *start = nacre_format(LINE_START, key);
  const char *line = text ? strstr(text, start) : NULL;
  if (!line)
    return NULL;
  line += strlen(start);
  return nacre_format("%.*s", (int)strcspn(line, "\r\n"), line);
}

void nacre_inputs_set(NacreCase *c, const char *key, const char *fingerprint) {
  NACRE_SCOPED char *start = nacre_format(LINE_START, key);
  NACRE_SCOPED char *before = c->inputs ? c->inputs : nacre_copy("");
  const char *line = strstr(before, start), *at = line ? line : strchr(before, 0);
  c->inputs = nacre_format("%.*s", (int)(at - before), before);
  if (fingerprint)
    nacre_append(&c->inputs, "%s%s\n", start, fingerprint);
  nacre_append(&c->inputs, "%s", line ? strchr(line, '\n') + 1 : "");
}

// The state that a run starts from is read once, and its source is free to go on afterwards.
static bool is_start(const NacreEntry *entry) {
  return !strcmp(entry->name, "initial.from");
}

// In the order of their names, so that the text does not depend on how the case was typed.
static int by_name(const void *one, const void *other) {
  return strcmp((*(const NacreEntry *const *)one)->name, (*(const NacreEntry *const *)other)->name);
}

void nacre_inputs_identify(NacreJob *job, MPI_Comm comm, NacreCase *c, const char *stored) {
  Paths paths = paths_of(c);
  if (paths.count)
    qsort(paths.items, paths.count, sizeof(NacreEntry *), by_name);
  for (size_t i = 0; i < paths.count; i++) {
    const NacreEntry *entry = paths.items[i];
    NACRE_SCOPED char *fingerprint =
        nacre_rank(comm) || is_start(entry) ? NULL : fingerprint_of(job, entry->text);
    nacre_share_text(comm, &fingerprint);
    if (!fingerprint)
      fingerprint = nacre_inputs_find(stored, entry->name);
    nacre_inputs_set(c, entry->name, fingerprint);
  }
  free(paths.items);
}

void nacre_inputs_require_same(NacreCase *c, const char *stored, const char *source) {
  Paths paths = paths_of(c);
  for (size_t i = 0; i < paths.count; i++) {
    const NacreEntry *entry = paths.items[i];
    NACRE_SCOPED char *now = nacre_inputs_find(c->inputs, entry->name);
    NACRE_SCOPED char *before = nacre_inputs_find(stored, entry->name);
    if (now && before && strcmp(now, before) != 0 && !is_start(entry))
      nacre_case_refuse(c, entry->name,
                        "%s has changed since this run read it (%s in %s): put it back, or give "
                        "-o a new folder",
                        basename(entry->text), before, source);
  }
  free(paths.items);
}
