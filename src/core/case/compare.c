// A case beside the one that a used folder holds.
#include "core/case/case.h"

#include "core/case/keys.h"
#include "core/files/disk.h"
#include "nacre/text.h"

#include <string.h>

static bool same_value(const NacreEntry *now, const NacreEntry *before) {
  if (!now || !before)
    return now == before;
  if (!strcmp(now->yaml, before->yaml))
    return true;
  // A project that has moved, files and all, is still the same project.
  if (now->key->type == NACRE_PATH)
    return !nacre_disk_exists(before->text) && !strcmp(basename(now->text), basename(before->text));
  bool same = now->count && now->count == before->count;
  for (size_t i = 0; same && i < now->count; i++)
    same = now->children[i].key == before->children[i].key &&
           same_value(&now->children[i], &before->children[i]);
  return same;
}

static bool is_given(const NacreEntry *entry) {
  return entry && entry->layer != NACRE_DEFAULT;
}

bool nacre_case_repeats(const NacreCase *c, const NacreCase *stored) {
  bool same = !stored->refusal && c->expect_count == stored->expect_count;
  const NacreKey *key;
  for (size_t i = 0; same && (key = nacre_key_at(c->model, i)); i++) {
    const NacreEntry *now = nacre_case_entry(c, key->name);
    const NacreEntry *before = nacre_case_entry(stored, key->name);
    same = same_value(now, before) || (!is_given(now) && !is_given(before)) ||
           nacre_word_position("time.wall_limit output.checkpoint_every", key->name) >= 0;
  }
  for (size_t i = 0; same && i < c->expect_count; i++)
    same = same_value(&c->expects[i], nacre_case_entry(stored, c->expects[i].name));
  return same;
}

void nacre_case_require_same_value(NacreCase *c, const NacreCase *stored, const char *name) {
  const NacreEntry *now = nacre_case_entry(c, name), *before = nacre_case_entry(stored, name);
  // A default for a key that the stored case lacks is a later release's, and means "as before".
  if (c->refusal || same_value(now, before) || (!before && now->layer == NACRE_DEFAULT))
    return;
  nacre_case_refuse(c, name,
                    "differs from %s, where it is %.200s. Only time, output and expect may change "
                    "on resuming: give -o a new folder, and initial.from to start from this run",
                    stored->source, before ? before->yaml : "not set");
}

void nacre_case_require_same(NacreCase *c, const NacreCase *stored) {
  if (stored->refusal)
    nacre_set_error(&c->refusal, "%s", stored->refusal);
  const NacreKey *key;
  for (size_t i = 0; !c->refusal && (key = nacre_key_at(c->model, i)); i++)
    if (!key->may_change && !nacre_name_within(key->name, "time") &&
        !nacre_name_within(key->name, "output"))
      nacre_case_require_same_value(c, stored, key->name);
}
