// What the user wrote, as dotted names with values, before any key table has been consulted.
#pragma once

#include "core/case/document.h"

// Where a value came from. Each layer overrides those before it.
typedef enum {
  NACRE_DEFAULT,
  NACRE_CHAIN, // A chained member's initial.from. The stored one wins, so folders can be moved.
  NACRE_STORED,
  NACRE_FILE,
  NACRE_COMMAND,
} NacreLayer;

typedef struct NacreSettings NacreSettings;

typedef struct {
  char *name;
  NacreNode value; // A scalar, a list or an empty map.
  NacreLayer layer;
  char *base; // The folder that a path is relative to. NULL: the working folder.
  // While a list is read: where to look for settings of its entries, such as tracers[0].schmidt.
  const NacreSettings *overrides;
} NacreSetting;

// {0} is the empty set.
struct NacreSettings {
  char *source; // The case file.
  size_t count;
  NacreSetting *items;
};

// Adds the settings in the text of the case file at `path`.
bool nacre_settings_parse(NacreSettings *settings, const char *bytes, size_t size, const char *path,
                          NacreLayer layer, char **error);

// Adds a KEY=VALUE from the command line.
bool nacre_settings_override(NacreSettings *settings, const char *argument, char **error);

// Adds a copy of `setting`, as several if its value is a map. It replaces what a lower layer said,
// also of a list's entries. A null removes all that a lower layer said beneath its name.
bool nacre_settings_put(NacreSettings *settings, const NacreSetting *setting, char **error);

const NacreSetting *nacre_settings_find(const NacreSettings *settings, const char *name);
void nacre_settings_clear(NacreSettings *settings);

// Whether the dotted `name` is `section` or lies beneath it.
bool nacre_name_within(const char *name, const char *section);
