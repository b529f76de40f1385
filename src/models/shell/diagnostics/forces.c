#include "models/shell/diagnostics/forces.h"

#include "models/shell/diagnostics/grid_forces.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/step/cfl.h"
#include "models/shell/step/couplings.h"
#include "models/shell/step/project.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// What a pass returned, at the interior radii of all panels, and the force that it belongs to.
typedef struct {
  int force, count;
  double *field[RETURN_KINETIC + 1];
  const NacreSource *source; // Which was evaluated once, and may oscillate. Otherwise NULL.
  int kernel;                // Or -1.
} Returned;

// The first two are for inertia and the Coriolis force.
typedef struct Stored {
  Recipes recipes;
  bool has_coriolis;
  int count;
  Returned *returned;
} Stored;

// The force whose power is this one of the physics' series.
static int force_of(const Physics *physics, int series) {
  int force = TERM_FORCES;
  for (int k = 0; k < series; k++)
    force += physics->series[k].is_power;
  return force;
}

int shell_force_count(const Physics *physics) {
  return force_of(physics, physics->series_count);
}

char *shell_force_name(const Physics *physics, int force) {
  const char *const names[] = {"pressure", "inertia", "coriolis", "viscous"};
  if (force < TERM_FORCES)
    return nacre_copy(names[force]);
  int k = 0;
  while (force_of(physics, k + 1) <= force)
    k++;
  const char *power = physics->series[k].name;
  return nacre_format("%.*s", (int)(strlen(power) - strlen("_power")), power);
}

// The series of a kernel's power, or -1 if it exerts no force.
static int power_of(const Kernel *kernel) {
  for (int j = 0; j < NACRE_MOST_OUTPUTS; j++)
    if (kernel->shown.outputs[j].kind == NACRE_FORCE)
      return kernel->series[j];
  return -1;
}

int shell_force_fields(const Physics *physics) {
  int vectors = 2;
  for (int k = 0; k < physics->kernel_count; k++)
    vectors += power_of(&physics->kernels[k]) >= 0;
  for (int k = 0; k < physics->source_count; k++)
    vectors += physics->sources[k].power >= 0;
  return FORCE_PARTS * vectors + 1;
}

// ---- Through the grid.

static Returned *add_returned(const Shell *s, Stored *stored, Returned returned) {
  for (int k = 0; k < returned.count; k++)
    returned.field[k] = shell_alloc_rows(s, s->layout.rows);
  NACRE_APPEND(stored->returned, stored->count) = returned;
  return &stored->returned[stored->count - 1];
}

static void receive(const Shell *s, const Returned *returned) {
  FOR_PANELS(panel, s) {
    double *rows[NACRE_COUNT(returned->field)];
    for (int k = 0; k < returned->count; k++)
      rows[k] = shell_rows(s, returned->field[k], s->layout.rows, panel);
    nacre_transform_get(shell_borrow_transform(s), panel, returned->count, rows);
  }
}

static Stored *create_stored(const Shell *s) {
  const Physics *physics = s->physics;
  Stored *stored = nacre_alloc(1, sizeof *stored);
  stored->recipes = shell_recipes_create(physics);
  add_returned(s, stored, (Returned){INERTIA, FORCE_PARTS + 1, .kernel = -1});
  add_returned(s, stored, (Returned){CORIOLIS, FORCE_PARTS, .kernel = -1});
  for (int k = 0; k < physics->kernel_count; k++) {
    const int power = power_of(&physics->kernels[k]);
    if (power >= 0)
      add_returned(s, stored, (Returned){force_of(physics, power), FORCE_PARTS, .kernel = k});
  }
  for (const Source *at = physics->sources; at < physics->sources + physics->source_count; at++)
    if (at->power >= 0) {
      double largest;
      shell_project(s, at->shown.function, at->shown.data, FORCE_PARTS, INTERIOR, &largest);
      receive(s, add_returned(s, stored,
                              (Returned){force_of(physics, at->power), FORCE_PARTS,
                                         .source = &at->shown, .kernel = -1}));
    }
  return stored;
}

// Two conditions complete the derivative: the mean, and a last Chebyshev coefficient of 0.
static NacreMatrix create_integral(const Shell *s) {
  const NacreRadial *radial = &s->operators.radial;
  const int nr = radial->nr;
  const NacreMatrix known = nacre_radial_coefficients(nr), integral = nacre_matrix_create(nr, nr);
  for (int i = 0; i < nr; i++) {
    nacre_matrix_row(known, 0)[i] = radial->weight[i] * pow(radial->r[i], 2);
    for (int row = 1; row < nr - 1; row++)
      nacre_matrix_row(known, row)[i] = nacre_matrix_row(s->operators.whole_first, row - 1)[i];
    nacre_matrix_row(integral, i)[i] = 1;
  }
  nacre_matrix_divide(integral, known);
  free(known.entry);
  return integral;
}

static Forces *create(const Shell *s) {
  const int nr = s->layout.sphere.nr, count = shell_force_count(s->physics);
  Forces *self = nacre_alloc(1, sizeof *self);
  *self = (Forces){count,
                   nacre_alloc(count, sizeof(Force)),
                   shell_profiles_create(s),
                   shell_alloc_panel(nr),
                   create_integral(s),
                   {shell_alloc_panel(nr), shell_alloc_panel(nr)},
                   create_stored(s)};
  for (int f = 0; f < count; f++) {
    for (int k = 0; k < FORCE_PARTS; k++)
      self->of[f].part[k] = shell_alloc_panel(s->layout.rows);
    self->of[f].potential = f == PRESSURE || f == INERTIA ? shell_alloc_panel(nr) : NULL;
  }
  return self;
}

void shell_forces_destroy(Forces *self) {
  Stored *stored = self->stored;
  for (int j = 0; j < stored->count; j++)
    for (int k = 0; k < stored->returned[j].count; k++)
      free(stored->returned[j].field[k]);
  shell_recipes_destroy(&stored->recipes);
  for (int f = 0; f < self->count; f++) {
    for (int k = 0; k < FORCE_PARTS; k++)
      free(self->of[f].part[k]);
    free(self->of[f].potential);
  }
  shell_profiles_destroy(&self->state);
  void *blocks[] = {stored->returned,     stored,        self->of,
                    self->viscous,        self->work[0], self->work[1],
                    self->integral.entry, self};
  for (size_t k = 0; k < NACRE_COUNT(blocks); k++)
    free(blocks[k]);
}

// A kernel may ask for the wavenumbers, which follow from the state.
static void send_state(const Shell *s, bool for_kernel) {
  if (for_kernel)
    shell_cfl_forget(s->cfl);
  FOR_PANELS(panel, s)
    shell_send(s, panel, for_kernel, NULL);
  if (for_kernel)
    shell_cfl_set_wavenumbers(s);
}

Forces *shell_evaluate_forces(const Shell *s, bool apart) {
  Forces **kept = shell_kept_forces(s);
  *kept = *kept ? *kept : create(s);
  Stored *stored = (*kept)->stored;
  const GridForces *grid =
      s->layout.sphere.single ? &shell_grid_forces_single : &shell_grid_forces_double;
  const double rotation = s->physics->rotation;
  stored->has_coriolis = apart && rotation > 0;
  for (const Returned *at = stored->returned; at < stored->returned + stored->count; at++) {
    if (at->source || (at->force == CORIOLIS && !stored->has_coriolis))
      continue;
    send_state(s, at->kernel >= 0);
    if (at->kernel >= 0)
      grid->of_kernel(s, &stored->recipes, at->kernel);
    else
      grid->of_flow(s, &stored->recipes, at->force == INERTIA && apart ? 0 : rotation,
                    at->force == INERTIA);
    receive(s, at);
  }
  return *kept;
}

// ---- A panel.

static void add(int size, double factor, const double *restrict from, double *restrict to) {
  for (int at = 0; at < size; at++)
    to[at] += factor * from[at];
}

// The grid returns R, -l(l+1) S and l(l+1) T.
static void add_from_grid(const Shell *s, const NacrePanel *panel, const Returned *returned,
                          const Force *force) {
  const NacreSource *source = returned->source;
  const double size = source ? cos(source->angular_frequency * s->run->time + source->phase) : 1;
  const double over_L = panel->l ? 1 / (panel->l * (panel->l + 1.0)) : 0;
  const double factor[] = {size, -size * over_L, size * over_L};
  for (int k = 0; k < FORCE_PARTS; k++)
    add(s->layout.rows * panel->width, factor[k],
        shell_rows(s, returned->field[k], s->layout.rows, panel), force->part[k]);
}

static void add_coupling(const Shell *s, const NacrePanel *panel, int number, const Profiles *p,
                         const Force *force) {
  const int from = s->physics->couplings[number].shown.from, width = panel->width;
  const double L = panel->l * (panel->l + 1.0), *coefficient = shell_coefficients(s, panel, number);
  const double *const parts[] = {p->value[s->physics->fields[from].variable],
                                 p->derivative[POLOIDAL], p->value[TOROIDAL]};
  for (ptrdiff_t i = 1; i <= s->layout.rows; i++) {
    const double k2 = L / (s->operators.radial.r[i] * s->operators.radial.r[i]);
    for (int k = 0; k < (from == VELOCITY ? FORCE_PARTS : 1); k++)
      add(width, coefficient[i] * (from == VELOCITY && k == RADIAL_PART ? k2 : 1),
          parts[k] + i * width, force->part[k] + (i - 1) * width);
  }
}

// A derivative on the whole grid, with all of the variable's wall conditions, as diffusion has it.
static void differentiate(const Shell *s, const NacrePanel *panel, int variable, int order,
                          const double *column, double *derivative) {
  nacre_matrix_apply(s->operators.of[variable].order[order], panel->width, column, derivative);
  shell_add_slip(&s->operators, variable, panel->l, order, panel->width, column, derivative);
}

// ∇²u has the potentials ΔW and ΔZ.
static void set_viscosity(const Shell *s, const NacrePanel *panel, const Forces *self) {
  const double *w = self->state.value[POLOIDAL], *dw = self->state.derivative[POLOIDAL];
  const double *z = self->state.value[TOROIDAL];
  const double hyper = shell_hyper_factor(&s->physics->fields[VELOCITY], panel->l);
  double *v = self->viscous, *third = self->work[0], *second = self->work[1];
  double *const *part = self->of[VISCOSITY].part;
  differentiate(s, panel, POLOIDAL, 2, w, v);
  differentiate(s, panel, POLOIDAL, 3, w, third);
  differentiate(s, panel, TOROIDAL, 2, shell_column(s, TOROIDAL, panel), second);
  for (int i = 0, width = panel->width; i < s->layout.sphere.nr; i++) {
    const double r = s->operators.radial.r[i], k2 = panel->l * (panel->l + 1.0) / (r * r);
    for (int at = i * width; at < (i + 1) * width; at++)
      v[at] = hyper * (v[at] - k2 * w[at]);
    for (int at = i * width; at < (i + 1) * width && i > 0 && i <= s->layout.rows; at++) {
      part[RADIAL_PART][at - width] = k2 * v[at];
      part[SPHEROIDAL_PART][at - width] = hyper * (third[at] - k2 * (dw[at] - 2 / r * w[at]));
      part[TOROIDAL_PART][at - width] = hyper * (second[at] - k2 * z[at]);
    }
  }
}

void shell_find_forces(const Shell *s, const NacrePanel *panel, Forces *self) {
  const Physics *physics = s->physics;
  const Stored *stored = self->stored;
  const size_t bytes = sizeof(double) * s->layout.rows * panel->width;
  for (int f = 0; f < self->count; f++)
    for (int k = 0; k < FORCE_PARTS; k++)
      memset(self->of[f].part[k], 0, bytes);
  shell_find_profiles(s, panel, &self->state);
  set_viscosity(s, panel, self);
  for (const Returned *at = stored->returned; at < stored->returned + stored->count; at++)
    if (at->force != CORIOLIS || stored->has_coriolis)
      add_from_grid(s, panel, at, &self->of[at->force]);
  for (int k = 0; k < physics->coupling_count; k++)
    if (physics->couplings[k].power >= 0)
      add_coupling(s, panel, k, &self->state,
                   &self->of[force_of(physics, physics->couplings[k].power)]);
  double *kinetic = self->of[INERTIA].potential;
  memcpy(kinetic + panel->width,
         shell_rows(s, stored->returned->field[RETURN_KINETIC], s->layout.rows, panel), bytes);
  shell_extend_to_walls(s, panel->width, kinetic);
}

void shell_extend_to_walls(const Shell *s, int width, double *profile) {
  const NacreMatrix from_interior = nacre_matrix_inner_columns(s->operators.to_walls);
  for (ptrdiff_t w = INNER; w <= OUTER; w++) {
    double *wall =
        memset(profile + w * (from_interior.columns + 1) * width, 0, width * sizeof *wall);
    for (ptrdiff_t i = 0; i < from_interior.columns; i++)
      add(width, nacre_matrix_row(from_interior, (int)w)[i], profile + (i + 1) * width, wall);
  }
}

void shell_expand_gradient(const Shell *s, const NacrePanel *panel, const Forces *self,
                           const Force *force) {
  const int size = s->layout.rows * panel->width;
  const double *interior = force->potential + panel->width;
  nacre_derivative_apply(&s->operators.open, panel->width, interior, self->work[0], NULL);
  add(size, -1, self->work[0], force->part[RADIAL_PART]);
  add(size, -1, interior, force->part[SPHEROIDAL_PART]);
}
