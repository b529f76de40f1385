// Fields on the physical grid, written a few radii at a time.
#pragma once

#include "models/shell/output/sample.h"

typedef struct {
  const char *name, *long_name, *units;
  NacreRecipe recipe;
  int r_power, sine_power; // The recipe's result is multiplied by these powers of r and sin θ.
} GridField;

// Collective. Writes the fields from the first `rows` rows that were put in the transform, which
// stand for the radii from number `first_radius` on. If that is negative, one row makes maps.
void shell_write_grid(Shell *s, NacreFile *file, int count, const GridField *fields, int rows,
                      int first_radius);

// Collective. Writes the quantities on the whole grid, and its weights. `linear` is as for
// shell_select.
void shell_write_volumes(Sample *sample, NacreFile *file, Quantities quantities, bool linear);

// Collective. Writes the quadrature weights of r, theta and phi, and the symmetry, once in a file.
void shell_write_weights(const Shell *s, NacreFile *file);

NacreAxis shell_radius_axis(const Shell *s);
// From north to south. The values are to be released with free().
NacreAxis shell_colatitude_axis(const Shell *s);
