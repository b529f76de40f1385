// The names and units under which files give a coordinate.
#pragma once

#include "nacre/base.h"

// The names of an axis of a NacreGriddedRequest, between spaces.
const char *nacre_axis_aliases(const char *axis);

// Whether `name`, which may be NULL, is one of them, or one of CF's units or standard names for it.
bool nacre_names_axis(const char *name, const char *axis);
bool nacre_names_time(const char *name);

// Turns angles that a file calls `name` into degrees north or east. `units` may be NULL.
void nacre_axis_convert(const char *axis, const char *name, const char *units, double *at,
                        size_t count);
