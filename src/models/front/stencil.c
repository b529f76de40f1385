// The four stages of a step cross the rows together, each one block of rows behind the last. So a
// step reads and writes the field once, and the stages between live in small rings, in cache.
#include "models/front/stencil.h"

#include "simd/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

enum { BLOCK = REACH, RING = 4, STAGES = 4 };

// D / dx², u / dx, v / dy and r, for a vector of points.
typedef struct {
  Vector diffusion, along, across, growth;
} Coefficients;

// A table of them for every point is 4 times the field, and crowds the cache. So those of the named
// flows are products of a factor for the row and a profile along it:
//   LAYERS   only u has a profile.
//   CELLS    r is a product plus a constant, and the others are products over r.
typedef enum { TABLE, LAYERS, CELLS } Layout;

struct Stencil {
  const Flow *flow;
  const Medium *medium;
  int64_t vectors;            // In a row.
  Coefficients *coefficients; // For a period, and OVERSHOOT rows of the next.
  Coefficients *profile;
  Layout layout;
  double constant_growth;
  double saturation, limit;
  NacreLattice *ring_lattice;
  double *rings;
};

// A block's rows, and the blocks that they need.
typedef struct {
  const double *source[3];          // The last stage: behind, here and ahead.
  const double *start, *earlier[2]; // The field, and for the last stage the first two.
  const Coefficients *coefficients;
  double *target;
  const double *coming_row; // What a later block needs from memory.
  const Coefficients *coming_coefficients;
} Block;

NacreLatticeShape front_stencil_shape(int64_t rows, int64_t columns, bool periodic) {
  return (NacreLatticeShape){{rows, columns}, {STEP_REACH, REACH}, {periodic}, {1, columns}};
}

double front_stencil_bytes(double rows, double columns) {
  double lines = 8 * (rows + OVERSHOOT) + (STAGES - 1) * RING * BLOCK + 2 * STEP_REACH;
  return sizeof(double) * lines * (columns + 24);
}

static Linearised set_coefficients(Stencil *stencil, const Gauge *gauge, double shift) {
  const Medium *m = stencil->medium;
  // The largest moduli of the first and second differences' Fourier symbols.
  const double first_symbol = 1.7306, second_symbol = 6.5016;
  double worst = 0;
  Linearised sizes = {0};
  for (int64_t i = 0; i < m->rows + OVERSHOOT; i++)
    for (int64_t j = 0, k = i % m->rows * m->columns; j < m->columns; j++, k++) {
      double density = m->density[k], diffusivity = 1 / (stencil->flow->peclet * density);
      double u = m->flux_x[k] / density, across = m->flux_y[k] / density / m->dy;
      Gauge g = gauge ? gauge[i % m->rows] : (Gauge){0};
      double along = (u + 2 * g.decay * diffusivity) / m->dx;
      double growth = stencil->flow->damkohler * density + g.decay * u +
                      (g.decay * g.decay - g.derivative) * diffusivity - shift;
      Coefficients *c = &stencil->coefficients[i * stencil->vectors + j / LANES];
      c->diffusion[j % LANES] = diffusivity / (m->dx * m->dx);
      c->along[j % LANES] = along;
      c->across[j % LANES] = across;
      c->growth[j % LANES] = growth;
      double damping =
          second_symbol * diffusivity * (1 / (m->dx * m->dx) + 1 / (m->dy * m->dy)) + fabs(growth);
      double turning = first_symbol * (fabs(along) + fabs(across));
      worst = fmax(worst, damping * damping + turning * turning);
      sizes.most_growth = fmax(sizes.most_growth, fabs(growth));
      sizes.most_speed = fmax(sizes.most_speed, fabs(along) * m->dx * density / m->mean_density);
    }
  stencil->limit = 2.78 / sqrt(worst);
  return sizes;
}

// Splits the table. A quarter period along either axis, no factor that matters is 0.
static void factorise(Stencil *stencil, Layout layout) {
  const Medium *m = stencil->medium;
  const Flow *flow = stencil->flow;
  const int64_t row = m->rows / 4 * m->columns, column = m->columns / 4;
  const double base = m->constant_density, swell = m->density[row + column] - base;
  stencil->layout = layout;
  stencil->constant_growth = flow->damkohler * base;
  stencil->profile = nacre_alloc(stencil->vectors, sizeof(Coefficients));
  for (int64_t j = 0; j < m->columns; j++) {
    Coefficients *c = &stencil->profile[j / LANES];
    c->along[j % LANES] = m->flux_x[row + j] / m->dx;
    c->across[j % LANES] = m->flux_y[j] / m->dy;
    c->growth[j % LANES] = swell ? (m->density[row + j] - base) / swell : 0;
  }
  const Vector one = vector_splat(1), rate = flow->damkohler * one;
  const double diffusion = 1 / (flow->peclet * m->dx * m->dx);
  for (int64_t i = 0; i < m->rows + OVERSHOOT; i++) {
    int64_t k = i % m->rows * m->columns;
    double density = m->density[k + column];
    if (layout == LAYERS)
      stencil->coefficients[i] =
          (Coefficients){diffusion / density * one, one / density, .growth = rate * density};
    else
      stencil->coefficients[i] = (Coefficients){
          rate * diffusion, rate * (m->flux_x[k] / m->flux_x[row]),
          rate * (m->flux_y[k + column] / m->flux_y[column]), rate * (density - base)};
  }
}

Stencil *front_stencil_create(const Flow *flow, const Medium *medium) {
  Stencil *stencil = nacre_alloc(1, sizeof *stencil);
  *stencil = (Stencil){flow, medium, (medium->columns + LANES - 1) / LANES, .saturation = 1};
  stencil->coefficients =
      nacre_alloc((medium->rows + OVERSHOOT) * stencil->vectors, sizeof(Coefficients));
  set_coefficients(stencil, NULL, 0);
  if (flow->kind != FROM_FILE)
    factorise(stencil, flow->kind == SHEAR ? LAYERS : CELLS);
  NacreLatticeShape rings = front_stencil_shape((STAGES - 1L) * RING * BLOCK, medium->columns, 0);
  stencil->ring_lattice = nacre_lattice_create(MPI_COMM_SELF, &rings);
  stencil->rings = nacre_lattice_create_field(stencil->ring_lattice);
  return stencil;
}

void front_stencil_destroy(Stencil *stencil) {
  nacre_lattice_destroy_field(stencil->ring_lattice, stencil->rings);
  nacre_lattice_destroy(stencil->ring_lattice);
  free(stencil->coefficients);
  free(stencil->profile);
  free(stencil);
}

Linearised front_stencil_linearise(Stencil *stencil, const Gauge *gauge, double shift) {
  stencil->saturation = 0;
  stencil->layout = TABLE;
  memset(stencil->coefficients, 0,
         (stencil->medium->rows + OVERSHOOT) * stencil->vectors * sizeof(Coefficients));
  return set_coefficients(stencil, gauge, shift);
}

double front_stencil_limit(const Stencil *stencil) {
  return stencil->limit;
}

// The vector that starts `distance` points from the aligned `here`. A load of 64 bytes would
// straddle two cache lines, which costs more than a shuffle.
NACRE_INLINE Vector beside(const double *here, int distance) {
  if (sizeof(Vector) < 64)
    return *(const Unaligned *)(here + distance);
  const Vector *pair = (const Vector *)here - (distance < 0);
  return vector_pick(pair[0], pair[1], (distance + LANES) % LANES, 1);
}

// The constants of a sweep, which the compiler could not otherwise keep in registers.
typedef struct {
  double aspect, saturation, constant_growth;
} Constants;

// ∂θ/∂t at `here`, which `column` also points to among its neighbours along x.
NACRE_INLINE Vector tendency(const Vector *column, const double *here, const Coefficients *c,
                             const Coefficients *profile, Constants k, Layout layout) {
  Vector theta = *column, laplacian = SECOND_DERIVATIVE[0] * (1 + k.aspect) * theta, along = {0},
         across = {0};
#pragma GCC unroll 4
  for (int d = 1; d <= REACH; d++) {
    Vector above = beside(here, d), below = beside(here, -d);
    laplacian += SECOND_DERIVATIVE[d] * (column[d] + column[-d] + k.aspect * (above + below));
    along = d > 1 ? along + FIRST_DERIVATIVE[d] * (column[d] - column[-d])
                  : FIRST_DERIVATIVE[1] * (column[1] - column[-1]);
    across = d > 1 ? across + FIRST_DERIVATIVE[d] * (above - below)
                   : FIRST_DERIVATIVE[1] * (above - below);
  }
  Vector reaction = theta * (1 - k.saturation * theta), diffusion = c->diffusion * laplacian;
  if (layout == TABLE)
    return diffusion - c->along * along - c->across * across + c->growth * reaction;
  Vector transport = diffusion - c->along * profile->along * along;
  if (layout == LAYERS)
    return transport + c->growth * reaction;
  Vector growth = k.constant_growth + c->growth * profile->growth;
  return (transport - c->across * profile->across * across) / growth + growth * reaction;
}

NACRE_INLINE void advance(const Stencil *stencil, Block b, double dt, bool last, Layout layout) {
  const Medium *m = stencil->medium;
  const int64_t stride = stencil->ring_lattice->storage.stride, vectors = stencil->vectors;
  const Constants constants = {m->dx * m->dx / (m->dy * m->dy), stencil->saturation,
                               stencil->constant_growth};
  const Coefficients *profile = stencil->profile;
  for (int64_t v = 0; v < vectors; v++) {
    __builtin_prefetch(b.coming_row + v * LANES, 0, 2);
    for (size_t line = 0; layout == TABLE && line < sizeof(Coefficients); line += 64)
      __builtin_prefetch((const char *)&b.coming_coefficients[v] + line, 0, 2);
    Vector column[3 * BLOCK];
#pragma GCC unroll 12
    for (int i = 0; i < 3 * BLOCK; i++)
      column[i] = *(const Vector *)(b.source[i / BLOCK] + i % BLOCK * stride + v * LANES);
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK; i++) {
      int64_t at = i * stride + v * LANES;
      Vector rate = tendency(column + BLOCK + i, b.source[1] + at,
                             &b.coefficients[layout == TABLE ? i * vectors + v : i],
                             layout == TABLE ? NULL : &profile[v], constants, layout);
      Vector base = *(const Vector *)(b.start + at);
      // The classical sum of four derivatives, with the first three recovered from their stages.
      if (last)
        base = (*(const Vector *)(b.earlier[0] + at) - base + column[BLOCK + i] +
                2 * *(const Vector *)(b.earlier[1] + at)) *
               (1.0 / 3);
      *(Vector *)(b.target + at) = base + dt * rate;
    }
  }
}

static void advance_block(const Stencil *stencil, const Block *b, double dt, bool last) {
  if (stencil->layout == LAYERS)
    last ? advance(stencil, *b, dt, true, LAYERS) : advance(stencil, *b, dt, false, LAYERS);
  else if (stencil->layout == CELLS)
    last ? advance(stencil, *b, dt, true, CELLS) : advance(stencil, *b, dt, false, CELLS);
  else
    last ? advance(stencil, *b, dt, true, TABLE) : advance(stencil, *b, dt, false, TABLE);
}

static void wrap_block(double *row, int64_t columns, int64_t stride) {
  for (int i = 0; i < BLOCK; i++, row += stride) {
    memcpy(row - REACH, row + columns - REACH, REACH * sizeof *row);
    memcpy(row + columns, row, REACH * sizeof *row);
  }
}

// Where a block is after `stage` stages.
static double *find_block(const Stencil *stencil, double *field, int stage, int64_t block) {
  int64_t length = BLOCK * stencil->ring_lattice->storage.stride;
  return stage ? stencil->rings + ((stage - 1L) * RING + (block + RING) % RING) * length
               : field + block * length;
}

static void sweep(const Stencil *stencil, NacreRegion region, int64_t first_row, double *field,
                  double *next, double dt) {
  const double fractions[STAGES] = {0.5, 0.5, 1, 1.0 / 6};
  const int64_t stride = stencil->ring_lattice->storage.stride, columns = stencil->medium->columns;
  const int64_t blocks = (region.end[0] - region.first[0] + OVERSHOOT) / BLOCK;
  const int64_t rows = stencil->medium->rows,
                pitch = stencil->layout == TABLE ? stencil->vectors : 1;
  field += region.first[0] * stride;
  next += region.first[0] * stride;
  for (int64_t lead = -STAGES; blocks && lead < blocks + STAGES - 1; lead++) {
    wrap_block(find_block(stencil, field, 0, lead + 1), columns, stride);
    for (int stage = 0; stage < STAGES && lead - 2L * stage > -STAGES; stage++) {
      int64_t block = lead - stage, row = first_row + region.first[0] + block * BLOCK;
      bool last = stage == STAGES - 1;
      Block b = {
          {find_block(stencil, field, stage, block - 1), find_block(stencil, field, stage, block),
           find_block(stencil, field, stage, block + 1)},
          find_block(stencil, field, 0, block),
          {find_block(stencil, field, 1, block), find_block(stencil, field, 2, block)},
          stencil->coefficients + front_wrap(row, rows) * pitch,
          find_block(stencil, next, last ? 0 : stage + 1, block),
          find_block(stencil, field, 0, lead + 2) + stage * stride,
          stencil->coefficients + front_wrap(row + (stage + 1L) * BLOCK + stage, rows) * pitch};
      advance_block(stencil, &b, fractions[stage] * dt, last);
      if (!last)
        wrap_block(b.target, columns, stride);
    }
  }
}

void front_stencil_step(const Stencil *stencil, const NacreLattice *lattice, int64_t first_row,
                        double *field, double *next, double dt) {
#ifdef __SSE2__ // Numbers under 1e-308 are slow here, and lie beyond the deepest tail that is kept.
  unsigned mode = _MM_GET_FLUSH_ZERO_MODE();
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  first_row += lattice->box.start[0];
  nacre_lattice_begin_exchange(lattice, field);
  sweep(stencil, lattice->interior, first_row, field, next, dt);
  nacre_lattice_end_exchange(lattice, field);
  for (int k = 0; k < lattice->rim_count; k++)
    sweep(stencil, lattice->rim[k], first_row, field, next, dt);
#ifdef __SSE2__
  _MM_SET_FLUSH_ZERO_MODE(mode);
#endif
}
