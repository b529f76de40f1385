#include "models/shell/diagnostics/scales.h"

#include "models/shell/diagnostics/measure.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A profile whose rms stays below this is round-off.
static const double FAINTEST = 1e-12;

static bool is_on(const NacreCase *c) {
  return nacre_case_boolean(c, "output.scales");
}

// Temperature and composition do.
static bool has_layers(const Field *field) {
  return field->nusselt_name;
}

static char *layer_name(const char *quantity, const char *kind, int wall) {
  return nacre_format("%s%s_layer_%s", quantity, kind, shell_wall_names[wall]);
}

static void declare(NacrePlan *plan, char *name) {
  nacre_plan_derived(plan, name);
  free(name);
}

static void set(NacreValues *results, char *name, double value) {
  nacre_values_set(results, name, value);
  free(name);
}

void shell_plan_scales(const NacreCase *c, const Physics *physics, NacrePlan *plan) {
  const char *always[] = {"reynolds_nonzonal", "rayleigh_flux", "mean_degree",       "mean_order",
                          "peak_degree",       "flow_length",   "dissipation_length"};
  const char *rotating[] = {"rayleigh_flux_modified", "rossby_convective", "rossby_local"};
  if (!is_on(c))
    return;
  for (size_t k = 0; k < NACRE_COUNT(always); k++)
    nacre_plan_derived(plan, always[k]);
  for (size_t k = 0; k < NACRE_COUNT(rotating) && physics->rotation > 0; k++)
    nacre_plan_derived(plan, rotating[k]);
  for (int w = INNER; w <= OUTER; w++)
    if (physics->no_slip[w])
      declare(plan, layer_name("viscous", "", w));
  for (const Field *f = physics->fields; f < physics->fields + physics->field_count; f++) {
    if (has_layers(f))
      declare(plan, nacre_format("%s_length", f->name));
    for (int w = INNER; w <= OUTER && has_layers(f); w++) {
      declare(plan, layer_name(f->name, "", w));
      declare(plan, layer_name(f->name, "_rms", w));
    }
  }
}

// ---- From the series.

static void derive_numbers(const Physics *physics, const NacreValues *series,
                           NacreValues *results) {
  const double energy = nacre_values_get(series, "kinetic_energy");
  const double nonzonal = fmax(energy - nacre_values_get(series, "zonal_energy"), 0);
  const double rayleigh = physics->rayleigh[THERMAL], ekman = 1 / physics->rotation;
  const double prandtl = 1 / physics->fields[TEMPERATURE].diffusivity;
  const double flux = rayleigh * nacre_values_get(series, "heat_flux_outer");
  const double contrast =
      nacre_values_get(series, "temperature_inner") - nacre_values_get(series, "temperature_outer");
  nacre_values_set(results, "reynolds_nonzonal", sqrt(2 * nonzonal));
  nacre_values_set(results, "dissipation_length",
                   sqrt(2 * energy / nacre_values_get(series, "dissipation")));
  nacre_values_set(results, "rayleigh_flux", flux);
  if (physics->rotation == 0)
    return;
  nacre_values_set(results, "rayleigh_flux_modified",
                   flux * (1 - 1 / nacre_values_get(series, "nusselt_outer")) * pow(ekman, 3) /
                       pow(prandtl, 2));
  nacre_values_set(results, "rossby_convective", ekman * sqrt(rayleigh * contrast / prandtl));
}

// ---- From the spectra.

// NAN if the spectrum's sum is no more than `least`.
static double mean_wavenumber(const Shell *s, const double *spectrum, double least) {
  double sum = 0, moment = 0;
  for (int k = 0; k <= s->layout.sphere.lmax; k++) {
    sum += spectrum[k];
    moment += k * spectrum[k];
  }
  return sum > least ? moment / sum : NAN;
}

// Half a wavelength at mid-depth.
static double length_of(const Shell *s, double degree) {
  return M_PI * (s->physics->radius[INNER] + 0.5) / degree;
}

// Collective. The energy of the time-averaged zonal flow by degree, released with free().
static double *jet_spectrum(const Shell *s, const double *zonal) {
  const NacreArray *array = shell_detail_array(s, ZONAL);
  const NacreRadial *radial = &s->operators.radial;
  double *energy = nacre_alloc(array->axes[0].size, sizeof *energy);
  for (size_t k = 0; k < array->box_count; k++) {
    const double *z = zonal + (k * array->axes[1].size + TOROIDAL) * radial->nr;
    const int l = (int)array->boxes[k].start[0];
    for (int i = 0; i < radial->nr; i++)
      energy[l] += radial->weight[i] * z[i] * z[i];
    energy[l] *= l * (l + 1.0) / 2 / shell_volume(s->physics);
  }
  MPI_Allreduce(MPI_IN_PLACE, energy, (int)array->axes[0].size, MPI_DOUBLE, MPI_SUM, s->run->comm);
  return energy;
}

static void derive_lengths(const Shell *s, const NacreValues *series, const double *const *means,
                           const double *jets, NacreValues *results) {
  const Physics *physics = s->physics;
  const ptrdiff_t count = s->layout.sphere.lmax + 1;
  const double least = FAINTEST * FAINTEST, degree = mean_wavenumber(s, means[BY_DEGREE], least);
  NACRE_SCOPED double *rest = nacre_alloc(count, sizeof *rest);
  int peak = 0;
  for (int l = 0; l < count; l++) {
    rest[l] = fmax(means[BY_DEGREE][l] - jets[l], 0);
    peak = rest[l] > rest[peak] ? l : peak;
  }
  const double rest_degree =
      mean_wavenumber(s, rest, least + FAINTEST * nacre_values_get(series, "kinetic_energy"));
  nacre_values_set(results, "mean_degree", degree);
  nacre_values_set(results, "mean_order", mean_wavenumber(s, means[BY_ORDER], least));
  nacre_values_set(results, "peak_degree", isnan(rest_degree) ? NAN : (double)peak);
  nacre_values_set(results, "flow_length", length_of(s, rest_degree));
  if (physics->rotation > 0)
    nacre_values_set(results, "rossby_local", nacre_values_get(series, "rossby") * degree / M_PI);
  for (int f = 0; f < physics->field_count; f++)
    if (has_layers(&physics->fields[f]))
      set(results, nacre_format("%s_length", physics->fields[f].name),
          length_of(s, mean_wavenumber(s, means[BY_DEGREE] + f * count, least)));
}

// ---- From the profiles.

static void interpolate(const NacreRadial *radial, const double *profile, int order, int count,
                        const double *at, double *values) {
  const NacreMatrix matrix = nacre_radial_derivative(radial, &nacre_walls_value, order, count, at);
  for (int k = 0; k < count; k++) {
    values[k] = 0;
    for (int i = 0; i < radial->nr; i++)
      values[k] += nacre_matrix_row(matrix, k)[i] * profile[i];
  }
  free(matrix.entry);
}

// How far from a wall its tangent meets the tangent at mid-depth, if they meet between the two.
static double slope_layer(const NacreRadial *radial, const double *profile, int wall) {
  const double at[] = {radial->r[wall ? radial->nr - 1 : 0], radial->r[0] + 0.5};
  double value[2], slope[2];
  interpolate(radial, profile, 0, 2, at, value);
  interpolate(radial, profile, 1, 2, at, slope);
  const double bend = slope[0] - slope[1];
  const double share = ((value[1] - value[0]) / (at[1] - at[0]) - slope[1]) / bend;
  return share > 0 && share < 1 && fabs(bend) > sqrt(FAINTEST) ? share / 2 : NAN;
}

// The radius of the maximum beside the grid point `i`, by a parabola through three of many samples.
static double refine_peak(const NacreRadial *radial, const double *profile, int i) {
  enum { SAMPLES = 65 };
  const double spacing = (radial->r[i + 1] - radial->r[i - 1]) / (SAMPLES - 1);
  double at[SAMPLES], f[SAMPLES];
  for (int k = 0; k < SAMPLES; k++)
    at[k] = radial->r[i - 1] + k * spacing;
  interpolate(radial, profile, 0, SAMPLES, at, f);
  int top = 1;
  for (int k = 2; k < SAMPLES - 1; k++)
    top = f[k] > f[top] ? k : top;
  return at[top] + spacing / 2 * (f[top + 1] - f[top - 1]) / (2 * f[top] - f[top - 1] - f[top + 1]);
}

// How far from a wall an rms first peaks, given its square. NAN if it falls from the wall, or rises
// beyond mid-depth.
static double peak_layer(const NacreRadial *radial, const double *square, int wall) {
  const int nr = radial->nr, start = wall ? nr - 1 : 0, inward = wall ? -1 : 1;
  NACRE_SCOPED double *rms = nacre_alloc(nr, sizeof *rms);
  for (int i = 0; i < nr; i++)
    rms[i] = sqrt(fmax(square[i], 0));
  int i = start;
  while (i != nr - 1 - start && rms[i + inward] > rms[i])
    i += inward;
  if (i == 0 || i == nr - 1 || rms[i] < FAINTEST)
    return NAN;
  const double distance = fabs(refine_peak(radial, rms, i) - radial->r[start]);
  return distance < 0.5 ? distance : NAN;
}

static void derive_layers(const Shell *s, const double *profiles, NacreValues *results) {
  const Physics *physics = s->physics;
  const NacreRadial *radial = &s->operators.radial;
  const ptrdiff_t nr = radial->nr;
  for (int w = INNER; w <= OUTER; w++) {
    if (physics->no_slip[w])
      set(results, layer_name("viscous", "", w),
          peak_layer(radial, profiles + TANGENT_SQUARE * nr, w));
    for (int f = 0; f < physics->field_count; f++) {
      const double *own = profiles + shell_first_profile(physics, f) * nr;
      const char *name = physics->fields[f].name;
      if (!has_layers(&physics->fields[f]))
        continue;
      set(results, layer_name(name, "", w), slope_layer(radial, own + MEAN * nr, w));
      set(results, layer_name(name, "_rms", w), peak_layer(radial, own + VARIANCE * nr, w));
    }
  }
}

void shell_derive_scales(const Shell *s, const NacreValues *series, const double *const *means,
                         NacreValues *results) {
  if (!is_on(s->run->input))
    return;
  if (!means) {
    derive_numbers(s->physics, series, results);
    return;
  }
  NACRE_SCOPED double *jets = jet_spectrum(s, means[ZONAL]);
  if (!shell_detail_array(s, BY_RADIUS)->box_count)
    return;
  derive_lengths(s, series, means, jets, results);
  derive_layers(s, means[BY_RADIUS], results);
}
