// Numbers and durations as people type them. Each parser returns false if the text is not one.
#pragma once

#include "nacre/base.h"

// 0.5, .5, 1e5, 1.0d-3 or .inf. Not NaN, hexadecimal, or a number too large or small to hold.
bool nacre_parse_real(const char *text, double *value);

// 1000, 1000.0 or 1e3.
bool nacre_parse_integer(const char *text, int64_t *value);

// 0.2s, 30m, 1h30m, 2d, 12:00:00, 1-12:00:00 or .inf. A bare number or 12:00 is ambiguous.
bool nacre_parse_duration(const char *text, double *seconds);

// Whether `value` lies in an interval written as NacreKey.range describes.
bool nacre_in_range(const char *range, double value);
