#include "models/shell/diagnostics/means.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/files/mode_array.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A band of zonal flow counts as a jet from this share of the fastest one's speed.
static const double WEAKEST_JET = 0.05;

// Every rank goes through this file, but only rank 0's numbers count.
typedef struct {
  Shell *shell;
  NacreFile *file;
  const double *const *means;
  NacreAxis r, theta;
  bool first_rank;
  double speed_unit; // In m/s, or 0 without an ocean.
} Report;

static void write_array(const Report *report, const char *prefix, const char *suffix,
                        const char *long_name, const char *units, const NacreAxis *a,
                        const NacreAxis *b, const double *data) {
  char *name = nacre_format("%s%s", prefix, suffix);
  NacreArray array = {name, long_name, units, b ? 2 : 1, {*a, b ? *b : (NacreAxis){0}}};
  nacre_file_write_whole(report->file, &array, data);
  free(name);
}

// Collective. Sums zonal[row][l] × P_lm(θ) over ranks and degrees, for m = 0 or 1, and gives
// [row][colatitude]. Releases `zonal`.
static double *sum_degrees(const Shell *s, int rows, int m, double *zonal) {
  const ptrdiff_t rings = s->layout.rings, count = s->layout.sphere.lmax + 1;
  MPI_Allreduce(MPI_IN_PLACE, zonal, nacre_int(rows * count), MPI_DOUBLE, MPI_SUM, s->run->comm);
  double *table = nacre_alloc(rings * count, sizeof *table);
  double *plane = nacre_alloc(2 * rings * rows, sizeof *plane);
  nacre_harmonic_table(m, (int)count - 1, (int)rings, shell_rings(s), table);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < rings; j++) {
      double parity[2] = {0}, *equator = plane + (2 * i + 1) * rings;
      for (int n = 0; n < count - m; n++)
        parity[n % 2] += zonal[i * count + m + n] * table[j * (count - m) + n];
      equator[-1 - j] = parity[0] + parity[1];
      equator[j] = parity[0] - parity[1];
    }
  free(table);
  free(zonal);
  return plane;
}

// Σ coefficient × (l(l+1))^power × r^r_power × P_lm(θ), for a quantity of ZONAL.
// Derivatives in θ come from ∂P_l0/∂θ = -√(l(l+1)) P_l1.
static double *meridional(const Report *report, int quantity, int m, double power, int r_power) {
  const Shell *s = report->shell;
  const NacreArray *array = shell_detail_array(s, ZONAL);
  const ptrdiff_t nr = report->r.size, count = array->axes[0].size;
  double *zonal = nacre_alloc(nr * count, sizeof *zonal);
  for (size_t k = 0; k < array->box_count; k++) {
    const int l = (int)array->boxes[k].start[0];
    const double *column = report->means[ZONAL] + (k * array->axes[1].size + quantity) * nr;
    for (int i = 0; i < nr; i++)
      zonal[i * count + l] =
          column[i] * pow(l * (l + 1.0), power) * pow(report->r.values[i], r_power);
  }
  return sum_degrees(s, (int)nr, m, zonal);
}

// Writes a velocity and releases it. Returns its largest size.
static double write_flow(const Report *report, const char *name, const char *long_name, double sign,
                         double *plane) {
  const int64_t size = report->r.size * report->theta.size;
  double fastest = 0;
  for (int64_t k = 0; k < size; k++) {
    plane[k] *= sign;
    fastest = fmax(fastest, fabs(plane[k]));
  }
  write_array(report, name, "", long_name, "nu/D", &report->r, &report->theta, plane);
  for (int64_t k = 0; k < size; k++)
    plane[k] *= report->speed_unit;
  if (report->speed_unit > 0)
    write_array(report, name, "_si", long_name, "m/s", &report->r, &report->theta, plane);
  free(plane);
  return fastest;
}

// Bands of alternating direction from pole to pole: on the outer wall, or at mid-depth if the
// fluid sticks to it.
static int count_jets(const Report *report, const double *zonal_flow) {
  int64_t row = report->shell->physics->no_slip[OUTER] ? report->r.size / 2 : report->r.size - 1;
  const double *u = zonal_flow + row * report->theta.size;
  double reynolds = nacre_values_get(&report->shell->run->results, "reynolds_mean");
  double threshold = 1e-6 * reynolds; // Above round-off, in a flow that has no jets.
  for (int j = 0; j < report->theta.size; j++)
    threshold = fmax(threshold, WEAKEST_JET * fabs(u[j]));
  int jets = 0;
  for (int j = 0, direction = 0; j < report->theta.size; j++)
    if (fabs(u[j]) > threshold && u[j] * direction <= 0) {
      direction = u[j] > 0 ? 1 : -1;
      jets++;
    }
  return jets;
}

static void write_planes(const Report *report) {
  const Shell *s = report->shell;
  NacreValues *results = &s->run->results;
  double *plane = meridional(report, TOROIDAL, 1, 0.5, -1);
  nacre_values_set(results, "jet_count", count_jets(report, plane));
  nacre_values_set(results, "zonal_flow_max",
                   write_flow(report, "zonal_flow", "mean eastward velocity", 1, plane));
  nacre_values_set(results, "radial_flow_max",
                   write_flow(report, "radial_flow", "mean radial velocity", 1,
                              meridional(report, POLOIDAL, 0, 1, -2)));
  write_flow(report, "meridional_flow", "mean southward velocity", -1,
             meridional(report, s->physics->variable_count, 1, 0.5, -1));

  plane = meridional(report, POLOIDAL, 1, 0.5, 0);
  for (int64_t k = 0; k < report->r.size * report->theta.size; k++)
    plane[k] *= sin(report->theta.values[k % report->theta.size]);
  write_array(report, "streamfunction", "", "stream function of the mean meridional circulation",
              "nu D", &report->r, &report->theta, plane);
  free(plane);
  for (int f = 0; f < s->physics->field_count; f++) {
    const Field *field = &s->physics->fields[f];
    if (field->kind != SCALAR)
      continue;
    plane = meridional(report, field->variable, 0, 0, 0);
    write_array(report, field->name, "", "mean over time and longitude", "1", &report->r,
                &report->theta, plane);
    free(plane);
  }
}

static void write_profile(const Report *report, int quantity, bool root, const char *prefix,
                          const char *suffix, const char *long_name, const char *units) {
  double *profile = nacre_alloc(report->r.size, sizeof *profile);
  for (int i = 0; i < report->r.size && report->first_rank; i++) {
    double value = report->means[BY_RADIUS][quantity * report->r.size + i];
    profile[i] = root ? sqrt(value) : value;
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
  for (int f = 0; f < physics->field_count; f++) {
    if (physics->fields[f].kind != SCALAR)
      continue;
    const char *name = physics->fields[f].name;
    const int first = shell_first_profile(physics, f);
    write_profile(report, first + MEAN, false, name, "_profile", "mean over the sphere", "1");
    write_profile(report, first + VARIANCE, true, name, "_rms", "rms departure from that mean",
                  "1");
    write_profile(report, first + CONVECTION, false, name, "_convection",
                  "mean of its product with u_r", "nu/D");
    write_spectra(report, f, name, "1");
  }
}

// Writes one row of WALL_FLUX, times `scale`, as a map and by latitude.
static void write_flux(const Report *report, int row, double scale, const char *name,
                       const char *units) {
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
  shell_write_grid(s, report->file, 1, &(GridField){name, "mean outward flux", units}, 1, -1);

  double *curve = sum_degrees(s, 1, 0, zonal);
  write_array(report, name, "_by_latitude", "mean outward flux", units, &report->theta, NULL,
              curve);
  free(curve);
}

static void write_fluxes(const Report *report) {
  const Physics *physics = report->shell->physics;
  for (int f = 0, row = 0; f < physics->field_count; f++)
    for (int w = INNER; w <= OUTER && physics->fields[f].kind == SCALAR; w++) {
      NACRE_SCOPED char *name =
          nacre_format("%s_%s", physics->fields[f].flux_name, shell_wall_names[w]);
      write_flux(report, row++, 1, name, "1");
    }
}

static void set_scaled(NacreValues *results, const char *name, const char *from, double scale) {
  nacre_values_set(results, name, scale * nacre_values_get(results, from));
}

// The simulated pattern of heat flux is scaled so that its mean under the ice is the ocean's.
static void report_ocean(const Report *report) {
  const Shell *s = report->shell;
  NacreValues *results = &s->run->results;
  set_scaled(results, "speed_si", "reynolds_mean", report->speed_unit);
  set_scaled(results, "equatorial_jet_si", "equatorial_jet", report->speed_unit);
  set_scaled(results, "zonal_flow_max_si", "zonal_flow_max", report->speed_unit);
  set_scaled(results, "radial_flow_max_si", "radial_flow_max", report->speed_unit);
  double mean = nacre_values_get(results, "heat_flux_outer_mean");
  MPI_Bcast(&mean, 1, MPI_DOUBLE, 0, s->run->comm);
  if (!(mean > 1e-12)) {
    nacre_run_log(s->run, "No heat leaves the outer wall, so its flux is not scaled to W/m^2.");
    return;
  }
  double unit = nacre_case_real(s->run->input, "ocean.heat_flux") / mean;
  set_scaled(results, "heat_flux_polar_si", "heat_flux_polar_mean", unit);
  set_scaled(results, "heat_flux_equatorial_si", "heat_flux_equatorial_mean", unit);
  write_flux(report, INNER, unit, "heat_flux_inner_si", "W/m^2");
  write_flux(report, OUTER, unit, "heat_flux_outer_si", "W/m^2");
}

void shell_plan_means(const NacreCase *c, NacrePlan *plan) {
  const char *always[] = {"equatorial_jet", "equatorial_jet_error", "flux_contrast",
                          "jet_count",      "zonal_flow_max",       "radial_flow_max"};
  const char *in_si[] = {"speed_si",           "equatorial_jet_si",  "zonal_flow_max_si",
                         "radial_flow_max_si", "heat_flux_polar_si", "heat_flux_equatorial_si"};
  for (size_t k = 0; k < NACRE_COUNT(always); k++)
    nacre_plan_result(plan, always[k]);
  for (size_t k = 0; k < NACRE_COUNT(in_si) && nacre_case_has(c, "ocean.depth"); k++)
    nacre_plan_result(plan, in_si[k]);
}

void shell_report_means(Shell *s, const double *const *means, NacreFile *file) {
  const NacreCase *c = s->run->input;
  NacreValues *results = &s->run->results;
  Report report = {s,
                   file,
                   means,
                   shell_radius_axis(s),
                   shell_colatitude_axis(s),
                   shell_detail_array(s, BY_RADIUS)->box_count > 0};
  if (nacre_case_has(c, "ocean.depth")) // U = Ω D Ro, and Ro = Re E.
    report.speed_unit = nacre_case_real(c, "ocean.rotation_rate") *
                        nacre_case_real(c, "ocean.depth") / s->physics->rotation;
  set_scaled(results, "equatorial_jet", "equatorial_velocity_mean", 1);
  set_scaled(results, "equatorial_jet_error", "equatorial_velocity_error", 1);
  double polar = nacre_values_get(results, "heat_flux_polar_mean");
  double equatorial = nacre_values_get(results, "heat_flux_equatorial_mean");
  if (fabs(polar + equatorial) > 1e-10)
    nacre_values_set(results, "flux_contrast", (polar - equatorial) / (polar + equatorial));
  write_planes(&report);
  write_curves(&report);
  write_fluxes(&report);
  if (report.speed_unit > 0)
    report_ocean(&report);
  free((double *)report.theta.values);
}
