// Reads a single value into an entry that has its key already.
#pragma once

#include "core/case/entry.h"

// A number, a word, a name or a path.
bool nacre_value_read(NacreEntry *entry, const NacreSetting *setting, char **error);

// Whether `value` must be a formula, if it is anything.
bool nacre_value_wants_formula(const NacreKey *key, const NacreNode *value);

bool nacre_value_read_formula(NacreEntry *entry, const NacreSetting *setting, char **error);
