// A stage is one pass through the grid, and one through the panels. The second does everything
// radial while a panel is in cache, and leaves the new state in the transform for the next stage.
#include "models/shell/step/stepper.h"

#include "models/shell/step/cfl.h"
#include "models/shell/step/couplings.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/implicit_coriolis.h"
#include "models/shell/step/momentum.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/sources.h"
#include "models/shell/step/walls.h"
#include "sphere/product.h"

#include <stdlib.h>
#include <string.h>

// A field is stiff in steps longer than this share of the time that it takes to diffuse.
static const double STIFF_STEP = 0.05;

typedef enum { PLAIN, STIFF, FIXED } Treatment;

// The scheme advances `parts`: each variable, and last the boundaries' unknowns.
struct Stepper {
  const Scheme *scheme;
  double courant; // The share of the scheme's limit that a step may take.
  int parts;
  double **stored[MAX_STORED];
  History history;
  double factored_dt;
  Coriolis *coriolis; // Solves for the flow if that force is implicit. Otherwise NULL.

  // A panel for each part. Those that no boundary waits for share the first right and solved.
  double **tendency, **right, **solved;
  bool *waits;
  double *wall_rates;   // The tendency of the boundaries' unknowns, in every panel.
  Treatment *treatment; // By variable, in the present step.
  bool has_stiff;
  int latent; // The variable that gives latent heat, or -1. It is solved before the temperature.
  NacreLookahead ahead;
  int radial_time, factor_time;
};

bool shell_coriolis_is_implicit(const NacreCase *c) {
  return nacre_case_is(c, "time.coriolis", "implicit");
}

const Scheme *shell_scheme(const NacreCase *c) {
  return &shell_schemes[nacre_case_choice(c, "time.scheme")];
}

bool shell_solves_for_coriolis(const Shell *s) {
  return s->stepper->coriolis != NULL;
}

History *shell_history(const Shell *s) {
  return &s->stepper->history;
}

double shell_stepper_memory(const NacreCase *c, const Physics *physics, double field_bytes) {
  return field_bytes * physics->variable_count * (1 + shell_scheme(c)->stored);
}

static bool is_variable(const Shell *s, int part) {
  return part < s->physics->variable_count;
}

static int rows_of(const Shell *s, int part) {
  return is_variable(s, part) ? s->layout.sphere.nr : s->physics->wall_unknowns;
}

Stepper *shell_stepper_create(const Shell *s) {
  const NacreCase *c = s->run->input;
  const int parts = s->physics->variable_count + 1;
  Stepper *self = nacre_alloc(1, sizeof *self);
  *self = (Stepper){shell_scheme(c), nacre_case_real(c, "time.courant"), parts};
  double ***lists[] = {&self->tendency,  &self->right,     &self->solved,
                       &self->stored[0], &self->stored[1], &self->stored[2]};
  for (size_t k = 0; k < NACRE_COUNT(lists); k++)
    *lists[k] = nacre_alloc(parts, sizeof(double *));
  self->waits = nacre_alloc(parts, sizeof *self->waits);
  for (int part = 0; part < parts; part++) {
    for (int k = 0; k < self->scheme->stored; k++)
      self->stored[k][part] = shell_alloc_rows(s, rows_of(s, part));
    self->tendency[part] = shell_alloc_panel(rows_of(s, part));
    self->right[part] = shell_alloc_panel(rows_of(s, part));
    self->solved[part] = shell_alloc_panel(rows_of(s, part));
    self->waits[part] = !is_variable(s, part) || shell_is_bounded(s->physics, part) ||
                        shell_field_of(s->physics, part)->stiff_diffusivity > 0;
  }
  self->wall_rates = shell_alloc_rows(s, s->physics->wall_unknowns);
  self->treatment = nacre_alloc(parts, sizeof *self->treatment);
  self->latent = -1;
  for (int v = 0; v < parts - 1; v++)
    self->latent = shell_field_of(s->physics, v)->latent_heat != 0 ? v : self->latent;
  self->history.tendency = self->stored[0];
  self->ahead.spans = nacre_alloc(s->layout.rows + parts * (1 + MAX_STORED), sizeof(NacreSpan));
  self->radial_time = nacre_timers_stage(s->run->timers, "radial");
  self->factor_time = nacre_timers_stage(s->run->timers, "matrices");
  if (shell_coriolis_is_implicit(c))
    self->coriolis = shell_coriolis_create(s);
  return self;
}

void shell_stepper_destroy(Stepper *self) {
  double **lists[] = {self->tendency,  self->right,     self->solved,
                      self->stored[0], self->stored[1], self->stored[2]};
  for (size_t k = 0; k < NACRE_COUNT(lists); k++) {
    for (int part = 0; part < self->parts; part++)
      free(lists[k][part]);
    free(lists[k]);
  }
  free(self->waits);
  free(self->wall_rates);
  free(self->treatment);
  free(self->ahead.spans);
  if (self->coriolis)
    shell_coriolis_destroy(self->coriolis);
  free(self);
}

static bool is_solved_with_coriolis(const Stepper *self, int part) {
  return self->coriolis && part <= TOROIDAL;
}

static void factor(const Shell *s, double dt) {
  Stepper *self = s->stepper;
  const double weight = self->scheme->implicit * dt;
  nacre_timers_begin(s->run->timers, self->factor_time);
  if (self->coriolis)
    shell_coriolis_factor(self->coriolis, weight);
  shell_implicit_factor(s, self->coriolis ? TOROIDAL + 1 : 0, weight);
  shell_wall_solver_factor(s, weight);
  self->factored_dt = dt;
  self->has_stiff = false;
  for (int v = 0; v < s->physics->variable_count; v++) {
    const Field *field = shell_field_of(s->physics, v);
    const bool stiff = field->stiff_diffusivity * dt > STIFF_STEP;
    self->treatment[v] = field->fixed ? FIXED : stiff ? STIFF : PLAIN;
    self->has_stiff |= stiff;
  }
  nacre_timers_end(s->run->timers, self->factor_time);
}

void shell_tendency(const Shell *s, const NacrePanel *panel, double time, double *const *tendency,
                    NacreLookahead *ahead) {
  const Physics *physics = s->physics;
  shell_receive(s, panel, tendency, ahead);
  shell_add_couplings(s, panel, tendency);
  for (int k = 0; k < physics->source_count; k++)
    if (!shell_is_implicit_source(&physics->sources[k].shown))
      shell_add_source(s, panel, k, time,
                       tendency + physics->fields[physics->sources[k].shown.field].variable);
  const int latent = s->stepper->latent;
  if (latent < 0)
    return;
  const double heat = shell_field_of(physics, latent)->latent_heat;
  double *restrict warming = tendency[physics->fields[TEMPERATURE].variable];
  for (int at = 0, size = s->layout.rows * panel->width; at < size; at++)
    warming[at] += heat * tendency[latent][at];
}

// One part's operands in a panel, as scheme.h names them. A variable's start at its interior.
typedef struct {
  double *at[OPERANDS];
  int size;
} Operands;

static Operands operands_of(const Shell *s, const NacrePanel *panel, int part) {
  const Stepper *self = s->stepper;
  const int rows = rows_of(s, part), work = self->waits[part] || part == self->latent ? part : 0;
  const ptrdiff_t skip = is_variable(s, part) ? panel->width : 0;
  Operands x = {
      {[STATE] = shell_rows(s, skip ? s->state[part] : s->on_walls, rows, panel) + skip,
       [TENDENCY] = skip ? self->tendency[part] : shell_rows(s, self->wall_rates, rows, panel),
       [RIGHT] = self->right[work] + skip,
       [SOLVED] = self->solved[work] + skip},
      (int)(rows * panel->width - 2 * skip)};
  for (int k = 0; k < self->scheme->stored; k++)
    x.at[STORED + k] = shell_rows(s, self->stored[k][part], rows, panel) + skip;
  return x;
}

static Operands operands_of_boundary(const Shell *s, const NacrePanel *panel, const Boundary *b) {
  Operands x = operands_of(s, panel, s->stepper->parts - 1);
  for (int k = 0; k < STORED + s->stepper->scheme->stored; k++)
    x.at[k] += (ptrdiff_t)b->first_unknown * panel->width;
  x.size = b->unknown_count * panel->width;
  return x;
}

// Forms RIGHT as a whole column, with the walls' data.
static Operands form_right(const Shell *s, const NacrePanel *panel, int variable,
                           const Stage *stage, const double *data) {
  const Operands x = operands_of(s, panel, variable);
  shell_combine(stage->right, x.at, x.size, x.at[RIGHT]);
  shell_give_data(s, panel, variable, data, x.at[RIGHT] - panel->width);
  return x;
}

// The column that a variable's solve takes. The temperature's also has the latent heat of what the
// phase's solve has changed, and is formed in the phase's RIGHT, which is no longer needed.
static const double *column_to_solve(const Shell *s, const NacrePanel *panel, int variable,
                                     const double *right, const double *data) {
  const int latent = s->stepper->latent;
  if (latent < 0 || variable != s->physics->fields[TEMPERATURE].variable)
    return right - panel->width;
  const Operands phase = operands_of(s, panel, latent);
  const double heat = shell_field_of(s->physics, latent)->latent_heat;
  double *column = phase.at[RIGHT];
  for (int at = 0; at < phase.size; at++)
    column[at] = right[at] + heat * (phase.at[SOLVED][at] - column[at]);
  shell_give_data(s, panel, variable, data, column - panel->width);
  return column - panel->width;
}

static void solve(const Shell *s, const NacrePanel *panel, int variable, const Stage *stage,
                  double time, const double *data) {
  Stepper *self = s->stepper;
  const Operands x = form_right(s, panel, variable, stage, data);
  const double weight = self->scheme->implicit * self->factored_dt;
  shell_add_implicit_sources(s, panel, variable, time, weight, x.at[RIGHT]);
  if (is_solved_with_coriolis(self, variable))
    shell_coriolis_get(self->coriolis, panel, variable, x.at[SOLVED]);
  else
    nacre_matrix_apply_ahead(shell_solve_matrix(s, panel, variable), panel->width,
                             column_to_solve(s, panel, variable, x.at[RIGHT], data), x.at[SOLVED],
                             &self->ahead);
  shell_add_implicit_sources(s, panel, variable, time, -weight, x.at[RIGHT]);
  if (self->waits[variable])
    shell_give_data(s, panel, variable, data, x.at[SOLVED] - panel->width);
}

static void finish(const Shell *s, Operands x, const Stage *stage) {
  for (int k = 0; k < s->stepper->scheme->stored; k++)
    shell_combine(stage->stored[k], x.at, x.size, x.at[STORED + k]);
  shell_combine(stage->state, x.at, x.size, x.at[STATE]);
}

// A boundary goes with the first variable that it probes.
static Treatment treatment_of(const Stepper *self, const Boundary *b) {
  return b->probe_count ? self->treatment[b->probes[0].variable] : PLAIN;
}

static void advance_boundaries(const Shell *s, const NacrePanel *panel, const Stage *stage,
                               const double *data, Treatment treatment) {
  const Stepper *self = s->stepper;
  const Boundary *first = s->physics->boundaries, *end = first + s->physics->boundary_count;
  bool solves = false;
  for (const Boundary *b = first; b < end && stage->solves; b++)
    if (treatment_of(self, b) == treatment) {
      const Operands x = operands_of_boundary(s, panel, b);
      shell_combine(stage->right, x.at, x.size, x.at[RIGHT]);
      solves = true;
    }
  if (solves) // What this gives for boundaries of another treatment is never used.
    shell_solve_boundaries(s, panel, data, self->right[self->parts - 1], self->solved,
                           self->solved[self->parts - 1]);
  for (const Boundary *b = first; b < end; b++)
    if (treatment_of(self, b) == treatment)
      finish(s, operands_of_boundary(s, panel, b), stage);
}

// Takes the parts that have this treatment through a stage, whose solve stands for `time`.
static void advance(const Shell *s, const NacrePanel *panel, const Stage *stage, double time,
                    Treatment treatment) {
  const Stepper *self = s->stepper;
  const double *data = shell_wall_data(s, panel, time);
  for (int k = 0; k < s->physics->variable_count; k++) {
    const int v = k > self->latent ? k : k > 0 ? k - 1 : self->latent;
    if (self->treatment[v] == treatment && stage->solves)
      solve(s, panel, v, stage, time, data);
    if (self->treatment[v] == treatment && !self->waits[v])
      finish(s, operands_of(s, panel, v), stage);
  }
  advance_boundaries(s, panel, stage, data, treatment);
  for (int v = 0; v < s->physics->variable_count; v++)
    if (self->treatment[v] == treatment && self->waits[v])
      finish(s, operands_of(s, panel, v), stage);
}

static void find_wall_rates(const Shell *s, double time) {
  const Physics *physics = s->physics;
  double *rates = s->stepper->wall_rates;
  memset(rates, 0,
         sizeof *rates * s->layout.field_size / s->layout.sphere.nr * physics->wall_unknowns);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->wall_rates)
      physics->hooks[k]->wall_rates(physics->hooks[k]->data, s, time, rates);
}

// Lists what the panel after this one will need, in the order that it will.
static void look_ahead(const Shell *s, const NacrePanel *panel) {
  Stepper *self = s->stepper;
  const NacrePanel *next = panel + 1;
  const size_t nr = s->layout.sphere.nr, bytes = nr * sizeof(double);
  nacre_lookahead_clear(&self->ahead);
  if (next == s->layout.panels + s->layout.panel_count)
    return;
  shell_look_ahead_to_products(s, next, &self->ahead);
  for (int v = 0; v < s->physics->variable_count; v++) {
    nacre_lookahead_add(&self->ahead, shell_column(s, v, next), bytes * next->width);
    for (int k = 0; k < self->scheme->stored; k++)
      nacre_lookahead_add(&self->ahead, self->stored[k][v] + next->offset, bytes * next->width);
  }
  const NacreSpan matrices = shell_implicit_span(s, next);
  if (shell_starts_degree(s, next))
    nacre_lookahead_add(&self->ahead, matrices.start, matrices.end - matrices.start);
  // The solves and the derivatives, which cost half, come to about this many whole products.
  ptrdiff_t entries = (2 + s->physics->variable_count) * (ptrdiff_t)(nr * nr);
  nacre_lookahead_spread(&self->ahead, nacre_product_pieces(entries, panel->width));
}

// The times that a stage's tendency, solve and new state stand for.
typedef struct {
  double tendency, solved, state;
} Times;

// An implicit Coriolis force ties the panels together, so its solve takes a pass of its own.
static void solve_flow(const Shell *s, const Stage *stage, Times times) {
  Stepper *self = s->stepper;
  FOR_PANELS(panel, s) {
    shell_tendency(s, panel, times.tendency, self->tendency, NULL);
    const double *data = shell_wall_data(s, panel, times.solved);
    for (int v = POLOIDAL; v <= TOROIDAL; v++) {
      double *right = form_right(s, panel, v, stage, data).at[RIGHT];
      shell_add_implicit_sources(s, panel, v, times.solved,
                                 self->scheme->implicit * self->factored_dt, right);
      shell_coriolis_put(self->coriolis, panel, v, right - panel->width);
    }
  }
  shell_coriolis_solve(self->coriolis);
}

// Of the step from `start`. The state stands for `time`, and the result is that of the new one.
static double run_stage(const Shell *s, const Scheme *scheme, int number, double start, double dt,
                        double time) {
  Stepper *self = s->stepper;
  const Stage stage = scheme->stage(number, dt, self->history.dt);
  const Times times = {time, start + stage.solved_time * dt, start + stage.state_time * dt};
  const bool last = number == scheme->stages - 1;
  const int rounds = self->has_stiff ? scheme->stiff_rounds : 0;
  Stage stiff[MAX_ROUNDS];
  for (int k = 0; k < rounds; k++)
    stiff[k] = scheme->stiff_stage(number, k, dt, self->history.dt);
  nacre_timers_begin(s->run->timers, self->radial_time);
  find_wall_rates(s, times.tendency);
  if (self->coriolis && stage.solves)
    solve_flow(s, &stage, times);
  FOR_PANELS(panel, s) {
    look_ahead(s, panel);
    shell_tendency(s, panel, times.tendency, self->tendency, &self->ahead);
    advance(s, panel, &stage, times.solved, PLAIN);
    for (int k = 0; k < rounds; k++)
      advance(s, panel, &stiff[k], start + stiff[k].solved_time * dt, STIFF);
    shell_close_walls(s, panel, times.state);
    if (last)
      shell_conserve_momentum(s, panel, times.state);
    shell_send(s, panel, last, &self->ahead);
  }
  nacre_timers_end(s->run->timers, self->radial_time);
  return times.state;
}

double shell_step_limit(void *self) {
  const Shell *s = self;
  return s->stepper->courant *
         shell_cfl_limit(s, s->stepper->scheme, shell_evaluate(s, false)->extremes);
}

void shell_step(void *shell, double time, double dt) {
  const Shell *s = shell;
  Stepper *self = s->stepper;
  shell_evaluate(s, false);
  if (dt != self->factored_dt)
    factor(s, dt);
  shell_cfl_forget(s->cfl);
  const Scheme *scheme =
      self->scheme->first && self->history.dt == 0 ? self->scheme->first : self->scheme;
  double reached = time;
  for (int number = 0; number < scheme->stages; number++) {
    if (number > 0)
      shell_form_products(s, reached);
    reached = run_stage(s, scheme, number, time, dt, reached);
  }
  shell_note_state_sent(s);
  self->history.dt = self->scheme->keeps_tendency ? dt : 0;
}
