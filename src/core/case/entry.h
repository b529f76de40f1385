// One value of a case, checked against its key.
#pragma once

#include "core/case/settings.h"
#include "nacre/case.h"

typedef struct NacreEntry {
  const NacreKey *key;
  char *name; // In full, as initial.temperature[0].l.
  char *origin;
  NacreLayer layer;
  char *yaml; // The value in its one standard spelling. Equal values have equal spellings.
  char *text; // A choice, a name, a formula or a path.
  bool formula;
  double real;     // NAN for a real key that holds one of its words, or a formula.
  int64_t integer; // Also a boolean, and the position of a choice.
  size_t count;
  struct NacreEntry *children; // A list's entries, or a record's fields.
} NacreEntry;

// Reads a setting as a value of `key`. The entry must be cleared afterwards, even on failure.
bool nacre_entry_read(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                      char **error);

// The same for a map with the fields of `key`.
bool nacre_entry_read_record(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                             char **error);

const NacreEntry *nacre_entry_field(const NacreEntry *record, const char *field);

// The part of a list that `path` leads to, as "[0].inner.pattern[1].l", or NULL. "" is the whole.
const NacreEntry *nacre_entry_part(const NacreEntry *entry, const char *path);

// Whether `key` declares the fields on such a path.
bool nacre_key_has_part(const NacreKey *key, const char *path);

void nacre_entry_clear(NacreEntry *entry);
