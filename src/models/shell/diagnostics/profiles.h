// A panel of the state on the whole radial grid, walls included.
#pragma once

#include "models/shell/shell.h"

// By variable, each as nr rows of the panel's width.
typedef struct {
  int count;
  double **value;      // Of the potential, for one that is stepped as Y.
  double **derivative; // A scalar's is set on the walls only.
  double **vorticity;  // Y = -ΔP, for a poloidal potential alone.
} Profiles;

Profiles shell_profiles_create(const Shell *s);
void shell_profiles_destroy(Profiles *profiles);

void shell_find_profiles(const Shell *s, const NacrePanel *panel, const Profiles *profiles);

// The mean over the sphere of the product of two of them, in one row.
static inline double shell_dot(const NacrePanel *panel, const double *a, const double *b,
                               ptrdiff_t row) {
  return nacre_panel_dot(panel, 1, a + row * panel->width, b + row * panel->width);
}
