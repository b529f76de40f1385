#include "models/shell/diagnostics/heat_transport.h"

#include "models/shell/diagnostics/derived.h"
#include "models/shell/diagnostics/forces.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/planes.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// The first quantity is ∂W/∂r. Each scalar then has these: its value, r² u_r f, and ∇₁·(rF) for the
// flux F of advection and of diffusion.
enum { VALUE, RISING, ADVECTED, DIFFUSED, PER_SCALAR };

int shell_transport_quantities(const Physics *physics) {
  int count = 1;
  for (int f = 0; f < physics->field_count; f++)
    count += physics->fields[f].advected ? PER_SCALAR : 0;
  return count;
}

// The part of a scalar's coupling to itself that depends on the degree is horizontal mixing too.
static double horizontal_mixing(const Physics *physics, int f, int l, double r) {
  const Field *field = &physics->fields[f];
  double mixing = l * (l + 1.0) * field->diffusivity * shell_diffusivity_profile(field, r) *
                  shell_hyper_factor(field, l);
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *c = &physics->couplings[k].shown;
    if (c->to == f && c->from == f && !c->linearisation)
      mixing -=
          r * r * (c->coefficient(c->data, physics, l, r) - c->coefficient(c->data, physics, 0, r));
  }
  return mixing;
}

// From the interior of a panel's m = 0 coefficients to the whole grid.
static void extend(const Shell *s, const NacrePanel *panel, const double *interior,
                   double *column) {
  for (ptrdiff_t i = 1; i <= s->layout.rows; i++)
    column[i] = interior[(i - 1) * panel->width];
  shell_extend_to_walls(s, 1, column);
}

void shell_sample_transport(const Shell *s, double *zonal) {
  const Physics *physics = s->physics;
  const ptrdiff_t nr = s->layout.sphere.nr;
  Recipes recipes = shell_recipes_create(physics);
  const Profiles *state = shell_spare_profiles(s, 0), *work = shell_spare_profiles(s, 1);
  shell_evaluate(s, false);
  FOR_PANELS(panel, s) {
    if (panel->m[0] > 0)
      continue;
    shell_find_profiles(s, panel, state);
    double *const *returned = shell_grid_vector(s, panel, VELOCITY, work->value) -
                              recipes.slots[VELOCITY].returned_vector;
    zonal = shell_keep_zonal(s, panel, state->derivative[POLOIDAL], zonal);
    for (int f = 0; f < physics->field_count; f++) {
      if (!physics->fields[f].advected)
        continue;
      double *const *flux = returned + recipes.slots[f].returned_vector;
      shell_keep_zonal(s, panel, state->value[physics->fields[f].variable], zonal);
      extend(s, panel, flux[RETURN_RADIAL], zonal + RISING * nr);
      extend(s, panel, flux[RETURN_DIVERGENCE], zonal + ADVECTED * nr);
      for (int i = 0; i < nr; i++)
        zonal[DIFFUSED * nr + i] =
            horizontal_mixing(physics, f, panel->l, s->operators.radial.r[i]) * zonal[i];
      zonal += PER_SCALAR * nr;
    }
    zonal += nr; // The weights.
  }
  shell_recipes_destroy(&recipes);
}

// ---- Files. Fluxes are divided by the diffusivity, as those through the walls are.

typedef struct {
  const Shell *shell;
  NacreFile *file;
  NacreAxis r, theta;
  const Field *field;
  bool is_heat;
} Writer;

static void write_named(const Writer *w, const char *suffix, NacreArray array, const double *data) {
  NACRE_SCOPED char *name = nacre_format("%s%s", w->is_heat ? "heat" : w->field->name, suffix);
  array.name = name;
  nacre_file_write_whole(w->file, &array, data);
}

static void write_plane(const Writer *w, const char *suffix, const char *long_name, double *flux) {
  for (int64_t at = 0; at < w->r.size * w->theta.size; at++)
    flux[at] /= w->field->diffusivity;
  write_named(w, suffix,
              (NacreArray){NULL, long_name, w->is_heat ? "k Delta T/D" : "1", 2, {w->r, w->theta}},
              flux);
}

// Writes the northward transport through each cone, given a southward flux.
static void write_transport(const Writer *w, const char *suffix, const char *long_name,
                            const char *units, double unit, const double *flux) {
  const NacreRadial *radial = &w->shell->operators.radial;
  NACRE_SCOPED double *curve = nacre_alloc(w->theta.size, sizeof *curve);
  for (int j = 0; j < w->theta.size; j++) {
    for (int i = 0; i < radial->nr; i++)
      curve[j] -= radial->weight[i] * radial->r[i] * flux[i * w->theta.size + j];
    curve[j] *= 2 * M_PI * sin(w->theta.values[j]) * unit / w->field->diffusivity;
  }
  write_named(w, suffix, (NacreArray){NULL, long_name, units, 1, {w->theta}}, curve);
}

// Collective. Of the heat transport, or 0 if it has none.
static double watts(const Shell *s) {
  double unit = shell_flux_unit(s, &s->run->results, "_mean");
  MPI_Bcast(&unit, 1, MPI_DOUBLE, 0, s->run->comm);
  return unit * pow(nacre_case_number_or(s->run->input, "ocean.depth", 0), 2);
}

static void write_scalar(const Writer *w, const double *const *means, int first) {
  const Shell *s = w->shell;
  const int64_t size = w->r.size * w->theta.size;
  const int detail = HEAT_TRANSPORT;
  NACRE_SCOPED double *advected = shell_meridional(s, means, detail, first + ADVECTED, 1, -0.5, -1);
  NACRE_SCOPED double *diffused = shell_meridional(s, means, detail, first + DIFFUSED, 1, -0.5, -1);
  NACRE_SCOPED double *rising = shell_meridional(s, means, detail, first + RISING, 0, 0, -2);
  NACRE_SCOPED double *value = shell_meridional(s, means, detail, first + VALUE, 0, 0, 0);
  NACRE_SCOPED double *by_mean = shell_meridional(s, means, detail, 0, 1, 0.5, -1);
  NACRE_SCOPED double *by_eddies = nacre_alloc(size, sizeof(double));
  NACRE_SCOPED double *total = nacre_alloc(size, sizeof(double));
  for (int64_t at = 0; at < size; at++) {
    by_mean[at] *= -value[at];
    by_eddies[at] = advected[at] - by_mean[at];
    total[at] = advected[at] + diffused[at];
  }
  const char *units = w->is_heat ? "k Delta T D" : "1", *meaning = "northward transport";
  write_transport(w, "_transport", meaning, units, 1, total);
  write_transport(w, "_transport_circulation", "that by the mean circulation", units, 1, by_mean);
  write_transport(w, "_transport_eddies", "that by the rest of the flow", units, 1, by_eddies);
  write_transport(w, "_transport_diffusion", "that by diffusion", units, 1, diffused);
  const double unit = w->is_heat ? watts(s) : 0;
  if (unit > 0)
    write_transport(w, "_transport_si", meaning, "W", unit, total);
  write_plane(w, "_convection_r", "mean outward flux by the flow", rising);
  write_plane(w, "_convection_theta", "mean southward flux by the flow", advected);
}

void shell_write_transport(const Shell *s, const double *const *means, NacreFile *file) {
  Writer w = {s, file, shell_radius_axis(s), shell_colatitude_axis(s)};
  for (int f = 0, first = 1; f < s->physics->field_count; f++)
    if (s->physics->fields[f].advected) {
      w.field = &s->physics->fields[f];
      w.is_heat = f == TEMPERATURE;
      write_scalar(&w, means, first);
      first += PER_SCALAR;
    }
  free((double *)w.theta.values);
}
