#include "core/run/sweep_folder.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "core/run/contents.h"
#include "core/run/folder.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

// A member that is STARTING holds its folder's lock, but has stored no case yet.
typedef enum { UNTOUCHED, STARTING, STARTED } Advance;

static bool has_case(const char *folder) {
  NACRE_SCOPED char *path = nacre_format("%s/case.yaml", folder);
  return nacre_disk_exists(path);
}

static json_t *read_index(const char *folder) {
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, folder);
  return json_load_file(path, 0, NULL);
}

static Advance furthest_member(const char *folder) {
  json_auto_t *index = read_index(folder);
  const json_t *members = json_object_get(index, "members");
  Advance furthest = UNTOUCHED;
  for (size_t i = 0; i < json_array_size(members) && furthest != STARTED; i++) {
    NACRE_SCOPED char *path =
        nacre_format("%s/%s", folder, nacre_json_text(json_array_get(members, i), "folder"));
    furthest = has_case(path) ? STARTED : nacre_disk_is_locked(path) ? STARTING : furthest;
  }
  return furthest;
}

static NacreCase *first_case(const NacreSweep *sweep, const NacreModel *const *models) {
  NacreSettings settings = nacre_sweep_settings(sweep, 0, "");
  NacreCase *c = nacre_case_resolve(models, &settings, NULL);
  nacre_settings_clear(&settings);
  return c;
}

static bool require_same(const NacreSweep *sweep, const NacreSweep *stored,
                         const NacreModel *const *models, char **error) {
  NacreCase *now = first_case(sweep, models), *before = first_case(stored, models);
  if (!now->refusal)
    nacre_case_require_same(now, before);
  nacre_case_destroy(before);
  return nacre_member_accepted(now, 0, error);
}

bool nacre_sweep_recall(NacreSweep *sweep, const NacreModel *const *models, MPI_Comm comm,
                        const char *folder, char **error) {
  Advance furthest = nacre_share(comm, nacre_rank(comm) ? 0 : (int)furthest_member(folder));
  NACRE_SCOPED char *path = nacre_format("%s/case.yaml", folder);
  if (furthest == UNTOUCHED || !nacre_share_exists(comm, path))
    return true;
  NACRE_SCOPED char *text = nacre_share_file(comm, path, NACRE_MAX_STORED_BYTES, NULL, error);
  NacreSettings settings = {0};
  NacreSweep stored = {0};
  // Members that have started are compared with their own folders, which also hold the defaults.
  bool good =
      text && nacre_settings_parse(&settings, text, strlen(text), path, NACRE_STORED, error) &&
      nacre_sweep_read(&stored, &settings, error) && nacre_sweep_inherit(sweep, &stored, error) &&
      (furthest == STARTED || require_same(sweep, &stored, models, error));
  nacre_sweep_clear(&stored);
  nacre_settings_clear(&settings);
  return nacre_agree(comm, error) && good;
}

char *nacre_member_folder(const NacreSweepFolder *home, int member) {
  return nacre_format("%s/%s", home->folder, nacre_sweep_name(home->sweep, member));
}

NacreCase *nacre_member_case(const NacreSweepFolder *home, int member) {
  NACRE_SCOPED char *folder = nacre_member_folder(home, member);
  NacreSettings settings = nacre_sweep_settings(home->sweep, member, home->folder);
  NacreCase *c = nacre_folder_resolve(home->job, home->comm, &settings, folder);
  nacre_settings_clear(&settings);
  return c;
}

bool nacre_member_accepted(NacreCase *c, int member, char **error) {
  bool accepted = !c->refusal || nacre_set_error(error, "%s (in member %d)", c->refusal, member);
  nacre_case_destroy(c);
  return accepted;
}

static void compare_index(const NacreSweepFolder *home, char **error) {
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, home->folder);
  NACRE_SCOPED char *yaml = nacre_format("%s/case.yaml", home->folder);
  bool used = has_case(home->folder); // Asked first, as it is written last.
  json_auto_t *index = read_index(home->folder);
  if (nacre_may_replace(path, error) && nacre_may_replace(yaml, error) && used && !index)
    nacre_set_error(error, "%s holds a case that is no sweep: give -o another folder",
                    home->folder);
  const json_t *members = json_object_get(index, "members");
  for (int member = 0; member < (int)json_array_size(members); member++) {
    const char *before = nacre_json_text(json_array_get(members, member), "folder");
    const char *now = nacre_sweep_name(home->sweep, member);
    if (!now || strcmp(before, now) != 0)
      nacre_set_error(
          error,
          "%s: sweep: member %d in %s is %s, and would now be %s. A used sweep can only "
          "gain members at its end: give -o another folder",
          home->sweep->base.source, member, home->folder, before, now ? now : "gone");
  }
}

bool nacre_sweep_check_index(const NacreSweepFolder *home, char **error) {
  if (!nacre_rank(home->comm))
    compare_index(home, error);
  return nacre_agree(home->comm, error);
}

// The first member that has started and has the value of `member` on `axis`, or -1. Past the last
// axis, any value will do.
static int started_sibling(const NacreSweepFolder *home, int member, size_t axis) {
  const NacreSweep *sweep = home->sweep;
  for (int other = 0; other < sweep->count; other++) {
    if (other == member || (axis < sweep->axes.count && nacre_sweep_value(sweep, axis, other) !=
                                                            nacre_sweep_value(sweep, axis, member)))
      continue;
    NACRE_SCOPED char *folder = nacre_member_folder(home, other);
    if (has_case(folder))
      return other;
  }
  return -1;
}

// Those that have started agree with each other, so one for each swept value stands for them all.
bool nacre_sweep_check_siblings(const NacreSweepFolder *home, int member, char **error) {
  for (size_t axis = 0; axis <= home->sweep->axes.count; axis++) {
    int other =
        nacre_share(home->comm, nacre_rank(home->comm) ? 0 : started_sibling(home, member, axis));
    if (other >= 0 && !nacre_member_accepted(nacre_member_case(home, other), other, error))
      return false;
  }
  return true;
}

bool nacre_sweep_is_stored(const NacreSweepFolder *home) {
  NACRE_SCOPED char *yaml = nacre_format("%s/case.yaml", home->folder), *error = NULL;
  NACRE_SCOPED char *text = nacre_share_file(home->comm, yaml, SIZE_MAX, NULL, &error);
  return text && !strcmp(text, home->sweep->case_yaml);
}

bool nacre_sweep_store(const NacreSweepFolder *home, char **error) {
  if (!nacre_sweep_check_index(home, error))
    return false;
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, home->folder);
  NACRE_SCOPED char *yaml = nacre_format("%s/case.yaml", home->folder);
  json_auto_t *index = json_pack("{s:i, s:s, s:O}", "format_version", NACRE_FORMAT_VERSION,
                                 "nacre_version", nacre_version, "members", home->sweep->members);
  if (!nacre_rank(home->comm) && nacre_json_write(path, index, error))
    nacre_disk_write(yaml, home->sweep->case_yaml, error);
  return nacre_agree(home->comm, error);
}
