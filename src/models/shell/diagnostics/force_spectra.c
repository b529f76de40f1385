#include "models/shell/diagnostics/force_spectra.h"

#include "models/shell/diagnostics/measure.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AGEOSTROPHIC, NET, SUMS };

int shell_force_quantities(const Physics *physics) {
  return shell_force_count(physics) + SUMS;
}

// Viscosity leads in an Ekman layer, and would hide the balance of the interior.
double shell_force_margin(const Shell *s) {
  const Physics *physics = s->physics;
  const bool layers = physics->no_slip[INNER] || physics->no_slip[OUTER];
  return nacre_case_number_or(s->run->input, "output.force_margin",
                              layers ? fmin(0.1, 10 / sqrt(physics->rotation)) : 0);
}

Bulk shell_bulk_create(const Shell *s) {
  const int rows = s->layout.rows;
  const double margin = shell_force_margin(s), *radius = s->physics->radius;
  Bulk bulk = {nacre_radial_create_gathered(rows + 2, radius[INNER] + margin,
                                            radius[OUTER] - margin, s->physics->gathering),
               .weight = {nacre_alloc(rows, sizeof(double)), nacre_alloc(rows, sizeof(double))}};
  const double *r = bulk.radial.r, volume = (pow(r[rows + 1], 3) - pow(r[0], 3)) / 3;
  bulk.interpolation =
      nacre_radial_derivative(&s->operators.radial, &(NacreWalls){0}, 0, rows, r + 1);
  for (int i = 0; i < rows; i++) {
    bulk.weight[1][i] = bulk.radial.interior_weight[i + 1] / volume;
    bulk.weight[0][i] = bulk.weight[1][i] * r[i + 1] * r[i + 1];
  }
  for (size_t k = 0; k < NACRE_COUNT(bulk.panels); k++)
    bulk.panels[k] = shell_alloc_panel(rows);
  return bulk;
}

void shell_bulk_destroy(Bulk *bulk) {
  nacre_radial_destroy(&bulk->radial);
  free(bulk->interpolation.entry);
  free(bulk->weight[0]);
  free(bulk->weight[1]);
  for (size_t k = 0; k < NACRE_COUNT(bulk->panels); k++)
    free(bulk->panels[k]);
}

// A gradient works only where fluid crosses a wall, and the flow is the one that the grid saw. So
// the transfers add up to 0 exactly.
void shell_add_force_powers(const Shell *s, const NacrePanel *panel, const Forces *forces,
                            double *powers) {
  const Profiles *u = &forces->state;
  const double *w = u->value[POLOIDAL], *weight = s->operators.radial.interior_weight + 1;
  nacre_derivative_apply(&s->operators.whole, panel->width, w, forces->work[0], NULL);
  const double *const flow[] = {w + panel->width, forces->work[0],
                                u->value[TOROIDAL] + panel->width};
  for (int f = 0; f < forces->count; f++) {
    const Force *force = &forces->of[f];
    double sum = 0;
    if (force->potential)
      sum = shell_dot(panel, w, force->potential, 0) -
            shell_dot(panel, w, force->potential, s->layout.sphere.nr - 1);
    for (int k = 0; k < FORCE_PARTS && f != PRESSURE; k++)
      for (int i = 0; i < s->layout.rows; i++)
        sum += weight[i] * shell_dot(panel, flow[k], force->part[k], i);
    powers[f] += panel->l * (panel->l + 1.0) * sum / u->volume;
  }
}

static double mean_square(const NacrePanel *panel, const Bulk *bulk, int part, const double *f) {
  Columns squares = {0};
  shell_add_squares(panel, bulk->interpolation.rows,
                    part == RADIAL_PART ? 1 : panel->l * (panel->l + 1.0),
                    bulk->weight[part != RADIAL_PART], f, &squares);
  return shell_all_orders(panel, &squares);
}

void shell_add_force_squares(const Shell *s, const NacrePanel *panel, const Forces *forces,
                             const Bulk *bulk, double *squares) {
  const int size = s->layout.rows * panel->width;
  double *restrict force = bulk->panels[SUMS], *const *sums = bulk->panels;
  for (int f = 0; f < forces->count; f++)
    if (forces->of[f].potential)
      shell_expand_gradient(s, panel, forces, &forces->of[f]);
  for (int k = 0; k < FORCE_PARTS; k++) {
    for (int j = 0; j < SUMS; j++)
      memset(sums[j], 0, size * sizeof(double));
    for (int f = 0; f < forces->count; f++) {
      nacre_matrix_apply(nacre_matrix_inner_columns(bulk->interpolation), panel->width,
                         forces->of[f].part[k], force);
      squares[f] += mean_square(panel, bulk, k, force);
      for (int j = f == PRESSURE || f == CORIOLIS ? AGEOSTROPHIC : NET; j < SUMS; j++)
        for (int at = 0; at < size; at++)
          sums[j][at] += force[at];
    }
    for (int j = 0; j < SUMS; j++)
      squares[forces->count + j] += mean_square(panel, bulk, k, sums[j]);
  }
}

// ---- Results and files.

static char *name_of(const Physics *physics, int quantity, const char *suffix) {
  const int sum = quantity - shell_force_count(physics);
  NACRE_SCOPED char *name = sum < 0 ? shell_force_name(physics, quantity)
                                    : nacre_copy(sum == AGEOSTROPHIC ? "ageostrophic" : "net");
  return nacre_format("%s%s", name, suffix);
}

void shell_plan_force_sizes(const Physics *physics, NacrePlan *plan) {
  for (int q = 0; q < shell_force_quantities(physics); q++) {
    NACRE_SCOPED char *name = name_of(physics, q, "_force");
    nacre_plan_derived(plan, name);
  }
}

void shell_derive_force_sizes(const Shell *s, const double *squares, NacreValues *results) {
  const NacreAxis *axes = shell_detail_array(s, FORCE_BALANCE)->axes;
  for (int q = 0; q < shell_force_quantities(s->physics); q++) {
    double sum = 0;
    for (int l = 1; l < axes[0].size; l++)
      sum += squares[l * axes[1].size + q];
    NACRE_SCOPED char *name = name_of(s->physics, q, "_force");
    nacre_values_set(results, name, sqrt(sum));
  }
}

// Released with free(). It is zeros on all but rank 0.
static double *spectrum_of(const Shell *s, const double *const *means, int detail, int quantity) {
  const NacreArray *array = shell_detail_array(s, detail);
  double *spectrum = nacre_alloc(array->axes[0].size, sizeof *spectrum);
  for (int l = 0; l < array->axes[0].size && array->box_count; l++)
    spectrum[l] = means[detail][l * array->axes[1].size + quantity];
  return spectrum;
}

static void write_named(const Shell *s, NacreFile *file, const char *name, const char *long_name,
                        const char *units, const double *spectrum) {
  nacre_file_write_whole(file, &(NacreArray){name, long_name, units, 1, {shell_degree_axis(s)}},
                         spectrum);
}

void shell_write_force_spectra(const Shell *s, const double *const *means, NacreFile *file) {
  nacre_file_set_number(file, "force_margin", shell_force_margin(s));
  for (int q = 0; q < shell_force_quantities(s->physics); q++) {
    NACRE_SCOPED double *rms = spectrum_of(s, means, FORCE_BALANCE, q);
    NACRE_SCOPED char *name = name_of(s->physics, q, "_force_by_degree");
    for (int l = 0; l <= s->layout.sphere.lmax; l++)
      rms[l] = sqrt(rms[l]);
    write_named(s, file, name, "rms force", "nu^2/D^3", rms);
  }
}

void shell_write_power_spectra(const Shell *s, const double *const *means, NacreFile *file) {
  const char *units = "nu^3/D^4";
  const int lmax = s->layout.sphere.lmax;
  NACRE_SCOPED double *net = nacre_alloc(lmax + 1, sizeof *net);
  for (int f = 0; f < shell_force_count(s->physics); f++) {
    NACRE_SCOPED double *power = spectrum_of(s, means, ENERGY_TRANSFER, f);
    NACRE_SCOPED char *name = name_of(s->physics, f, "_power_by_degree");
    write_named(s, file, name, "work on the flow of one degree", units, power);
    for (int l = 0; l <= lmax; l++)
      net[l] += power[l];
  }
  write_named(s, file, "net_power_by_degree", "rate of change of its kinetic energy", units, net);
  NACRE_SCOPED double *flux = spectrum_of(s, means, ENERGY_TRANSFER, INERTIA);
  for (int l = 0; l <= lmax; l++)
    flux[l] = (l ? flux[l - 1] : 0) - flux[l];
  write_named(s, file, "energy_flux_by_degree", "energy that advection passes to higher degrees",
              units, flux);
}
