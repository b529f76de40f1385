#include "models/shell/diagnostics/zonal_budget.h"

#include "models/shell/diagnostics/details.h"
#include "models/shell/diagnostics/planes.h"
#include "models/shell/files/grid_file.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

// The flow's potentials, from the same samples as the forces. Pressure has no eastward mean, so the
// forces start with inertia.
enum { W, W_DERIVATIVE, Z, Z_DERIVATIVE, FORCES };

int shell_zonal_budget_quantities(const Physics *physics) {
  return FORCES + shell_force_count(physics) - INERTIA;
}

void shell_keep_zonal_forces(const Shell *s, const NacrePanel *panel, const Forces *forces,
                             double *zonal) {
  for (int v = POLOIDAL; v <= TOROIDAL; v++) {
    zonal = shell_keep_zonal(s, panel, forces->state.value[v], zonal);
    zonal = shell_keep_zonal(s, panel, forces->state.derivative[v], zonal);
  }
  double *whole = forces->work[0];
  for (int f = INERTIA; f < forces->count; f++) {
    memcpy(whole + panel->width, forces->of[f].part[TOROIDAL_PART],
           sizeof *whole * s->layout.rows * panel->width);
    shell_extend_to_walls(s, panel->width, whole);
    zonal = shell_keep_zonal(s, panel, whole, zonal);
  }
}

// u_φ from Z, and so also a force from its toroidal part. W' gives -u_θ, and Z' gives -ω_θ.
static double *horizontal(const Shell *s, const double *const *means, int quantity) {
  return shell_meridional(s, means, ZONAL_BUDGET, quantity, 1, 0.5, -1);
}

// u_r from W, and ω_r from Z.
static double *radial(const Shell *s, const double *const *means, int quantity) {
  return shell_meridional(s, means, ZONAL_BUDGET, quantity, 0, 1, -2);
}

// The inertia of the mean flow by itself: u_r ω_θ - u_θ ω_r.
static double *mean_advection(const Shell *s, const double *const *means, ptrdiff_t size) {
  NACRE_SCOPED double *northward = horizontal(s, means, W_DERIVATIVE);
  NACRE_SCOPED double *shear = horizontal(s, means, Z_DERIVATIVE), *vorticity = radial(s, means, Z);
  double *plane = radial(s, means, W);
  for (ptrdiff_t at = 0; at < size; at++)
    plane[at] = northward[at] * vorticity[at] - plane[at] * shear[at];
  return plane;
}

static void write_named(NacreFile *file, NacreArray array, const char *force, const double *plane) {
  NACRE_SCOPED char *name = nacre_format("%s_zonal_force", force);
  array.name = name;
  nacre_file_write_whole(file, &array, plane);
}

void shell_write_zonal_budget(const Shell *s, const double *const *means, NacreFile *file) {
  const NacreArray array = {
      NULL, "mean eastward force", "nu^2/D^3", 2, {shell_radius_axis(s), shell_colatitude_axis(s)}};
  const ptrdiff_t size = array.axes[0].size * array.axes[1].size;
  NACRE_SCOPED double *net = mean_advection(s, means, size);
  write_named(file, array, "circulation", net);
  for (int f = INERTIA; f < shell_force_count(s->physics); f++) {
    NACRE_SCOPED double *plane = horizontal(s, means, FORCES + f - INERTIA);
    NACRE_SCOPED char *name = shell_force_name(s->physics, f);
    for (ptrdiff_t at = 0; at < size; at++) {
      plane[at] -= f == INERTIA ? net[at] : 0;
      net[at] += plane[at];
    }
    write_named(file, array, f == INERTIA ? "reynolds_stress" : name, plane);
  }
  write_named(file, array, "net", net);
  free((double *)array.axes[1].values);
}
