// The melting front. At rest its profile is φ = [1 + tanh(d/2ε)]/2 at a distance d into the ice, so
// the ice above a point is ∫ φ dr thick.
#include "models/shell/case/ocean.h"
#include "models/shell/diagnostics/surfaces.h"
#include "models/shell/start/shapes.h"
#include "models/shell/terms/melting.h"

#include <math.h>

enum { SAMPLES = 128 };

typedef struct {
  Melting melting;
  double km; // Or 0 without an ocean.
  Hooks hooks;
} Front;

// ---- Where it starts.

static bool is_frozen(const Melting *m, const Physics *physics, double r) {
  return nacre_physics_conduction(physics, TEMPERATURE, r) < m->temperature;
}

// The distance from r to the nearest radius at which conduction crosses the melting point.
static double distance_to_front(const Melting *m, const Physics *physics, double r) {
  double nearest = INFINITY;
  for (int i = 0; i < SAMPLES; i++) {
    double low = physics->radius[INNER] + (double)i / SAMPLES, high = low + 1.0 / SAMPLES;
    const bool frozen = is_frozen(m, physics, low);
    if (frozen == is_frozen(m, physics, high))
      continue;
    while (high - low > 1e-14 * high) {
      const double middle = (low + high) / 2;
      *(is_frozen(m, physics, middle) == frozen ? &low : &high) = middle;
    }
    nearest = fmin(nearest, fabs(r - low));
  }
  return nearest;
}

static double conducted_phase(const Melting *m, const Physics *physics, double r) {
  const double depth = (is_frozen(m, physics, r) ? 1 : -1) * distance_to_front(m, physics, r);
  return (1 + tanh(depth / (2 * m->width))) / 2;
}

// The mean of the starting phase over a few points of the sphere, or of its sign if it is
// conducted.
static double starting_phase(const Melting *m, const Physics *physics, double r) {
  const Formula *formula = physics->fields[m->phase].base;
  if (!formula)
    return is_frozen(m, physics, r);
  double sum = 0;
  for (int k = 0; k < 32; k++)
    sum += shell_formula_at(formula, r, acos(1 - (k + 0.5) / 16), 2 * M_PI * fmod(k * M_SQRT2, 1));
  return sum / 32;
}

// Where the front is, with so much ice on the colder wall.
static double front_radius(const Physics *physics, double thickness) {
  const double *radius = physics->radius;
  return nacre_physics_conduction(physics, TEMPERATURE, radius[INNER]) <
                 nacre_physics_conduction(physics, TEMPERATURE, radius[OUTER])
             ? radius[INNER] + thickness
             : radius[OUTER] - thickness;
}

// Unless initial.phase or initial.from has brought some ice.
static void start(const void *data, Shell *s) {
  const Melting *m = &((const Front *)data)->melting;
  const Field *field = &s->physics->fields[m->phase];
  if (field->base || !shell_field_is_empty(s, field))
    return;
  FOR_PANELS(panel, s)
    for (ptrdiff_t i = 0; i < s->layout.rows && panel->l == 0; i++)
      shell_interior(s, field->variable, panel)[i * panel->width] =
          conducted_phase(m, s->physics, s->operators.radial.r[i + 1]);
}

// ---- The grid.

// Radii are at most SPACING widths apart within NEAR of where the front started.
// A front with the slope SLOPE is resolved across the radius as well.
static const double SPACING = 1, NEAR = 0.2, SLOPE = 0.5;

static void size_grid(const void *data, NacreCase *c, const Physics *physics, double *nr,
                      double *lmax) {
  const Melting *m = &((const Front *)data)->melting;
  const double *radius = physics->radius;
  double thickness = 0;
  for (int i = 0; i < SAMPLES; i++)
    thickness += starting_phase(m, physics, radius[INNER] + (i + 0.5) / SAMPLES) / SAMPLES;
  if (!physics->fields[m->phase].base && !nacre_case_has(c, "initial.from") &&
      isinf(distance_to_front(m, physics, radius[OUTER])))
    nacre_case_refuse(c, "physics.melting.temperature",
                      "conduction nowhere crosses it, so there is no front to start from: change "
                      "it, or give initial.phase");
  if (!(thickness > -1e-3 && thickness < 1.001))
    nacre_case_refuse(c, "initial.phase", "must lie between 0, for water, and 1, for ice");
  if (nacre_case_refused(c))
    return;
  nacre_case_derive(c, "grid.front_radius", "%.6g", front_radius(physics, thickness));
  nacre_case_derive(c, "grid.front_range", "%.3g", fmax(NEAR, 6 * m->width));
  const double centre = nacre_case_real(c, "grid.front_radius");
  const double range = fmin(nacre_case_real(c, "grid.front_range"), 1e3);
  const double span =
      asinh((radius[OUTER] - centre) / range) - asinh((radius[INNER] - centre) / range);
  *nr = fmax(*nr, M_PI_2 * span * hypot(range, fmin(range, NEAR)) / (SPACING * m->width));
  *lmax = fmax(*lmax, SLOPE * radius[OUTER] / m->width);
}

// ---- What is reported.

static const MeanMap maps[] = {{"melting_front", "radius of the melting front", "D"},
                               {"ice_thickness", "thickness of the ice", "D"},
                               {"ice_thickness_km", "thickness of the ice", "km"}};

static void fill_maps(const void *data, const Shell *s, const NacrePanel *panel, double *rows) {
  const Front *self = data;
  const ptrdiff_t width = panel->width;
  const double *phase = shell_interior(s, s->physics->fields[self->melting.phase].variable, panel);
  double *front = rows, *thickness = rows + width;
  for (int i = 0; i < s->layout.rows; i++)
    for (int at = 0; at < width; at++)
      thickness[at] += s->operators.radial.interior_weight[i + 1] * phase[i * width + at];
  const double wall = front_radius(s->physics, 0), direction = front_radius(s->physics, 1) - wall;
  for (int at = 0; at < width; at++)
    front[at] = direction * thickness[at] + (panel->l == 0 && at == 0 ? wall : 0);
  for (int at = 0; at < width && self->km > 0; at++)
    rows[2 * width + at] = self->km * thickness[at];
}

static void series(const void *data, const Shell *s, Series series) {
  shell_put_map_series(&((const Front *)data)->hooks, s, series);
}

static void plan(const void *data, const Physics *physics, NacrePlan *plan) {
  (void)data, (void)physics;
  nacre_plan_settling(plan, "phase_volume");
  nacre_plan_settling(plan, "ice_thickness_rms");
}

void shell_add_front(const NacreCase *c, Physics *physics, const Melting *melting) {
  Front *self = nacre_physics_keep(
      physics, &(Front){*melting, shell_ice_units(c, physics->rotation).km}, sizeof *self);
  self->hooks = (Hooks){.data = self,
                        .size_grid = size_grid,
                        .start = start,
                        .series = series,
                        .plan = plan,
                        .fill_maps = fill_maps,
                        .map_count = self->km > 0 ? 3 : 2,
                        .maps = maps};
  shell_add_hooks(physics, &self->hooks);
  const double range = nacre_case_number_or(c, "grid.front_range", INFINITY);
  if (isfinite(range) && nacre_case_has(c, "grid.front_radius"))
    physics->gathering = (NacreGathering){nacre_case_real(c, "grid.front_radius"), range};
}
