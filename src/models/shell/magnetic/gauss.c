#include "models/shell/magnetic/gauss.h"

#include "models/shell/diagnostics/means.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>

double shell_gauss_unit(const Magnetic *magnetic) {
  return magnetic->nanotesla > 0 ? magnetic->nanotesla : 1;
}

const char *shell_gauss_units(const Magnetic *magnetic, const Physics *physics) {
  return magnetic->nanotesla > 0 ? "nT" : physics->fields[magnetic->field].units;
}

// On the wall, B_r is both l(l+1) P/r² and (l+1) (a/r)^(l+2) g.
double shell_gauss_factor(const Magnetic *magnetic, const Physics *physics, int l, int m) {
  const double r = physics->radius[OUTER];
  return l / (r * r) * pow(r / magnetic->surface, l + 2) / nacre_harmonic_from_schmidt(l, m);
}

// Below, `potential` is one row of every panel: P on the outer wall.
static void write_coefficients(const Magnetic *magnetic, const Shell *s, double *potential,
                               NacreFile *file) {
  const ptrdiff_t count = s->layout.sphere.lmax + 1, size = count * count;
  NACRE_SCOPED double *gauss = nacre_alloc(2 * size, sizeof *gauss);
  FOR_PANELS(panel, s)
    for (ptrdiff_t k = 0; k < panel->modes; k++) {
      const double *p = shell_rows(s, potential, 1, panel) + 2 * k;
      const double factor = shell_gauss_unit(magnetic) *
                            shell_gauss_factor(magnetic, s->physics, panel->l, panel->m[k]);
      gauss[panel->l * count + panel->m[k]] = factor * p[0];
      gauss[size + panel->l * count + panel->m[k]] = panel->m[k] ? -factor * p[1] : 0;
    }
  MPI_Reduce(nacre_rank(s->run->comm) ? gauss : MPI_IN_PLACE, gauss, nacre_int(2 * size),
             MPI_DOUBLE, MPI_SUM, 0, s->run->comm);
  for (int k = 0; k < 2; k++)
    nacre_file_write_whole(
        file,
        &(NacreArray){k ? "gauss_h" : "gauss_g",
                      "Schmidt semi-normalised Gauss coefficient",
                      shell_gauss_units(magnetic, s->physics),
                      2,
                      {{"l", count, NULL, "degree", "1"}, {"m", count, NULL, "order", "1"}}},
        gauss + k * size);
  nacre_file_set_number(file, "surface_radius", magnetic->surface);
}

// Outside, P falls as r^-l.
static void write_maps(const Magnetic *magnetic, Shell *s, double *potential, NacreFile *file) {
  const double r = magnetic->map_radius;
  const char *units = shell_gauss_units(magnetic, s->physics);
  NACRE_SCOPED double *radial = shell_alloc_panel(1), *tangent = shell_alloc_panel(1),
                      *zero = shell_alloc_panel(1);
  NacreTransform *transform = shell_borrow_transform(s);
  FOR_PANELS(panel, s) {
    const double factor =
        shell_gauss_unit(magnetic) * pow(s->physics->radius[OUTER] / r, panel->l) / (r * r);
    for (int at = 0; at < panel->width; at++) {
      radial[at] = factor * shell_rows(s, potential, 1, panel)[at];
      tangent[at] = -panel->l * radial[at];
    }
    nacre_transform_put(transform, panel, 1, 3, (const double *[]){radial, tangent, zero});
  }
  const GridField maps[] = {
      {"radial_field", "radial field of the currents", units, {RECIPE_MINUS_LAPLACIAN, 0}},
      {"southward_field", "southward field of the currents", units, {RECIPE_THETA, 1, 2}, 0, -1},
      {"eastward_field", "eastward field of the currents", units, {RECIPE_PHI, 1, 2}, 0, -1}};
  shell_write_grid(s, file, 3, maps, 1, -1);
  nacre_file_set_number(file, "map_radius", r);
}

void shell_snapshot_gauss(const void *data, Shell *s, NacreFile *file) {
  NACRE_SCOPED double *potential = shell_alloc_rows(s, 1);
  FOR_PANELS(panel, s)
    for (int at = 0; at < panel->width; at++)
      shell_rows(s, potential, 1, panel)[at] = shell_on_wall(s, data, POLOIDAL, OUTER, panel)[at];
  write_coefficients(data, s, potential, file);
  write_maps(data, s, potential, file);
}

// From P on the outer wall to B_r there.
static double radial_factor(const Magnetic *magnetic, const Shell *s, int l) {
  return shell_gauss_unit(magnetic) * l * (l + 1.0) / pow(s->physics->radius[OUTER], 2);
}

void shell_fill_radial_map(const void *data, const Shell *s, const NacrePanel *panel,
                           double *rows) {
  const double factor = radial_factor(data, s, panel->l);
  for (int at = 0; at < panel->width; at++)
    rows[at] = factor * shell_on_wall(s, data, POLOIDAL, OUTER, panel)[at];
}

void shell_finish_gauss(const void *data, Shell *s, NacreFile *file) {
  NACRE_SCOPED double *potential = shell_alloc_rows(s, 1);
  FOR_PANELS(panel, s) {
    double *row = shell_rows(s, potential, 1, panel);
    shell_mean_map(s, SHELL_RADIAL_MAP, panel, row);
    for (int at = 0; at < panel->width && panel->l > 0; at++)
      row[at] /= radial_factor(data, s, panel->l);
  }
  write_coefficients(data, s, potential, file);
  write_maps(data, s, potential, file);
}
