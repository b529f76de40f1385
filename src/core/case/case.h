// A case as core sees it: how it is resolved from settings, compared and printed.
#pragma once

#include "core/case/entry.h"
#include "nacre/model.h"

struct NacreCase {
  const NacreModel *model;
  const NacreTask *task;
  char *source; // The case file.
  size_t count;
  NacreEntry *entries;
  size_t expect_count;
  NacreEntry *expects; // Records named expect.RESULT.
  char *inputs;        // Lines of comment that identify the input files, or NULL.
  char *refusal;
};

// Checks settings against the keys of the model they name, and fills in defaults. `stored`, if not
// NULL, is the case that a used folder holds: it supplies omitted keys, and only keys under time,
// output and expect may differ from it. Never NULL: ask nacre_case_refused.
NacreCase *nacre_case_resolve(const NacreModel *const *models, const NacreSettings *settings,
                              const NacreSettings *stored);

// The case in `text`, as a checkpoint at `path` holds it. The model's check is not run again,
// because a later release might judge it differently.
NacreCase *nacre_case_recall(const NacreModel *const *models, const char *text, const char *path);

// Refuses `c` if it cannot continue a run of `stored`.
void nacre_case_require_same(NacreCase *c, const NacreCase *stored);

// The same, for one key.
void nacre_case_require_same_value(NacreCase *c, const NacreCase *stored, const char *name);

// Whether `c` asks for nothing that `stored` did not, whatever the limits on its jobs.
bool nacre_case_repeats(const NacreCase *c, const NacreCase *stored);

void nacre_case_destroy(NacreCase *c);

// Takes away the value of a key, if it has one.
void nacre_case_unset(NacreCase *c, const char *key);

// The entry of a key or of a part of a list, or NULL.
const NacreEntry *nacre_case_entry(const NacreCase *c, const char *name);

// The case as YAML. If `omit` is not NULL, defaults, the keys among its words and the lines
// on input files are left out.
char *nacre_case_yaml(const NacreCase *c, const char *omit);

// A line for each value that came from the stored case and is not a fixed default.
char *nacre_case_inherited(const NacreCase *c);

// The first line of that YAML, which tells it from a user's own file.
#define NACRE_CASE_MARK "# Resolved by Nacre"
