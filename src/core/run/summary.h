// summary.json, and JSON files in general.
#pragma once

#include "nacre/values.h"

#include <jansson.h>

typedef struct {
  const char *status;  // finished, stopped or failed.
  const char *message; // Why it failed, or NULL.
  const char *case_yaml;
  const NacreValues *results, *timing;
} NacreSummary;

bool nacre_summary_write(const char *folder, const NacreSummary *summary, char **error);

// NULL if the folder has none.
json_t *nacre_summary_read(const char *folder);

// Replaces a file with `value`, all at once.
bool nacre_json_write(const char *path, const json_t *value, char **error);

// The string under `key`, or "".
const char *nacre_json_text(const json_t *object, const char *key);
