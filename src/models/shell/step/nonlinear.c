#include "models/shell/step/nonlinear.h"

#include "models/shell/step/cfl.h"
#include "models/shell/step/grid.h"
#include "models/shell/step/implicit.h"

#include <stdlib.h>
#include <string.h>

struct Nonlinear {
  NacreTransform *transform;
  enum { NOTHING, COEFFICIENTS, PRODUCTS, PRODUCTS_AND_MEANS } holds;
  Recipes recipes;
  Findings findings;
  NacreTraffic traffic;
  int64_t passes;
  // Work space. Sending and receiving share it, which keeps it in cache.
  int panel_count;
  double **panels, **listed, *zeros;
};

Nonlinear *shell_nonlinear_create(const Shell *s) {
  const Physics *physics = s->physics;
  Nonlinear *self = nacre_alloc(1, sizeof *self);
  self->transform = nacre_transform_create(s->run->comm, &s->layout, s->run->timers);
  self->recipes = shell_recipes_create(physics);
  self->findings =
      (Findings){nacre_alloc(FIELD_EXTREMES + 2 * physics->field_count, sizeof(double)),
                 nacre_alloc(physics->series_count, sizeof(double))};
  self->panel_count = s->layout.sphere.spectral_fields;
  self->panels = nacre_alloc(2 * (size_t)self->panel_count, sizeof *self->panels);
  self->listed = self->panels + self->panel_count;
  for (int k = 0; k < self->panel_count; k++)
    self->panels[k] = shell_alloc_panel(s->layout.sphere.nr);
  self->zeros = shell_alloc_panel(s->layout.rows);
  return self;
}

void shell_nonlinear_destroy(Nonlinear *self) {
  nacre_transform_destroy(self->transform);
  shell_recipes_destroy(&self->recipes);
  for (int k = 0; k < self->panel_count; k++)
    free(self->panels[k]);
  free(self->panels);
  free(self->zeros);
  free(self->findings.extremes);
  free(self->findings.means);
  free(self);
}

NacreTransform *shell_borrow_transform(const Shell *s) {
  s->nonlinear->holds = NOTHING;
  return s->nonlinear->transform;
}

const NacreRing *shell_rings(const Shell *s) {
  return nacre_transform_rings(s->nonlinear->transform);
}

void shell_look_ahead_to_products(const Shell *s, const NacrePanel *panel, NacreLookahead *ahead) {
  nacre_transform_look_ahead(s->nonlinear->transform, panel, ahead);
}

NacreTraffic shell_product_traffic(const Shell *s, int64_t *count) {
  *count = s->nonlinear->passes;
  return s->nonlinear->traffic;
}

// ---- To the grid.

static double *derivative_of(const Shell *s, const NacrePanel *panel, int variable, double *work,
                             NacreLookahead *ahead) {
  shell_profile(s, panel, variable, work, ahead);
  nacre_derivative_apply(&s->operators.whole, panel->width, work, work, ahead);
  return work;
}

// Lists a vector's coefficients, and returns the first work panel that it has not used.
static double **list_vector(const Shell *s, const NacrePanel *panel, const Field *field, bool curl,
                            double **work, double **list, NacreLookahead *ahead) {
  const int poloidal = field->variable + POLOIDAL, toroidal = field->variable + TOROIDAL;
  double *profile = *work++;
  shell_profile(s, panel, poloidal, profile, ahead);
  list[SEND_P] = profile + panel->width;
  list[SEND_P_DERIVATIVE] = *work++;
  nacre_derivative_apply(&s->operators.whole, panel->width, profile, list[SEND_P_DERIVATIVE],
                         ahead);
  list[SEND_T] = shell_interior(s, toroidal, panel);
  if (curl) {
    list[SEND_Y] = field->stepped_as_vorticity
                       ? shell_interior(s, poloidal, panel)
                       : shell_vorticity_of(s, panel, profile, *work++, ahead);
    list[SEND_T_DERIVATIVE] = derivative_of(s, panel, toroidal, *work++, ahead);
  }
  return work;
}

void shell_send(const Shell *s, const NacrePanel *panel, bool ends_step, NacreLookahead *ahead) {
  Nonlinear *self = s->nonlinear;
  double **work = self->panels;
  for (int f = 0; f < s->physics->field_count; f++) {
    const Field *field = &s->physics->fields[f];
    const Slots *slots = &self->recipes.slots[f];
    if (slots->sent < 0)
      continue;
    double **list = self->listed + slots->sent;
    if (field->kind == SOLENOIDAL) {
      work = list_vector(s, panel, field, slots->derivative >= 0, work, list, ahead);
    } else {
      list[0] = shell_interior(s, field->variable, panel);
      if (slots->derivative >= 0)
        list[1] = derivative_of(s, panel, field->variable, *work++, ahead);
    }
    if (ends_step)
      shell_cfl_watch(s, panel, f, field->kind == SOLENOIDAL ? list[SEND_P_DERIVATIVE] : NULL);
  }
  if (self->recipes.zero >= 0)
    self->listed[self->recipes.zero] = self->zeros;
  nacre_transform_put(self->transform, panel, s->layout.rows, self->recipes.sent_count,
                      (const double *const *)self->listed);
}

// ---- On the grid.

static void form_products(const Shell *s, double time, bool starts_step, bool with_means) {
  Nonlinear *self = s->nonlinear;
  const NacreTraffic before = nacre_transform_traffic(self->transform);
  const GridWork work = {s,           self->transform, &self->recipes, time,
                         starts_step, with_means,      &self->findings};
  (s->layout.sphere.single ? shell_run_grid_single : shell_run_grid_double)(&work);
  const NacreTraffic after = nacre_transform_traffic(self->transform);
  self->traffic.bytes += after.bytes - before.bytes;
  self->traffic.messages += after.messages - before.messages;
  self->passes++;
}

void shell_form_products(const Shell *s, double time) {
  form_products(s, time, false, false);
}

void shell_note_state_sent(const Shell *s) {
  s->nonlinear->holds = COEFFICIENTS;
}

const Findings *shell_evaluate(const Shell *s, bool with_means) {
  Nonlinear *self = s->nonlinear;
  if (self->holds >= (with_means ? PRODUCTS_AND_MEANS : PRODUCTS))
    return &self->findings;
  if (self->holds != COEFFICIENTS) {
    shell_cfl_forget(s->cfl);
    FOR_PANELS(panel, s)
      shell_send(s, panel, true, NULL);
  }
  shell_cfl_set_wavenumbers(s);
  form_products(s, s->run->time, true, with_means);
  self->holds = with_means ? PRODUCTS_AND_MEANS : PRODUCTS;
  return &self->findings;
}

// ---- Back from the grid.

// Degree 0 has no flow: pressure takes up its force.
void shell_take_curls(const Shell *s, const NacrePanel *panel, double *const parts[3],
                      NacreLookahead *ahead) {
  const double moves = panel->l > 0, over_L = moves ? 1 / (panel->l * (panel->l + 1.0)) : 0;
  double *restrict radial = parts[RETURN_RADIAL], *restrict curl = parts[RETURN_CURL];
  double *derivative = parts[RETURN_DIVERGENCE];
  nacre_derivative_apply(&s->operators.open, panel->width, derivative, derivative, ahead);
  for (int at = 0, size = s->layout.rows * panel->width; at < size; at++) {
    curl[at] *= over_L;
    radial[at] = moves * radial[at] + over_L * derivative[at];
  }
}

// ∇·f = [∂/∂r (r² f_r) + ∇₁·(r f)] / r². Minus that replaces the second part.
static void take_divergence(const Shell *s, const NacrePanel *panel, double *const parts[2],
                            NacreLookahead *ahead) {
  const int width = panel->width;
  double *derivative = parts[RETURN_RADIAL], *restrict tendency = parts[RETURN_DIVERGENCE];
  nacre_derivative_apply(&s->operators.closed, width, derivative, derivative, ahead);
  for (int i = 0; i < s->layout.rows; i++) {
    const double r = s->operators.radial.r[i + 1], over_r2 = 1 / (r * r);
    for (int at = i * width; at < (i + 1) * width; at++)
      tendency[at] = -over_r2 * (derivative[at] + tendency[at]);
  }
}

// Says where each of a field's returned parts goes: straight into a tendency wherever it can.
static double **list_returns(const Field *field, const Slots *slots, double *const *tendency,
                             double **work, double **list) {
  if (slots->vector >= 0 && field->kind == SOLENOIDAL) {
    // A force's second curl drives Y, and an emf's drives the toroidal potential.
    const int second = field->stepped_as_vorticity ? POLOIDAL : TOROIDAL;
    list[slots->returned_vector + RETURN_RADIAL] = tendency[second];
    list[slots->returned_vector + RETURN_DIVERGENCE] = *work++;
    list[slots->returned_vector + RETURN_CURL] = tendency[!second];
  } else if (slots->vector >= 0) {
    list[slots->returned_vector + RETURN_RADIAL] = *work++;
    list[slots->returned_vector + RETURN_DIVERGENCE] = tendency[0];
  }
  if (slots->source >= 0)
    list[slots->returned_source] = *work++;
  return work;
}

static void fetch(const Shell *s, const NacrePanel *panel, double *const *tendency) {
  Nonlinear *self = s->nonlinear;
  const Field *fields = s->physics->fields;
  double **work = self->panels;
  for (int f = 0; f < s->physics->field_count; f++)
    work = list_returns(&fields[f], &self->recipes.slots[f], tendency + fields[f].variable, work,
                        self->listed);
  nacre_transform_get(self->transform, panel, self->recipes.pass.from_grid_count, self->listed);
}

double *const *shell_grid_vector(const Shell *s, const NacrePanel *panel, int field,
                                 double *const *work) {
  fetch(s, panel, work);
  return s->nonlinear->listed + s->nonlinear->recipes.slots[field].returned_vector;
}

void shell_receive(const Shell *s, const NacrePanel *panel, double *const *tendency,
                   NacreLookahead *ahead) {
  Nonlinear *self = s->nonlinear;
  const Field *fields = s->physics->fields;
  const int size = s->layout.rows * panel->width;
  fetch(s, panel, tendency);
  for (int f = 0; f < s->physics->field_count; f++) {
    const Slots *slots = &self->recipes.slots[f];
    double *const *own = tendency + fields[f].variable;
    if (slots->vector >= 0)
      (fields[f].kind == SCALAR ? take_divergence : shell_take_curls)(
          s, panel, self->listed + slots->returned_vector, ahead);
    for (int part = 0; slots->vector < 0 && part < shell_parts(&fields[f]); part++)
      memset(own[part], 0, size * sizeof **own);
    for (int at = 0; slots->source >= 0 && at < size; at++)
      own[0][at] += self->listed[slots->returned_source][at];
  }
}
