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
  NacreLookahead ahead;
  int radial_time, factor_time;
};

bool shell_coriolis_is_implicit(const NacreCase *c) {
  return nacre_case_is(c, "time.coriolis", "implicit");
}

const Scheme *shell_scheme(const NacreCase *c) {
  return &shell_schemes[nacre_case_choice(c, "time.scheme")];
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
    self->waits[part] = !is_variable(s, part) || shell_is_bounded(s->physics, part);
  }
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
  nacre_timers_end(s->run->timers, self->factor_time);
}

void shell_tendency(const Shell *s, const NacrePanel *panel, double time, double *const *tendency,
                    NacreLookahead *ahead) {
  const Physics *physics = s->physics;
  shell_receive(s, panel, tendency, ahead);
  shell_add_couplings(s, panel, tendency);
  for (int k = 0; k < physics->source_count; k++)
    shell_add_source(s, panel, k, time,
                     tendency + physics->fields[physics->sources[k].shown.field].variable);
}

// One part's operands in a panel, as scheme.h names them. A variable's start at its interior.
typedef struct {
  double *at[OPERANDS];
  int size;
} Operands;

static Operands operands_of(const Shell *s, const NacrePanel *panel, int part) {
  const Stepper *self = s->stepper;
  const int rows = rows_of(s, part), work = self->waits[part] ? part : 0;
  const ptrdiff_t skip = is_variable(s, part) ? panel->width : 0;
  Operands x = {{[STATE] = shell_rows(s, skip ? s->state[part] : s->on_walls, rows, panel) + skip,
                 [TENDENCY] = self->tendency[part],
                 [RIGHT] = self->right[work] + skip,
                 [SOLVED] = self->solved[work] + skip},
                (int)(rows * panel->width - 2 * skip)};
  for (int k = 0; k < self->scheme->stored; k++)
    x.at[STORED + k] = shell_rows(s, self->stored[k][part], rows, panel) + skip;
  return x;
}

// Forms RIGHT. A variable's becomes a whole column, with the walls' data.
static Operands form_right(const Shell *s, const NacrePanel *panel, int part, const Stage *stage,
                           const double *data) {
  const Operands x = operands_of(s, panel, part);
  shell_combine(stage->right, x.at, x.size, x.at[RIGHT]);
  if (is_variable(s, part))
    shell_give_data(s, panel, part, data, x.at[RIGHT] - panel->width);
  return x;
}

static void solve(const Shell *s, const NacrePanel *panel, int variable, const Stage *stage,
                  const double *data) {
  Stepper *self = s->stepper;
  const Operands x = form_right(s, panel, variable, stage, data);
  if (is_solved_with_coriolis(self, variable))
    shell_coriolis_get(self->coriolis, panel, variable, x.at[SOLVED]);
  else
    nacre_matrix_apply_ahead(shell_solve_matrix(s, panel, variable), panel->width,
                             x.at[RIGHT] - panel->width, x.at[SOLVED], &self->ahead);
  if (self->waits[variable])
    shell_give_data(s, panel, variable, data, x.at[SOLVED] - panel->width);
}

static void finish(const Shell *s, const NacrePanel *panel, int part, const Stage *stage) {
  const Operands x = operands_of(s, panel, part);
  for (int k = 0; k < s->stepper->scheme->stored; k++)
    shell_combine(stage->stored[k], x.at, x.size, x.at[STORED + k]);
  shell_combine(stage->state, x.at, x.size, x.at[STATE]);
}

static void advance(const Shell *s, const NacrePanel *panel, const Stage *stage,
                    const double *data) {
  const Stepper *self = s->stepper;
  const int walls = self->parts - 1;
  for (int v = 0; v < walls; v++) {
    if (stage->solves)
      solve(s, panel, v, stage, data);
    if (!self->waits[v])
      finish(s, panel, v, stage);
  }
  if (!s->physics->boundary_count)
    return;
  if (stage->solves) {
    const Operands x = form_right(s, panel, walls, stage, data);
    shell_solve_boundaries(s, panel, data, x.at[RIGHT], self->solved, x.at[SOLVED]);
  }
  for (int part = 0; part < self->parts; part++)
    if (self->waits[part])
      finish(s, panel, part, stage);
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
    for (int v = POLOIDAL; v <= TOROIDAL; v++)
      shell_coriolis_put(self->coriolis, panel, v,
                         form_right(s, panel, v, stage, data).at[RIGHT] - panel->width);
  }
  shell_coriolis_solve(self->coriolis);
}

static void run_stage(const Shell *s, const Stage *stage, Times times, bool last) {
  Stepper *self = s->stepper;
  nacre_timers_begin(s->run->timers, self->radial_time);
  if (self->coriolis && stage->solves)
    solve_flow(s, stage, times);
  FOR_PANELS(panel, s) {
    look_ahead(s, panel);
    shell_tendency(s, panel, times.tendency, self->tendency, &self->ahead);
    advance(s, panel, stage, shell_wall_data(s, panel, times.solved));
    shell_close_walls(s, panel, times.state);
    if (last)
      shell_conserve_momentum(s, panel, times.state);
    shell_send(s, panel, last, &self->ahead);
  }
  nacre_timers_end(s->run->timers, self->radial_time);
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
  Times times = {.state = time};
  for (int number = 0; number < self->scheme->stages; number++) {
    const Stage stage = self->scheme->stage(number, dt, self->history.dt);
    times = (Times){times.state, time + stage.solved_time * dt, time + stage.state_time * dt};
    if (number > 0)
      shell_form_products(s, times.tendency);
    run_stage(s, &stage, times, number == self->scheme->stages - 1);
  }
  shell_note_state_sent(s);
  self->history.dt = self->scheme->keeps_tendency ? dt : 0;
}
