// One pass over memory does a whole stage: the coupling, the tendency, the next stage's z, and what
// that z sends to other cells.
#include "models/chimera/ring/ring.h"

#include <complex.h>

#if NACRE_VECTOR_BYTES == 32 && !defined(__clang__) // With 16 registers, GCC orders the ways badly.
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

// The kinds of Runge-Kutta stage, then two passes that leave the state alone.
typedef enum { FIRST, MIDDLE, LAST, REFRESH, FREQUENCIES } Pass;

typedef struct {
  double complex gain, force; // W = gain × coupling + force
  double weight, advance;     // Of the tendency, in the step's sum and in the next stage's state.
} Stage;

NACRE_INLINE Pair load(double *const array[2], int64_t at, bool both) {
  return (Pair){((Vector *)array[0])[at], both ? ((Vector *)array[1])[at] : (Vector){0}};
}

NACRE_INLINE void store(double *const array[2], int64_t at, bool both, Pair value) {
  ((Vector *)array[0])[at] = value.re;
  if (both)
    ((Vector *)array[1])[at] = value.im;
}

NACRE_INLINE Pair scale_add(double factor, Pair a, Pair b) {
  return (Pair){factor * a.re + b.re, factor * a.im + b.im};
}

NACRE_INLINE Pair drive(const Stage *stage, Pair h) {
  double re = creal(stage->gain), im = cimag(stage->gain);
  return (Pair){re * h.re + (creal(stage->force) - im * h.im),
                re * h.im + (cimag(stage->force) + im * h.re)};
}

NACRE_INLINE Pair tendency(Pair w, Pair z, bool is_field) {
  if (!is_field)
    return (Pair){w.im * z.re - w.re * z.im};
  Pair square = {z.re * z.re - z.im * z.im, 2 * z.re * z.im};
  return (Pair){0.5 * (w.re - w.re * square.re - w.im * square.im),
                0.5 * (w.im - w.re * square.im + w.im * square.re)};
}

// The exact field never leaves the unit disc, and outside it the equation can blow up.
NACRE_INLINE Pair confine(Pair z) {
  Vector excess = vector_max(z.re * z.re + z.im * z.im - 1, (Vector){0});
  Vector factor = 1 / (1 + 0.5 * excess);
  return (Pair){factor * z.re, factor * z.im};
}

// Returns the next stage's state.
NACRE_INLINE Pair advance(const Ring *ring, const Stage *stage, int64_t at, Pair rate, Pass pass,
                          bool is_field) {
  Pair sum = load(pass == FIRST ? ring->state : ring->sum, at, is_field);
  sum = scale_add(stage->weight, rate, sum);
  if (pass == LAST) {
    sum = is_field ? confine(sum) : sum;
    store(ring->state, at, is_field, sum);
    return sum;
  }
  Pair next = scale_add(stage->advance, rate, load(ring->state, at, is_field));
  store(ring->sum, at, is_field, sum);
  return next;
}

NACRE_INLINE void send(Flows *sent, Pair z, double decay, double *reach) {
  *reach *= decay;
  sent->rightward = scale_add(decay, sent->rightward, z);
  sent->leftward = scale_add(*reach, z, sent->leftward);
}

// What the recursions carry along a tile.
typedef struct {
  double decay, growth, reach;
  Flows flows, sent;
} Carry;

// Takes `ways` vectors through a pass.
NACRE_INLINE void update(int ways, const Ring *ring, const Stage *stage, int64_t at, Carry *c,
                         Pass pass, bool is_field, bool scans) {
  Pair next[MOST_WAYS];
  Vector phases[MOST_WAYS];
  EACH_WAY {
    Pair z = load(ring->z, at + w, true);
    c->flows.rightward = scale_add(c->decay, c->flows.rightward, z);
    c->flows.leftward = scale_add(c->growth, c->flows.leftward, (Pair){-z.re, -z.im});
    Pair h = scans ? scale_add(1, c->flows.rightward, c->flows.leftward)
                   : load(ring->coupling, at + w, true);
    Pair rate = tendency(drive(stage, h), z, is_field && pass != FREQUENCIES);
    if (pass == FREQUENCIES)
      store(ring->sum, at + w, false, rate);
    else if (pass == REFRESH)
      next[w] = load(ring->state, at + w, is_field);
    else
      next[w] = advance(ring, stage, at + w, rate, pass, is_field);
  }
  if (pass == FREQUENCIES)
    return;
  if (!is_field) {
    EACH_WAY phases[w] = next[w].re;
    circle_points(ways, phases, next);
  }
  EACH_WAY {
    store(ring->z, at + w, true, next[w]);
    send(&c->sent, next[w], c->decay, &c->reach);
  }
}

NACRE_INLINE void sweep(const Ring *shared, const Stage *given, Pass pass, bool is_field,
                        bool scans) {
  const Ring ring = *shared; // Copies, which stores through vectors cannot be taken to change.
  const Stage stage = *given;
  const double decay = exp(-ring.spacing), growth = exp(ring.spacing);
  // Without the recursions, the rank's points are as good as one tile.
  const int64_t tiles = scans ? ring.layout.tiles : 1;
  const int64_t rows = scans ? ring.layout.rows : ring.layout.tiles;
  const int ways = is_field || pass >= REFRESH ? 1 : MOST_WAYS;
  for (int64_t tile = 0, at = 0; tile < tiles; tile++) {
    Carry carry = {decay, growth, 1};
    if (scans)
      carry.flows = ring.flows[tile];
    for (; at + ways <= (tile + 1) * rows; at += ways)
      update(ways, &ring, &stage, at, &carry, pass, is_field, scans);
    for (; ways > 1 && at < (tile + 1) * rows; at++)
      update(1, &ring, &stage, at, &carry, pass, is_field, scans);
    if (scans && pass != FREQUENCIES)
      ring.flows[tile] = carry.sent;
  }
}

NACRE_INLINE void sweep_as_needed(const Ring *ring, const Stage *stage, Pass pass) {
  if (ring->scan && ring->is_field)
    sweep(ring, stage, pass, true, true);
  else if (ring->scan)
    sweep(ring, stage, pass, false, true);
  else if (ring->is_field)
    sweep(ring, stage, pass, true, false);
  else
    sweep(ring, stage, pass, false, false);
}

// The passes treat the last tile's padding as points, so what it sent is taken back.
static void silence_padding(const Ring *ring) {
  const Layout *layout = &ring->layout;
  if (layout->box.count[0] == layout_slots(layout))
    return;
  int64_t last = layout->tiles - 1;
  Vector row_of_lane = {0};
  for (int lane = 0; lane < LANES; lane++)
    row_of_lane[lane] = (double)((last * LANES + lane) * layout->rows - layout->box.count[0]);
  Flows sent = {0};
  double decay = exp(-ring->spacing), reach = 1;
  for (int64_t at = last * layout->rows; at < layout->tiles * layout->rows; at++) {
    Mask real = row_of_lane < 0;
    Pair z = load(ring->z, at, true);
    z = (Pair){(Vector)(real & (Mask)z.re), (Vector)(real & (Mask)z.im)};
    store(ring->z, at, true, z);
    send(&sent, z, decay, &reach);
    row_of_lane += 1;
  }
  ring->flows[last] = sent;
}

static void couple(Ring *ring) {
  if (ring->scan) {
    silence_padding(ring);
    scan_apply(ring->scan, ring->flows);
  } else if (ring->harmonics) {
    for (int64_t i = ring->layout.box.count[0]; i < layout_slots(&ring->layout); i++)
      ring->z[0][i] = ring->z[1][i] = 0;
    harmonics_apply(ring->harmonics, ring->z, ring->coupling);
  } else {
    fourier_apply(ring->fourier, ring->z, ring->coupling);
  }
}

// The exponential kernel's weights add up to exactly 1, as its integral does.
static Stage stage_at(const Ring *ring, double time, bool forced, double weight, double advance) {
  const Physics *physics = &ring->physics;
  return (Stage){(ring->scan ? tanh(ring->spacing / 2) : 1) * cexp(-I * physics->phase_lag),
                 forced * physics->force_amplitude * cexp(I * physics->force_frequency * time),
                 weight, advance};
}

void ring_refresh(Ring *ring) {
  sweep_as_needed(ring, &(Stage){0}, REFRESH);
  couple(ring);
}

static void take_stages(Ring *ring, double time, double dt, bool forced) {
  Stage stage = stage_at(ring, time, forced, dt / 6, dt / 2);
  sweep_as_needed(ring, &stage, FIRST);
  couple(ring);
  stage = stage_at(ring, time + dt / 2, forced, dt / 3, dt / 2);
  for (int k = 0; k < 2; k++) {
    sweep_as_needed(ring, &stage, MIDDLE);
    couple(ring);
    stage.advance = dt;
  }
  stage = stage_at(ring, time + dt, forced, dt / 6, 0);
  sweep_as_needed(ring, &stage, LAST);
  couple(ring);
}

// A step breaks where the force comes on, and so keeps its order.
void ring_step(Ring *ring, double time, double dt) {
  double unforced = fmin(fmax(ring->physics.force_start - time, 0), dt);
  if (unforced > 0)
    take_stages(ring, time, unforced, false);
  if (unforced < dt)
    take_stages(ring, time + unforced, dt - unforced, true);
}

const double *ring_frequencies(Ring *ring, double time) {
  Stage stage = stage_at(ring, time, time >= ring->physics.force_start, 0, 0);
  sweep_as_needed(ring, &stage, FREQUENCIES);
  return ring->sum[0];
}
