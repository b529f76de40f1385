// The keys that core declares, and the walk over all the keys of a model.
#pragma once

#include "nacre/model.h"

// Key number `index` of the model's and core's together, in the order that they are printed, or
// NULL past the last. With no model, core's alone.
const NacreKey *nacre_key_at(const NacreModel *model, size_t index);

const NacreKey *nacre_key_find(const NacreModel *model, const char *name);

bool nacre_key_applies(const NacreKey *key, const NacreTask *task);

// What a value must be, as "a number in (0, 1)".
char *nacre_key_describe(const NacreKey *key);

// The value and tolerance of an entry under `expect`.
extern const NacreKey nacre_expect_fields[];
