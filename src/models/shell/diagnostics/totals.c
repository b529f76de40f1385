#include "models/shell/diagnostics/totals.h"

#include "models/shell/diagnostics/budget.h"
#include "models/shell/step/momentum.h"

#include <math.h>
#include <stdlib.h>

struct TotalWeights {
  // By degree: what an m = 0 harmonic gives to the equatorial flow and the two bands' means.
  double *at_equator, *polar, *equatorial;
  NacreMatrix below_layer; // From a profile to its value below the outer wall's Ekman layer.
  double below_radius;
  double *diffusive; // [field][2][radius]: those of κ(r) dr, and of κ(r) dr/r².
};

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

static void weigh_degrees(TotalWeights *self, int lmax) {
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

TotalWeights *shell_total_weights_create(const Shell *s) {
  const Physics *physics = s->physics;
  const NacreRadial *radial = &s->operators.radial;
  TotalWeights *self = nacre_alloc(1, sizeof *self);
  weigh_degrees(self, s->layout.sphere.lmax);
  // On the equator the Ekman layer is as thick as E^(2/5) r^(1/5).
  const double outer = physics->radius[OUTER];
  self->below_radius = outer - fmin(1.5 * pow(physics->rotation, -0.4) * pow(outer, 0.2), 0.25);
  self->below_layer =
      nacre_radial_derivative(&s->operators.radial, &nacre_walls_value, 0, 1, &self->below_radius);
  const ptrdiff_t nr = radial->nr;
  double *next = self->diffusive = nacre_alloc(2 * nr * physics->field_count, sizeof(double));
  for (int f = 0; f < physics->field_count; f++, next += 2 * nr)
    for (int i = 0; i < nr; i++) {
      next[i] = radial->weight[i] * shell_diffusivity_profile(&physics->fields[f], radial->r[i]);
      next[nr + i] = next[i] / pow(radial->r[i], 2);
    }
  return self;
}

void shell_total_weights_destroy(TotalWeights *self) {
  free(self->at_equator);
  free(self->polar);
  free(self->equatorial);
  free(self->below_layer.entry);
  free(self->diffusive);
  free(self);
}

// Squared strain differs from enstrophy by terms on the walls.
static void add_wall_terms(const Shell *s, const NacrePanel *panel, const Profiles *profiles,
                           double factor, FieldTotals *sums) {
  const double *p = profiles->value[POLOIDAL], *dp = profiles->derivative[POLOIDAL];
  const double *t = profiles->value[TOROIDAL], *dt = profiles->derivative[TOROIDAL];
  for (int w = INNER, i = 0; w <= OUTER; w++, i = s->layout.sphere.nr - 1) {
    const double r = s->physics->radius[w], k2 = panel->l * (panel->l + 1.0) / (r * r);
    const double outward = w == OUTER ? factor : -factor, t2 = shell_dot(panel, t, t, i);
    const double tidal = shell_dot(panel, p, dp, i) - shell_dot(panel, p, p, i) / r;
    sums->dissipation += outward * (4 * k2 * tidal - 2 * (t2 + shell_dot(panel, dp, dp, i)) / r);
    sums->wall_power += outward * (shell_dot(panel, t, dt, i) - 2 * t2 / r);
  }
}

static void add_vector(const Shell *s, const TotalWeights *weights, const NacrePanel *panel,
                       const Profiles *p, int f, FieldTotals *sums) {
  const Field *field = &s->physics->fields[f];
  const int v = field->variable, nr = s->layout.sphere.nr;
  const double L = panel->l * (panel->l + 1.0), share = L / p->volume;
  const double *t = p->value[v + TOROIDAL], *dt = p->derivative[v + TOROIDAL];
  const double *diffusive = weights->diffusive + (ptrdiff_t)2 * f * nr;
  Columns poloidal = {0}, toroidal = {0}, curl = {0};
  shell_add_squares(panel, nr, L, p->over_r_squared, p->value[v], &poloidal);
  shell_add_squares(panel, nr, 1, s->operators.radial.weight, p->derivative[v], &poloidal);
  shell_add_squares(panel, nr, 1, s->operators.radial.weight, t, &toroidal);
  shell_add_squares(panel, nr, L, diffusive + nr, t, &curl);
  shell_add_squares(panel, nr, 1, diffusive, dt, &curl);
  shell_add_squares(panel, nr, 1, diffusive, p->vorticity[v], &curl);
  sums->poloidal_energy += share * shell_all_orders(panel, &poloidal) / 2;
  sums->toroidal_energy += share * shell_all_orders(panel, &toroidal) / 2;
  sums->zonal_energy += panel->m[0] == 0 ? share * toroidal.of[0] / 2 : 0;
  // Summed by itself, as it may be far below the round-off of the whole.
  sums->nonaxisymmetric_energy +=
      share * (shell_higher_orders(panel, &poloidal) + shell_higher_orders(panel, &toroidal)) / 2;
  const double factor = share * field->diffusivity * shell_hyper_factor(field, panel->l);
  sums->dissipation += factor * shell_all_orders(panel, &curl);
  if (f == VELOCITY)
    add_wall_terms(s, panel, p, factor, sums);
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

// For the panel of degree 0.
static void set_means(const Shell *s, const NacrePanel *panel, const Profiles *p,
                      const Field *field, FieldTotals *sums) {
  const NacreRadial *radial = &s->operators.radial;
  const double *value = p->value[field->variable];
  for (ptrdiff_t i = 0; i < radial->nr; i++)
    sums->volume_mean += p->r_squared[i] * value[i * panel->width] / p->volume;
  for (int w = INNER; w <= OUTER; w++) {
    const ptrdiff_t at = (ptrdiff_t)w * (radial->nr - 1) * panel->width;
    sums->wall_value[w] = value[at];
    sums->wall_flux[w] = shell_flux_factor(s, field, w) * p->derivative[field->variable][at];
  }
}

static void add_scalar(const Shell *s, const NacrePanel *panel, const Profiles *p,
                       const Field *field, FieldTotals *sums) {
  const double *derivative = p->derivative[field->variable];
  for (ptrdiff_t w = INNER; w <= OUTER; w++)
    sums->wall_flux_square[w] +=
        pow(shell_flux_factor(s, field, (int)w), 2) *
        shell_dot(panel, derivative, derivative, w * (s->layout.sphere.nr - 1));
  if (panel->l == 0)
    set_means(s, panel, p, field, sums);
}

// For a panel that starts with m = 0.
static void add_bands(const Shell *s, const TotalWeights *weights, const NacrePanel *panel,
                      const Profiles *p, ShellTotals *t) {
  const Field *temperature = &s->physics->fields[TEMPERATURE];
  const ptrdiff_t outer = (ptrdiff_t)(s->layout.sphere.nr - 1) * panel->width;
  const double flux =
      shell_flux_factor(s, temperature, OUTER) * p->derivative[temperature->variable][outer];
  // A no-slip wall's datum is its own motion, without the round-off of the profile.
  const double *z =
      s->physics->no_slip[OUTER] ? shell_column(s, TOROIDAL, panel) : p->value[TOROIDAL];
  t->equatorial_velocity += weights->at_equator[panel->l] * z[outer] / s->physics->radius[OUTER];
  for (ptrdiff_t i = 0; i < s->layout.sphere.nr; i++)
    t->equatorial_flow += weights->at_equator[panel->l] * weights->below_layer.entry[i] *
                          p->value[TOROIDAL][i * panel->width] / weights->below_radius;
  t->polar_flux += weights->polar[panel->l] * flux;
  t->equatorial_flux += weights->equatorial[panel->l] * flux;
}

void shell_add_totals(const Shell *s, const TotalWeights *weights, const NacrePanel *panel,
                      const Profiles *p, Totals *totals) {
  for (int f = 0; f < s->physics->field_count; f++)
    if (s->physics->fields[f].kind == SOLENOIDAL)
      add_vector(s, weights, panel, p, f, &totals->fields[f]);
    else
      add_scalar(s, panel, p, &s->physics->fields[f], &totals->fields[f]);
  add_stresses(s, panel, p, &totals->shell);
  shell_add_powers(s, panel, p, totals->series);
  shell_add_momentum(s, panel, totals->shell.momentum);
  if (panel->m[0] == 0)
    add_bands(s, weights, panel, p, &totals->shell);
}
