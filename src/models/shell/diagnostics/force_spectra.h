// Each force by degree: its mean square away from the walls, and its power.
#pragma once

#include "models/shell/diagnostics/forces.h"

// The squares are of each force, then of pressure plus the Coriolis force, and last of their sum.
int shell_force_quantities(const Physics *physics);

// The thickness at each wall that they leave out.
double shell_force_margin(const Shell *s);

// A grid of its own for what is left.
typedef struct {
  NacreRadial radial;
  NacreMatrix interpolation; // To its interior, from the shell's.
  double *weight[2];         // There, of a volume mean: of a function, and of that over r².
  double *panels[3];
} Bulk;

Bulk shell_bulk_create(const Shell *s);
void shell_bulk_destroy(Bulk *bulk);

// Each adds a panel's part to its degree's numbers, once the pressure is found. The squares come
// last, since they expand the gradients.
void shell_add_force_powers(const Shell *s, const NacrePanel *panel, const Forces *forces,
                            double *powers);
void shell_add_force_squares(const Shell *s, const NacrePanel *panel, const Forces *forces,
                             const Bulk *bulk, double *squares);

// Results: each force's rms over the degrees above 0, from the mean of FORCE_BALANCE.
void shell_plan_force_sizes(const Physics *physics, NacrePlan *plan);
void shell_derive_force_sizes(const Shell *s, const double *squares, NacreValues *results);

// Collective.
void shell_write_force_spectra(const Shell *s, const double *const *means, NacreFile *file);
void shell_write_power_spectra(const Shell *s, const double *const *means, NacreFile *file);
