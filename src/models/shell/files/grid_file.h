// Fields on the physical grid, written a few radii at a time.
#pragma once

#include "models/shell/shell.h"

typedef struct {
  const char *name, *long_name, *units;
  NacreRecipe recipe;
  int r_power, sine_power; // The recipe's result is multiplied by these powers of r and sin θ.
} GridField;

// Collective. Writes the fields from the first `rows` rows that were put in the transform, which
// stand for the radii from number `first_radius` on. If that is negative, one row makes maps.
void shell_write_grid(Shell *s, NacreFile *file, int count, const GridField *fields, int rows,
                      int first_radius);

// Collective: the model's hook.
void shell_snapshot(void *self, NacreFile *file);

NacreAxis shell_radius_axis(const Shell *s);
// From north to south. The values are to be released with free().
NacreAxis shell_colatitude_axis(const Shell *s);
