#include "models/shell/diagnostics/means.h"

#include "models/shell/diagnostics/balances.h"
#include "models/shell/diagnostics/derived.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/planes.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/files/mode_array.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char FLUX[] = "mean outward flux";

// Every rank goes through this file, but only rank 0's numbers count.
typedef struct {
  Shell *shell;
  NacreFile *file;
  const double *const *means;
  NacreAxis r, theta;
  bool first_rank;
} Report;

static void write_array(const Report *report, const char *prefix, const char *suffix,
                        const char *long_name, const char *units, const NacreAxis *a,
                        const NacreAxis *b, const double *data) {
  char *name = nacre_format("%s%s", prefix, suffix);
  NacreArray array = {name, long_name, units, b ? 2 : 1, {*a, b ? *b : (NacreAxis){0}}};
  nacre_file_write_whole(report->file, &array, data);
  free(name);
}

// Releases the plane.
static void write_plane(const Report *report, const char *name, const char *long_name,
                        const char *units, double *plane) {
  write_array(report, name, "", long_name, units, &report->r, &report->theta, plane);
  free(plane);
}

static void write_flow(const Report *report, const char *name, const char *long_name,
                       int component) {
  NACRE_SCOPED double *plane = shell_mean_plane(report->shell, report->means, VELOCITY, component);
  const double unit = shell_speed_unit(report->shell);
  write_array(report, name, "", long_name, "nu/D", &report->r, &report->theta, plane);
  for (int64_t k = 0; k < report->r.size * report->theta.size; k++)
    plane[k] *= unit;
  NACRE_SCOPED char *si_name = nacre_format("%s, at the model's Rossby number", long_name);
  if (unit > 0)
    write_array(report, name, "_si", si_name, "m/s", &report->r, &report->theta, plane);
}

static void write_planes(const Report *report) {
  const Shell *s = report->shell;
  write_flow(report, "zonal_flow", "mean eastward velocity", EASTWARD);
  write_flow(report, "radial_flow", "mean radial velocity", RADIAL);
  write_flow(report, "meridional_flow", "mean southward velocity", SOUTHWARD);
  write_plane(report, "streamfunction", "stream function of the mean meridional circulation",
              "nu D", shell_mean_streamfunction(s, report->means));
  for (int f = VELOCITY + 1; f < s->physics->field_count; f++) {
    const Field *field = &s->physics->fields[f];
    const bool scalar = field->kind == SCALAR;
    for (int k = 0; k < shell_components(field); k++)
      write_plane(report, scalar ? field->name : field->components[k].name,
                  "mean over time and longitude", scalar ? "1" : field->units,
                  shell_mean_plane(s, report->means, f, k));
  }
}

static void write_profile(const Report *report, int quantity, bool root, const char *prefix,
                          const char *suffix, const char *long_name, const char *units) {
  double *profile = nacre_alloc(report->r.size, sizeof *profile);
  for (int i = 0; i < report->r.size && report->first_rank; i++) {
    double value = report->means[BY_RADIUS][quantity * report->r.size + i];
    // A mean square that a change of grid has interpolated can dip below zero at a wall.
    profile[i] = root ? sqrt(fmax(value, 0)) : value;
  }
  write_array(report, prefix, suffix, long_name, units, &report->r, NULL, profile);
  free(profile);
}

static void write_spectra(const Report *report, int quantity, const char *name, const char *units) {
  const char *suffixes[] = {"_by_degree", "_by_order"};
  for (int k = BY_DEGREE; k <= BY_ORDER; k++) {
    const NacreAxis *axis = &shell_detail_array(report->shell, k)->axes[1];
    write_array(report, name, suffixes[k - BY_DEGREE], "spectrum of the energy or variance", units,
                axis, NULL, report->first_rank ? report->means[k] + quantity * axis->size : NULL);
  }
}

static void write_curves(const Report *report) {
  write_profile(report, RADIAL_SQUARE, true, "radial_speed", "", "rms radial velocity", "nu/D");
  write_profile(report, TANGENT_SQUARE, true, "horizontal_speed", "", "rms horizontal velocity",
                "nu/D");
  write_spectra(report, 0, "kinetic_energy", "nu^2/D^2");
  const Physics *physics = report->shell->physics;
  for (int f = VELOCITY + 1; f < physics->field_count; f++) {
    const char *name = physics->fields[f].name;
    NACRE_SCOPED char *square = nacre_format("(%s)^2", physics->fields[f].units);
    write_spectra(report, f, name, physics->fields[f].kind == SCALAR ? "1" : square);
    if (physics->fields[f].kind != SCALAR)
      continue;
    const int first = shell_first_profile(physics, f);
    write_profile(report, first + MEAN, false, name, "_profile", "mean over the sphere", "1");
    write_profile(report, first + VARIANCE, true, name, "_rms", "rms departure from that mean",
                  "1");
    write_profile(report, first + CONVECTION, false, name, "_convection",
                  "mean of its product with u_r", "nu/D");
  }
}

// Writes one row of WALL_FLUX, times `scale`, as a map and by latitude.
static void write_map(const Report *report, int row, double scale, MeanMap map) {
  Shell *s = report->shell;
  const int rows = (int)shell_detail_array(s, WALL_FLUX)->axes[1].size,
            lmax = s->layout.sphere.lmax;
  double *zonal = nacre_alloc(lmax + 1, sizeof *zonal);
  NACRE_SCOPED double *fluxes = shell_alloc_panel(rows);
  NacreTransform *transform = shell_borrow_transform(s);
  FOR_PANELS(panel, s) {
    double *flux = fluxes;
    shell_unpack_modes(panel, rows, panel->width, report->means[WALL_FLUX], flux);
    flux += (ptrdiff_t)row * panel->width;
    for (int k = 0; k < 2 * panel->modes; k++)
      flux[k] *= scale;
    if (panel->m[0] == 0)
      zonal[panel->l] = flux[0];
    nacre_transform_put(transform, panel, 1, 1, (const double *[]){flux});
  }
  shell_write_grid(s, report->file, 1, &(GridField){map.name, map.long_name, map.units}, 1, -1);

  double *curve = shell_sum_degrees(s, 1, 0, zonal);
  write_array(report, map.name, "_by_latitude", map.long_name, map.units, &report->theta, NULL,
              curve);
  free(curve);
}

static void write_maps(const Report *report) {
  const Physics *physics = report->shell->physics;
  int row = 0;
  for (int f = 0; f < physics->field_count; f++)
    for (int w = INNER; w <= OUTER && physics->fields[f].kind == SCALAR; w++) {
      NACRE_SCOPED char *name =
          nacre_format("%s_%s", physics->fields[f].flux_name, shell_wall_names[w]);
      write_map(report, row++, 1, (MeanMap){name, FLUX, "1"});
    }
  for (int k = 0; k < physics->hook_count; k++)
    for (int j = 0; j < physics->hooks[k]->map_count; j++)
      write_map(report, row++, 1, physics->hooks[k]->maps[j]);
}

void shell_mean_map(const Shell *s, const char *name, const NacrePanel *panel, double *row) {
  const Physics *physics = s->physics;
  const int count = (int)shell_detail_array(s, WALL_FLUX)->axes[1].size;
  NACRE_SCOPED double *rows = shell_alloc_panel(count);
  shell_unpack_modes(panel, count, panel->width, (*shell_averaged_details(s))[WALL_FLUX], rows);
  ptrdiff_t at = 2 * (ptrdiff_t)shell_count_fields(physics, SCALAR, physics->field_count);
  for (int k = 0; k < physics->hook_count; k++)
    for (int j = 0; j < physics->hooks[k]->map_count; j++, at++)
      if (!strcmp(physics->hooks[k]->maps[j].name, name))
        memcpy(row, rows + at * panel->width, panel->width * sizeof *row);
}

static void write_fluxes_in_si(const Report *report) {
  NacreRun *run = report->shell->run;
  double unit = shell_flux_unit(report->shell, &run->results, "_mean");
  MPI_Bcast(&unit, 1, MPI_DOUBLE, 0, run->comm);
  if (unit == 0) {
    nacre_run_log(
        run, "No heat leaves the outer wall on the whole, so its flux is not scaled to W/m^2.");
    return;
  }
  write_map(report, INNER, unit, (MeanMap){"heat_flux_inner_si", FLUX, "W/m^2"});
  write_map(report, OUTER, unit, (MeanMap){"heat_flux_outer_si", FLUX, "W/m^2"});
}

void shell_report_means(Shell *s, const double *const *means, NacreFile *file) {
  Report report = {s,
                   file,
                   means,
                   shell_radius_axis(s),
                   shell_colatitude_axis(s),
                   shell_detail_array(s, BY_RADIUS)->box_count > 0};
  write_planes(&report);
  write_curves(&report);
  write_maps(&report);
  if (shell_speed_unit(s) > 0)
    write_fluxes_in_si(&report);
  shell_write_balances(s, means, file);
  *shell_averaged_details(s) = means;
  for (int k = 0; k < s->physics->hook_count; k++)
    if (s->physics->hooks[k]->finish)
      s->physics->hooks[k]->finish(s->physics->hooks[k]->data, s, file);
  free((double *)report.theta.values);
}
