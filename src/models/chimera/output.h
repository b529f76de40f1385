// Small arrays that one rank holds whole.
#pragma once

#include "nacre/file.h"

typedef struct {
  const char *name, *long_name, *units;
} Quantity;

static inline NacreAxis chimera_position_axis(int64_t size, const double *x) {
  return (NacreAxis){"x", size, x, "position on the ring", "1"};
}

static inline void chimera_write_curve(NacreFile *file, Quantity quantity, NacreAxis axis,
                                       const double *values) {
  NacreArray array = {quantity.name, quantity.long_name, quantity.units, 1, {axis}};
  nacre_file_write_whole(file, &array, values);
}
