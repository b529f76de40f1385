// A stage is one pass through the grid, and one through the panels. The second does everything
// radial while a panel is in cache, and leaves the new state in the transform for the next stage.
#include "models/shell/stepper.h"

#include "models/shell/equations.h"
#include "models/shell/linear/coriolis.h"
#include "models/shell/pace.h"
#include "models/shell/rotation.h"
#include "sphere/product.h"

#include <stdlib.h>
#include <string.h>

static size_t matrix_doubles(const NacreLayout *layout, int fields, int radial_rank) {
  return (size_t)nacre_layout_degree_count(layout, radial_rank) * (1 + fields) * layout->rows *
         layout->sphere.nr;
}

double shell_stepper_memory(const NacreLayout *layout, const Scheme *scheme, int fields, int rank,
                            double field_bytes) {
  return field_bytes * fields * (1 + scheme->stored) +
         8.0 * (double)matrix_doubles(layout, fields, rank / layout->order_ranks);
}

static bool starts_degree(const Shell *s, const NacrePanel *panel) {
  return panel == s->layout.panels || panel[-1].l != panel->l;
}

void shell_stepper_create(Shell *s) {
  const int fields = s->operators.fields, n = s->layout.rows;
  for (int f = 0; f < fields; f++) {
    s->state[f] = nacre_alloc(s->layout.field_size, sizeof(double));
    for (int k = 0; k < s->scheme->stored; k++)
      s->stored[k][f] = nacre_alloc(s->layout.field_size, sizeof(double));
  }
  for (int k = 0; k < SCRATCH_PANELS; k++)
    s->scratch[k] = nacre_alloc((size_t)(n + 2) * NACRE_PANEL_WIDTH, sizeof(double));
  s->ahead = nacre_alloc(1, sizeof *s->ahead);
  s->ahead->spans = nacre_alloc(n + MAX_FIELDS * (1 + MAX_STORED) + 1, sizeof(NacreSpan));
  s->matrices =
      nacre_alloc(matrix_doubles(&s->layout, fields, s->layout.radial_rank), sizeof(double));
  FOR_PANELS(panel, s)
    if (starts_degree(s, panel))
      shell_invert_mass(&s->physics, &s->operators, panel->l, shell_matrix(s, panel, 0));
  s->wavenumber = nacre_alloc(n, sizeof(double));
  s->pace = shell_pace_create(s);
  s->radial_time = nacre_timers_stage(s->run->timers, "radial");
  s->factor_time = nacre_timers_stage(s->run->timers, "matrices");
  if (shell_coriolis_is_implicit(s->run->input))
    s->coriolis = shell_coriolis_create(s);
}

void shell_stepper_destroy(Shell *s) {
  for (int f = 0; f < MAX_FIELDS; f++) {
    free(s->state[f]);
    for (int k = 0; k < MAX_STORED; k++)
      free(s->stored[k][f]);
  }
  for (int k = 0; k < SCRATCH_PANELS; k++)
    free(s->scratch[k]);
  free(s->ahead->spans);
  free(s->ahead);
  free(s->matrices);
  free(s->wavenumber);
  shell_pace_destroy(s->pace);
  if (s->coriolis)
    shell_coriolis_destroy(s->coriolis);
}

static void factor(Shell *s, double dt) {
  nacre_timers_begin(s->run->timers, s->factor_time);
  if (s->coriolis)
    shell_coriolis_factor(s->coriolis, s->scheme->implicit * dt);
  FOR_PANELS(panel, s)
    for (int f = s->coriolis ? SCALARS : 0; f < s->operators.fields && starts_degree(s, panel); f++)
      shell_invert_diffusion(&s->physics, &s->operators, f, panel->l, s->scheme->implicit * dt,
                             shell_matrix(s, panel, 1 + f));
  s->matrix_dt = dt;
  nacre_timers_end(s->run->timers, s->factor_time);
}

// `out` may be one of the terms.
NACRE_INLINE void add_terms(const int terms, const double *weight, const Vector **term, int size,
                            Vector *out) {
  for (int at = 0; at < size; at++) {
    Vector sum = weight[0] * term[0][at];
    for (int k = 1; k < terms; k++)
      sum += weight[k] * term[k][at];
    out[at] = sum;
  }
}

// With no weights, `out` is left as it is.
static void combine(const double weights[SOURCES], double *const sources[SOURCES], int size,
                    double *out) {
  double weight[SOURCES];
  const Vector *term[SOURCES];
  int terms = 0;
  for (int k = 0; k < SOURCES; k++)
    if (weights[k] != 0) {
      weight[terms] = weights[k];
      term[terms++] = (const Vector *)sources[k];
    }
  // clang-format off
  switch (terms) {
  case 0: break;
  case 1: add_terms(1, weight, term, size / LANES, (Vector *)out); break;
  case 2: add_terms(2, weight, term, size / LANES, (Vector *)out); break;
  case 3: add_terms(3, weight, term, size / LANES, (Vector *)out); break;
  case 4: add_terms(4, weight, term, size / LANES, (Vector *)out); break;
  default: nacre_abort("a time scheme has a sum of %d terms", terms);
  }
  // clang-format on
}

// Finds the interior of each source, and forms RIGHT.
static void gather(Shell *s, const NacrePanel *panel, int field, const Stage *stage,
                   double *sources[SOURCES]) {
  sources[STATE] = s->state[field] + panel->offset + panel->width;
  sources[TENDENCY] = s->scratch[field];
  sources[RIGHT] = s->scratch[MAX_FIELDS] + panel->width;
  sources[SOLVED] = s->scratch[MAX_FIELDS + 1];
  for (int k = 0; k < s->scheme->stored; k++)
    sources[STORED + k] = s->stored[k][field] + panel->offset + panel->width;
  combine(stage->right, sources, s->layout.rows * panel->width, sources[RIGHT]);
}

// An implicit Coriolis force ties the panels together, so its solve takes a pass of its own.
static void solve_flow(Shell *s, const Stage *stage, double solved_time) {
  FOR_PANELS(panel, s) {
    shell_tendency(s, panel);
    shell_turn_walls(s, panel, solved_time);
    for (int f = 0; f < SCALARS; f++) {
      double *sources[SOURCES] = {0};
      gather(s, panel, f, stage, sources);
      shell_coriolis_put(s->coriolis, panel, f, sources[RIGHT]);
    }
  }
  shell_coriolis_solve(s->coriolis);
}

static void advance(Shell *s, const NacrePanel *panel, int field, const Stage *stage) {
  const int width = panel->width, size = s->layout.rows * width;
  double *sources[SOURCES] = {0};
  gather(s, panel, field, stage, sources);
  if (stage->solves && s->coriolis && field < SCALARS) {
    shell_coriolis_get(s->coriolis, panel, field, sources[SOLVED]);
  } else if (stage->solves) {
    double *column = sources[STATE] - width, *right = sources[RIGHT] - width;
    memcpy(right, column, width * sizeof *right);
    memcpy(right + width + size, column + width + size, width * sizeof *right);
    nacre_matrix_apply_ahead(shell_matrix(s, panel, 1 + field), width, right, sources[SOLVED],
                             s->ahead);
  }
  for (int k = 0; k < s->scheme->stored; k++)
    combine(stage->stored[k], sources, size, sources[STORED + k]);
  combine(stage->state, sources, size, sources[STATE]);
}

// Lists what the panel after this one will need, in the order that it will.
static void look_ahead(Shell *s, const NacrePanel *panel) {
  const NacrePanel *next = panel + 1;
  const size_t nr = s->layout.sphere.nr, bytes = nr * sizeof(double);
  nacre_lookahead_clear(s->ahead);
  if (next == s->layout.panels + s->layout.panel_count)
    return;
  nacre_transform_look_ahead(s->transform, next, s->ahead);
  for (int f = 0; f < s->operators.fields; f++) {
    nacre_lookahead_add(s->ahead, s->state[f] + next->offset, bytes * next->width);
    for (int k = 0; k < s->scheme->stored; k++)
      nacre_lookahead_add(s->ahead, s->stored[k][f] + next->offset, bytes * next->width);
  }
  if (starts_degree(s, next))
    nacre_lookahead_add(s->ahead, shell_matrix(s, next, 0).entry,
                        bytes * s->layout.rows * (1 + s->operators.fields));
  // The solves and half-price derivatives come to about this many whole products.
  ptrdiff_t entries = (2 + s->operators.fields) * (ptrdiff_t)(nr * nr);
  nacre_lookahead_spread(s->ahead, nacre_product_pieces(entries, panel->width));
}

static void run_stage(Shell *s, const Stage *stage, double time, double dt, bool last) {
  nacre_timers_begin(s->run->timers, s->radial_time);
  if (s->coriolis && stage->solves)
    solve_flow(s, stage, time + stage->solved_time * dt);
  FOR_PANELS(panel, s) {
    look_ahead(s, panel);
    shell_tendency(s, panel);
    shell_turn_walls(s, panel, time + stage->solved_time * dt);
    for (int f = 0; f < s->operators.fields; f++)
      advance(s, panel, f, stage);
    shell_turn_walls(s, panel, time + stage->state_time * dt);
    if (last)
      shell_conserve_spin(s, panel, time + dt);
    const double *w_slope = shell_send(s, panel);
    if (last)
      shell_pace_watch(s, panel, w_slope);
  }
  nacre_timers_end(s->run->timers, s->radial_time);
}

static Extremes advect(Shell *s) {
  NacreTraffic before = nacre_transform_traffic(s->transform);
  Extremes extremes = shell_advect(s);
  NacreTraffic after = nacre_transform_traffic(s->transform);
  s->step_traffic.bytes += after.bytes - before.bytes;
  s->step_traffic.messages += after.messages - before.messages;
  return extremes;
}

double shell_step_limit(void *self) {
  Shell *s = self;
  if (!s->state_sent) {
    shell_pace_forget(s->pace);
    FOR_PANELS(panel, s)
      shell_pace_watch(s, panel, shell_send(s, panel));
  }
  s->state_sent = false;
  shell_pace_prepare(s);
  return shell_pace_limit(s, advect(s));
}

void shell_step(void *self, double time, double dt) {
  Shell *s = self;
  if (dt != s->matrix_dt)
    factor(s, dt);
  shell_pace_forget(s->pace);
  for (int number = 0; number < s->scheme->stages; number++) {
    if (number > 0)
      advect(s);
    Stage stage = s->scheme->stage(number, dt, s->last_dt);
    run_stage(s, &stage, time, dt, number == s->scheme->stages - 1);
  }
  s->last_dt = s->scheme->keeps_tendency ? dt : 0;
  s->state_sent = true;
  s->steps_taken++;
}
