// A panel of the state on the whole radial grid, walls included.
#pragma once

#include "models/shell/shell.h"
#include "simd/vector.h"

// By variable, each as nr rows of the panel's width.
typedef struct {
  int count;
  double **value;                     // Of the potential, for one that is stepped as Y.
  double **derivative;                // A scalar's is set on the walls only.
  double **vorticity;                 // Y = -ΔP, for a poloidal potential alone.
  double volume;                      // Over 4π.
  double *r_squared, *over_r_squared; // The weights of r² dr and of dr/r².
} Profiles;

Profiles shell_profiles_create(const Shell *s);
void shell_profiles_destroy(Profiles *profiles);

void shell_find_profiles(const Shell *s, const NacrePanel *panel, const Profiles *profiles);

// The mean over the sphere of the product of two of them, in one row.
static inline double shell_dot(const NacrePanel *panel, const double *a, const double *b,
                               ptrdiff_t row) {
  a += row * panel->width, b += row * panel->width;
  Vector sums = {0};
  for (int k = 0; k < panel->width / LANES; k++)
    sums += ((const Vector *)a)[k] * ((const Vector *)b)[k];
  double sum = 0;
  for (int k = 0; k < LANES; k++)
    sum += sums[k];
  return 2 * sum - (panel->m[0] == 0 ? a[0] * b[0] : 0);
}

// A number for each of a panel's columns.
typedef union {
  Vector vector[NACRE_PANEL_WIDTH / LANES];
  double of[NACRE_PANEL_WIDTH];
} Columns;

// Adds factor × Σ weight × f² over the rows.
void shell_add_squares(const NacrePanel *panel, int rows, double factor, const double *weight,
                       const double *f, Columns *squares);

// What such squares give to a mean over the sphere: all of them, or those of the orders above 0.
double shell_all_orders(const NacrePanel *panel, const Columns *squares);
double shell_higher_orders(const NacrePanel *panel, const Columns *squares);

// The factor from a scalar's ∂/∂r on a wall to its outward flux.
static inline double shell_flux_factor(const Shell *s, const Field *field, int wall) {
  return -shell_diffusivity_profile(field, s->physics->radius[wall]);
}
