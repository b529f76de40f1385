#include "models/shell/diagnostics/measure.h"

#include "models/shell/diagnostics/budget.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/files/mode_array.h"
#include "models/shell/step/momentum.h"
#include "models/shell/step/nonlinear.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct Diagnostics {
  NacreArray arrays[DETAILS];
  NacreBox whole[ZONAL];
  NacreMatrix chebyshev;
  // By degree: what an m = 0 harmonic gives to the equatorial flow and the two bands' means.
  double *at_equator, *polar, *equatorial;
  NacreMatrix below_layer; // From a profile to its value below the outer wall's Ekman layer.
  double below_radius;
  Conductor *conductors; // By field.
  Profiles profiles;
  Totals totals;
  const double *const *averaged;
  double *work;
};

int shell_count_fields(const Physics *physics, Kind kind, int before) {
  int count = 0;
  for (int f = 0; f < before; f++)
    count += physics->fields[f].kind == kind;
  return count;
}

int shell_first_profile(const Physics *physics, int field) {
  return 2 * field + shell_count_fields(physics, SCALAR, field);
}

static int zonal_quantities(const Physics *physics) {
  return physics->variable_count + shell_count_fields(physics, SOLENOIDAL, physics->field_count);
}

static int map_rows(const Physics *physics) {
  int rows = 2 * shell_count_fields(physics, SCALAR, physics->field_count);
  for (int k = 0; k < physics->hook_count; k++)
    rows += physics->hooks[k]->map_count;
  return rows;
}

Totals shell_totals_create(const Physics *physics) {
  return (Totals){.fields = nacre_alloc(physics->field_count, sizeof(FieldTotals)),
                  .series = nacre_alloc(physics->series_count, sizeof(double))};
}

void shell_totals_destroy(Totals *totals) {
  free(totals->fields);
  free(totals->series);
}

// The integral of Y_l0 over cos θ, from the equator to a latitude, by degree. Odd degrees cancel
// between the hemispheres.
static double *band_integrals(int lmax, double latitude) {
  NacreRing edge = {sin(latitude * M_PI / 180), cos(latitude * M_PI / 180)};
  double *y = nacre_alloc(lmax + 2, sizeof *y), *integral = nacre_alloc(lmax + 1, sizeof *integral);
  nacre_harmonic_table(0, lmax + 1, 1, &edge, y);
  integral[0] = (double)edge.cosine;
  for (int l = 2; l <= lmax; l += 2)
    integral[l] = (y[l + 1] / sqrt(2 * l + 3) - y[l - 1] / sqrt(2 * l - 1)) / sqrt(2 * l + 1);
  free(y);
  return integral;
}

static void weigh_degrees(Diagnostics *self, int lmax) {
  self->at_equator = nacre_alloc(lmax + 1, sizeof(double));
  nacre_harmonic_table(1, lmax, 1, &(NacreRing){0, 1}, self->at_equator + 1);
  self->polar = band_integrals(lmax, 60);
  self->equatorial = band_integrals(lmax, 10);
  double cap = 1 - self->polar[0], belt = self->equatorial[0];
  for (int l = 0; l <= lmax; l++) {
    self->at_equator[l] *= sqrt(l * (l + 1.0)); // -∂Y_l0/∂θ = √L P_l1
    self->polar[l] = ((l == 0) - self->polar[l]) / cap;
    self->equatorial[l] /= belt;
  }
}

static NacreArray zonal_array(const Shell *s, NacreAxis degree) {
  NacreAxis quantity = {"zonal_quantity", zonal_quantities(s->physics), NULL, "field", "1"};
  NacreBox *boxes = nacre_alloc(s->layout.panel_count, sizeof *boxes);
  NacreArray array = {
      "zonal",       "axisymmetric coefficients", "1", 3, {degree, quantity, shell_radius_axis(s)},
      .boxes = boxes};
  FOR_PANELS(panel, s)
    if (panel->m[0] == 0)
      boxes[array.box_count++] = (NacreBox){{panel->l}, {1, quantity.size, s->layout.sphere.nr}};
  return array;
}

Diagnostics *shell_diagnostics_create(const Shell *s) {
  const NacreSphere *sphere = &s->layout.sphere;
  const Physics *physics = s->physics;
  Diagnostics *self = nacre_alloc(1, sizeof *self);
  NacreAxis profile = {"profile", shell_first_profile(physics, physics->field_count), NULL,
                       "quantity", "1"};
  NacreAxis spectrum = {"spectrum", physics->field_count, NULL, "quantity", "1"};
  const char *names[] = {"by_radius", "by_degree", "by_order", "by_chebyshev"};
  NacreAxis axes[] = {shell_radius_axis(s),
                      {"l", sphere->lmax + 1, NULL, "degree", "1"},
                      {"m", sphere->lmax + 1, NULL, "order", "1"},
                      {"n", sphere->nr, NULL, "Chebyshev degree", "1"}};
  bool first = s->layout.radial_rank == 0 && s->layout.order_rank == 0;
  for (int k = 0; k < ZONAL; k++) {
    NacreAxis quantity = k == BY_RADIUS ? profile : spectrum;
    self->whole[k] = (NacreBox){.count = {quantity.size, axes[k].size}};
    self->arrays[k] = (NacreArray){names[k], "sums over harmonics", "1", 2, {quantity, axes[k]},
                                   first,    &self->whole[k]};
  }
  self->arrays[ZONAL] = zonal_array(s, axes[BY_DEGREE]);
  self->arrays[WALL_FLUX] =
      shell_mode_array(s, "wall_flux", "harmonic coefficients of the wall fluxes",
                       (NacreAxis){"scalar_wall", map_rows(physics), NULL, "scalar and wall", "1"});
  // On the equator that layer is as thick as E^(2/5) r^(1/5).
  const double outer = physics->radius[OUTER];
  self->below_radius = outer - fmin(1.5 * pow(physics->rotation, -0.4) * pow(outer, 0.2), 0.25);
  self->below_layer =
      nacre_radial_derivative(&s->operators.radial, &nacre_walls_value, 0, 1, &self->below_radius);
  self->conductors = nacre_alloc(physics->field_count, sizeof *self->conductors);
  for (int f = 0; f < physics->field_count; f++)
    if (physics->fields[f].kind == SCALAR)
      self->conductors[f] = shell_conductor(physics, f);
  self->chebyshev = nacre_radial_coefficients(sphere->nr);
  weigh_degrees(self, sphere->lmax);
  self->profiles = shell_profiles_create(s);
  self->totals = shell_totals_create(physics);
  self->work = shell_alloc_panel(sphere->nr + map_rows(physics));
  return self;
}

void shell_diagnostics_destroy(Diagnostics *self) {
  shell_free_modes(&self->arrays[ZONAL]);
  shell_free_modes(&self->arrays[WALL_FLUX]);
  shell_profiles_destroy(&self->profiles);
  shell_totals_destroy(&self->totals);
  free(self->chebyshev.entry);
  free(self->below_layer.entry);
  free(self->conductors);
  free(self->at_equator);
  free(self->polar);
  free(self->equatorial);
  free(self->work);
  free(self);
}

const NacreArray *shell_detail_array(const Shell *s, int detail) {
  return &s->diagnostics->arrays[detail];
}

const Totals *shell_totals(const Shell *s) {
  return &s->diagnostics->totals;
}

const double *const **shell_averaged_details(const Shell *s) {
  return &s->diagnostics->averaged;
}

const Conductor *shell_conductor_of(const Shell *s, int field) {
  return &s->diagnostics->conductors[field];
}

double shell_details_size(const NacreLayout *layout, const Physics *physics) {
  return (double)nacre_layout_degree_count(layout, 0) * zonal_quantities(physics) *
             layout->sphere.nr +
         2.0 * map_rows(physics) * nacre_layout_modes(layout, 0, 0);
}

// ---- Totals.

// Summed by itself, as it may be far below the round-off of the whole.
static double nonaxisymmetric_energy(const Shell *s, const NacrePanel *panel, const Profiles *p,
                                     int v) {
  const NacreRadial *radial = &s->operators.radial;
  const double L = panel->l * (panel->l + 1.0);
  double sums[NACRE_PANEL_WIDTH] = {0}, sum = 0;
  for (ptrdiff_t i = 0; i < radial->nr; i++) {
    const ptrdiff_t at = i * panel->width;
    const double k2 = L / pow(radial->r[i], 2), *w = p->value[v] + at, *dw = p->derivative[v] + at,
                 *z = p->value[v + TOROIDAL] + at;
    for (int k = 0; k < panel->width; k++)
      sums[k] += radial->weight[i] * (k2 * w[k] * w[k] + dw[k] * dw[k] + z[k] * z[k]);
  }
  for (int k = panel->m[0] == 0 ? 2 : 0; k < 2 * panel->modes; k++)
    sum += sums[k];
  return L * sum / shell_volume(s->physics);
}

static void add_vector(const Shell *s, const NacrePanel *panel, const Profiles *profiles, int f,
                       FieldTotals *sums) {
  const NacreRadial *radial = &s->operators.radial;
  const Field *field = &s->physics->fields[f];
  const int v = field->variable;
  const double L = panel->l * (panel->l + 1.0), volume = shell_volume(s->physics);
  const double diffusivity = field->diffusivity * shell_hyper_factor(field, panel->l);
  const double *p = profiles->value[v], *dp = profiles->derivative[v], *y = profiles->vorticity[v];
  const double *t = profiles->value[v + TOROIDAL], *dt = profiles->derivative[v + TOROIDAL];
  sums->nonaxisymmetric_energy += nonaxisymmetric_energy(s, panel, profiles, v);
  for (int i = 0; i < radial->nr; i++) {
    const double r = radial->r[i], k2 = L / (r * r), weight = L * radial->weight[i] / volume;
    const double t2 = shell_dot(panel, t, t, i), dp2 = shell_dot(panel, dp, dp, i);
    sums->poloidal_energy += weight * (k2 * shell_dot(panel, p, p, i) + dp2) / 2;
    sums->toroidal_energy += weight * t2 / 2;
    if (panel->m[0] == 0)
      sums->zonal_energy += weight * pow(t[(ptrdiff_t)i * panel->width], 2) / 2;
    sums->dissipation += weight * diffusivity * shell_diffusivity_profile(field, r) *
                         (k2 * t2 + shell_dot(panel, dt, dt, i) + shell_dot(panel, y, y, i));
    if (f == VELOCITY &&
        (i == 0 || i == radial->nr - 1)) { // Squared strain differs from enstrophy here.
      const double outward = diffusivity * (i ? L : -L) / volume;
      const double tidal = shell_dot(panel, p, dp, i) - shell_dot(panel, p, p, i) / r;
      sums->dissipation += outward * (4 * k2 * tidal - 2 * (t2 + dp2) / r);
      sums->wall_power += outward * (shell_dot(panel, t, dt, i) - 2 * t2 / r);
    }
  }
}

static void add_stresses(const Shell *s, const NacrePanel *panel, const Profiles *p,
                         ShellTotals *t) {
  const double L = panel->l * (panel->l + 1.0), *z = p->value[TOROIDAL],
               *dz = p->derivative[TOROIDAL];
  for (int w = INNER, i = 0; w <= OUTER; w++, i = s->layout.sphere.nr - 1) {
    const double r = s->physics->radius[w];
    t->stress_square[w] += L / (r * r) *
                           (shell_dot(panel, dz, dz, i) - 4 / r * shell_dot(panel, z, dz, i) +
                            4 / (r * r) * shell_dot(panel, z, z, i));
  }
}

// The factor from a scalar's ∂/∂r on a wall to its outward flux.
static double flux_factor(const Shell *s, const Field *field, int wall) {
  return -shell_diffusivity_profile(field, s->physics->radius[wall]);
}

// For the panel of degree 0.
static void set_means(const Shell *s, const NacrePanel *panel, const Profiles *p,
                      const Field *field, FieldTotals *sums) {
  const NacreRadial *radial = &s->operators.radial;
  const double *value = p->value[field->variable];
  for (ptrdiff_t i = 0; i < radial->nr; i++)
    sums->volume_mean += radial->weight[i] * pow(radial->r[i], 2) * value[i * panel->width] /
                         shell_volume(s->physics);
  for (int w = INNER; w <= OUTER; w++) {
    const ptrdiff_t at = (ptrdiff_t)w * (radial->nr - 1) * panel->width;
    sums->wall_value[w] = value[at];
    sums->wall_flux[w] = flux_factor(s, field, w) * p->derivative[field->variable][at];
  }
}

static void add_scalar(const Shell *s, const NacrePanel *panel, const Profiles *p,
                       const Field *field, FieldTotals *sums) {
  const double *derivative = p->derivative[field->variable];
  for (ptrdiff_t w = INNER; w <= OUTER; w++)
    sums->wall_flux_square[w] +=
        pow(flux_factor(s, field, (int)w), 2) *
        shell_dot(panel, derivative, derivative, w * (s->layout.sphere.nr - 1));
  if (panel->l == 0)
    set_means(s, panel, p, field, sums);
}

// For a panel that starts with m = 0.
static void add_bands(const Shell *s, const NacrePanel *panel, const Profiles *p, ShellTotals *t) {
  const Field *temperature = &s->physics->fields[TEMPERATURE];
  const ptrdiff_t outer = (ptrdiff_t)(s->layout.sphere.nr - 1) * panel->width;
  const double flux =
      flux_factor(s, temperature, OUTER) * p->derivative[temperature->variable][outer];
  // A no-slip wall's datum is its own motion, without the round-off of the profile.
  const double *z =
      s->physics->no_slip[OUTER] ? shell_column(s, TOROIDAL, panel) : p->value[TOROIDAL];
  t->equatorial_velocity +=
      s->diagnostics->at_equator[panel->l] * z[outer] / s->physics->radius[OUTER];
  for (ptrdiff_t i = 0; i < s->layout.sphere.nr; i++)
    t->equatorial_flow += s->diagnostics->at_equator[panel->l] *
                          s->diagnostics->below_layer.entry[i] *
                          p->value[TOROIDAL][i * panel->width] / s->diagnostics->below_radius;
  t->polar_flux += s->diagnostics->polar[panel->l] * flux;
  t->equatorial_flux += s->diagnostics->equatorial[panel->l] * flux;
}

static void add_totals(const Shell *s, const NacrePanel *panel, const Profiles *p, Totals *totals) {
  for (int f = 0; f < s->physics->field_count; f++)
    if (s->physics->fields[f].kind == SOLENOIDAL)
      add_vector(s, panel, p, f, &totals->fields[f]);
    else
      add_scalar(s, panel, p, &s->physics->fields[f], &totals->fields[f]);
  add_stresses(s, panel, p, &totals->shell);
  shell_add_powers(s, panel, p, totals->series);
  shell_add_momentum(s, panel, totals->shell.momentum);
  if (panel->m[0] == 0)
    add_bands(s, panel, p, &totals->shell);
}

// ---- Details.

// Adds factor × the mean square of a field to a quantity's spectra, by r² dr × r^r_power.
static void add_spectra(const Shell *s, const NacrePanel *panel, int quantity, double factor,
                        int r_power, const double *field, double *const *sums) {
  const NacreRadial *radial = &s->operators.radial;
  const ptrdiff_t start = (ptrdiff_t)quantity * (s->layout.sphere.lmax + 1);
  double column[NACRE_PANEL_WIDTH] = {0};
  for (int i = 0; i < radial->nr; i++, field += panel->width) {
    double r2 = radial->r[i] * radial->r[i];
    double weight = radial->weight[i] * (r_power == 0 ? r2 : r_power == -2 ? 1 : 1 / r2);
    for (int k = 0; k < panel->width; k++)
      column[k] += weight * field[k] * field[k];
  }
  factor /= shell_volume(s->physics);
  for (int k = 0; k < 2 * panel->modes; k++) {
    int m = panel->m[k / 2];
    sums[BY_DEGREE][start + panel->l] += (m ? 2 : 1) * factor * column[k];
    sums[BY_ORDER][start + m] += (m ? 2 : 1) * factor * column[k];
  }
}

static void add_chebyshev(const Shell *s, const NacrePanel *panel, int quantity, double factor,
                          const double *field, double *const *sums) {
  const int nr = s->layout.sphere.nr;
  double *coefficients = s->diagnostics->work;
  nacre_matrix_apply(s->diagnostics->chebyshev, panel->width, field, coefficients);
  for (int n = 0; n < nr; n++)
    sums[BY_CHEBYSHEV][quantity * nr + n] +=
        factor * shell_dot(panel, coefficients, coefficients, n);
}

static void add_vector_details(const Shell *s, const NacrePanel *panel, const Profiles *p, int f,
                               double *const *sums) {
  const ptrdiff_t nr = s->layout.sphere.nr, v = s->physics->fields[f].variable;
  const double L = panel->l * (panel->l + 1.0), *poloidal = p->value[v];
  const double *tangent[] = {p->derivative[v], p->value[v + TOROIDAL]}, *r = s->operators.radial.r;
  double *profile = sums[BY_RADIUS] + shell_first_profile(s->physics, f) * nr;
  add_spectra(s, panel, f, L * L / 2, -4, poloidal, sums);
  for (int i = 0; i < nr; i++)
    profile[RADIAL_SQUARE * nr + i] +=
        pow(L / (r[i] * r[i]), 2) * shell_dot(panel, poloidal, poloidal, i);
  for (int k = 0; k < 2; k++) {
    add_spectra(s, panel, f, L / 2, -2, tangent[k], sums);
    add_chebyshev(s, panel, f, L, tangent[k], sums);
    for (int i = 0; i < nr; i++)
      profile[TANGENT_SQUARE * nr + i] +=
          L / (r[i] * r[i]) * shell_dot(panel, tangent[k], tangent[k], i);
  }
}

static void add_scalar_details(const Shell *s, const NacrePanel *panel, const Profiles *p, int f,
                               double *const *sums) {
  const ptrdiff_t nr = s->layout.sphere.nr;
  const double L = panel->l * (panel->l + 1.0), *r = s->operators.radial.r;
  const double *value = p->value[s->physics->fields[f].variable];
  double *profile = sums[BY_RADIUS] + shell_first_profile(s->physics, f) * nr;
  add_spectra(s, panel, f, panel->l > 0, 0, value, sums);
  add_chebyshev(s, panel, f, 1, value, sums);
  for (int i = 0; i < nr; i++) {
    if (panel->l == 0)
      profile[MEAN * nr + i] = value[(ptrdiff_t)i * panel->width];
    else
      profile[VARIANCE * nr + i] += shell_dot(panel, value, value, i);
    profile[CONVECTION * nr + i] +=
        L / (r[i] * r[i]) * shell_dot(panel, p->value[POLOIDAL], value, i);
  }
}

// For a panel that starts with m = 0. Returns where the next degree goes.
static double *keep_zonal(const Shell *s, const NacrePanel *panel, const Profiles *p,
                          double *zonal) {
  const Physics *physics = s->physics;
  for (int v = 0; v < physics->variable_count; v++)
    for (ptrdiff_t i = 0; i < s->layout.sphere.nr; i++)
      *zonal++ = p->value[v][i * panel->width];
  for (const Field *field = physics->fields; field < physics->fields + physics->field_count;
       field++)
    for (ptrdiff_t i = 0; i < s->layout.sphere.nr && field->kind == SOLENOIDAL; i++)
      *zonal++ = p->derivative[field->variable][i * panel->width];
  return zonal;
}

static void keep_maps(const Shell *s, const NacrePanel *panel, const Profiles *p, double *data) {
  const Physics *physics = s->physics;
  const ptrdiff_t last = (ptrdiff_t)(s->layout.sphere.nr - 1) * panel->width;
  double *next = s->diagnostics->work;
  for (const Field *field = physics->fields; field < physics->fields + physics->field_count;
       field++)
    for (int w = INNER; w <= OUTER && field->kind == SCALAR; w++) {
      const double factor = flux_factor(s, field, w);
      for (int k = 0; k < panel->width; k++)
        *next++ = factor * p->derivative[field->variable][w * last + k];
    }
  for (int k = 0; k < physics->hook_count; k++) {
    const Hooks *hooks = physics->hooks[k];
    const ptrdiff_t size = (ptrdiff_t)hooks->map_count * panel->width;
    if (size)
      hooks->fill_maps(hooks->data, s, panel, memset(next, 0, size * sizeof *next));
    next += size;
  }
  shell_pack_modes(panel, map_rows(physics), panel->width, s->diagnostics->work, data);
}

static int whole_size(const Diagnostics *self, int detail) {
  return (int)(self->whole[detail].count[0] * self->whole[detail].count[1]);
}

static void sum_over_ranks(const Shell *s, void *doubles, size_t bytes) {
  MPI_Allreduce(MPI_IN_PLACE, doubles, (int)(bytes / sizeof(double)), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
}

// A kernel's series come from the grid, in the pass that the next step needs anyway.
static void start_totals(const Shell *s, Totals *totals) {
  const Physics *physics = s->physics;
  bool from_grid = false;
  for (int k = 0; k < physics->kernel_count; k++)
    for (int j = 0; j < NACRE_MOST_OUTPUTS; j++)
      from_grid |= physics->kernels[k].series[j] >= 0;
  const double *means = from_grid ? shell_evaluate(s, true)->means : NULL;
  for (int k = 0; k < physics->series_count; k++)
    totals->series[k] = means ? means[k] : 0;
  totals->shell = (ShellTotals){0};
  memset(totals->fields, 0, physics->field_count * sizeof *totals->fields);
}

const Totals *shell_measure(const Shell *s, double *const *details) {
  Diagnostics *self = s->diagnostics;
  const Physics *physics = s->physics;
  Totals *totals = &self->totals;
  const Profiles *p = &self->profiles;
  start_totals(s, totals);
  double *sums[ZONAL], *zonal = details ? details[ZONAL] : NULL;
  for (int k = 0; k < ZONAL && details; k++)
    sums[k] = nacre_alloc(whole_size(self, k), sizeof(double));
  FOR_PANELS(panel, s) {
    shell_find_profiles(s, panel, p);
    add_totals(s, panel, p, totals);
    if (!details)
      continue;
    for (int f = 0; f < physics->field_count; f++)
      (physics->fields[f].kind == SCALAR ? add_scalar_details : add_vector_details)(s, panel, p, f,
                                                                                    sums);
    if (panel->m[0] == 0)
      zonal = keep_zonal(s, panel, p, zonal);
    keep_maps(s, panel, p, details[WALL_FLUX]);
  }
  sum_over_ranks(s, &totals->shell, sizeof totals->shell);
  sum_over_ranks(s, totals->fields, physics->field_count * sizeof *totals->fields);
  sum_over_ranks(s, totals->series, physics->series_count * sizeof *totals->series);
  for (int k = 0; k < ZONAL && details; k++) {
    MPI_Reduce(sums[k], details[k], whole_size(self, k), MPI_DOUBLE, MPI_SUM, 0, s->run->comm);
    free(sums[k]);
  }
  return totals;
}
