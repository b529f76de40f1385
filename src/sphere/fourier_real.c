// A ring's northern and southern circles are the real and imaginary parts of one complex FFT.
#include "nacre/base.h"
#include "nacre/sphere/cell.h"
#include "nacre/sphere/lookahead.h"
#include "sphere/stages.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

#ifdef NACRE_SINGLE
#define FFTW(name) fftwf_##name
#else
#define FFTW(name) fftw_##name
#endif

typedef struct {
  int points;
  FFTW(plan) to_grid, from_grid;
} Plans;

typedef struct {
  int number, orders;
  const Plans *plans;
} Ring;

struct NacreFourier {
  const NacreLayout *layout;
  const NacreRing *geometry;
  const NacreRingTrade *entries;
  int ring_count, plan_count;
  Ring *rings;
  Plans *plans; // The first are for stored longitudes.
  ptrdiff_t stride;
  // Lines of `stride` numbers: one field's spectra by radius, and all grids as [field][radius].
  Complex *spectra, *grids;
  NacreLookahead ahead;
};

static void execute(NacreFourier *self, FFTW(plan) plan, Complex *in, Complex *out) {
  nacre_span_fetch(nacre_lookahead_take(&self->ahead, self->ahead.share));
  FFTW(execute_dft)(plan, (FFTW(complex) *)in, (FFTW(complex) *)out);
}

static const Plans *find_plans(NacreFourier *self, int points) {
  for (int k = 0; k < self->plan_count; k++)
    if (self->plans[k].points == points)
      return &self->plans[k];
  FFTW(complex) *spectra = (FFTW(complex) *)self->spectra, *grids = (FFTW(complex) *)self->grids;
  self->plans[self->plan_count] =
      (Plans){points, FFTW(plan_dft_1d)(points, spectra, grids, FFTW_BACKWARD, FFTW_ESTIMATE),
              FFTW(plan_dft_1d)(points, grids, spectra, FFTW_FORWARD, FFTW_ESTIMATE)};
  return &self->plans[self->plan_count++];
}

static NacreFourier *create(const NacreLayout *layout, const NacreRing *rings,
                            const NacreRingTrade *entries) {
  NacreFourier *self = nacre_alloc(1, sizeof *self);
  *self = (NacreFourier){layout, rings, entries};
  int longest = nacre_layout_ring_points(layout, 0);
  if (longest < layout->longitudes)
    longest = layout->longitudes;
  // An odd number of cells keeps the lines out of each other's cache sets.
  self->stride = (ptrdiff_t)((longest + CELL_RADII - 1) / CELL_RADII | 1) * CELL_RADII;
  self->spectra = nacre_alloc(self->stride * CELL_RADII, sizeof(Complex));
  self->grids =
      nacre_alloc(self->stride * CELL_RADII * layout->sphere.grid_fields, sizeof(Complex));
  self->ring_count = nacre_deal_count(layout->rings, layout->order_rank, layout->order_ranks);
  self->rings = nacre_alloc(self->ring_count, sizeof *self->rings);
  self->plans = nacre_alloc(self->ring_count + 1, sizeof *self->plans);
  find_plans(self, layout->longitudes);
  for (int k = 0; k < self->ring_count; k++) {
    int number = nacre_deal_card(k, layout->order_rank, layout->order_ranks);
    self->rings[k] = (Ring){number, nacre_layout_ring_orders(layout, number),
                            find_plans(self, nacre_layout_ring_points(layout, number))};
  }
  self->ahead.spans = nacre_alloc(2 * (size_t)layout->orders, sizeof(NacreSpan));
  return self;
}

static void destroy(NacreFourier *self) {
  for (int k = 0; k < self->plan_count; k++) {
    FFTW(destroy_plan)(self->plans[k].to_grid);
    FFTW(destroy_plan)(self->plans[k].from_grid);
  }
  free(self->plans);
  free(self->rings);
  free(self->spectra);
  free(self->grids);
  free(self->ahead.spans);
  free(self);
}

static Complex *grid(const NacreFourier *self, int field, int radius) {
  return self->grids + (field * CELL_RADII + radius) * self->stride;
}

// With n and s an order's coefficients in the north and south, the FFT takes n + is at +m, and the
// conjugate of n - is at -m.
static void unfold(NacreFourier *self, int position, int field, int points) {
  const ptrdiff_t stride = self->stride, cell = position * self->layout->sphere.grid_fields + field;
  const int orders = self->rings[position].orders;
  char *const *starts = self->entries->ring_start;
  Complex *spectra = self->spectra;
  for (int order = 0; order < orders; order++, starts += 2) {
    const Cell *even = (const Cell *)starts[0] + cell, *odd = (const Cell *)starts[1] + cell;
    __builtin_prefetch(even + 1); // The next field's, which may have left the cache again.
    __builtin_prefetch(odd + 1);
    Complex *plus = spectra + order, *minus = spectra + (order ? points - order : 0);
    for (int v = 0; v < CELL_VECTORS; v++) {
      Vector north = even->vector[v] + odd->vector[v];
      Vector south = vector_swap(even->vector[v] - odd->vector[v]);
      Vector up = north + vector_pairs(-1, 1) * south, down = south + vector_pairs(1, -1) * north;
#pragma GCC unroll 8
      for (int k = 0; k < LANES / 2; k++) {
        minus[(v * LANES / 2 + k) * stride] = (Complex){down[2 * k], down[2 * k + 1]};
        plus[(v * LANES / 2 + k) * stride] = (Complex){up[2 * k], up[2 * k + 1]};
      }
    }
  }
}

// The reverse, which also applies the quadrature's weight.
static void fold(NacreFourier *self, int position, int field, int points) {
  const ptrdiff_t stride = self->stride, cell = position * self->layout->sphere.grid_fields + field;
  const int orders = self->rings[position].orders;
  const Real weight = (Real)(self->geometry[self->rings[position].number].weight / (2 * points));
  char *const *starts = self->entries->ring_start;
  const Complex *spectra = self->spectra;
  for (int order = 0; order < orders; order++, starts += 2) {
    Cell *even = (Cell *)starts[0] + cell, *odd = (Cell *)starts[1] + cell;
    const Complex *plus = spectra + order, *minus = spectra + (order ? points - order : 0);
    for (int v = 0; v < CELL_VECTORS; v++) {
      Vector up = vector_gather(plus + v * LANES / 2 * stride, stride);
      Vector down = vector_gather(minus + v * LANES / 2 * stride, stride);
      Vector north = up + vector_pairs(1, -1) * down;
      Vector south = vector_swap(down + vector_pairs(-1, 1) * up);
      even->vector[v] = weight * (north + south);
      odd->vector[v] = weight * (north - south);
    }
  }
}

static void look_ahead(NacreFourier *self, int position, int transforms) {
  const size_t bytes = sizeof(Cell) * self->layout->sphere.grid_fields;
  nacre_lookahead_clear(&self->ahead);
  for (int line = 0; position < self->ring_count && line < 2 * self->rings[position].orders; line++)
    nacre_lookahead_add(&self->ahead, self->entries->ring_start[line] + position * bytes, bytes);
  nacre_lookahead_spread(&self->ahead, transforms);
  self->ahead.share += -self->ahead.share & 63; // Whole lines.
}

static void run_ring(NacreFourier *self, const NacrePass *pass, int position, int first_row,
                     int rows) {
  const Ring *ring = &self->rings[position];
  const Plans *plans = pass->stored_longitudes ? self->plans : ring->plans;
  look_ahead(self, position + 1, rows * (pass->to_grid_count + pass->product_count));
  for (int r = 0; r < rows; r++)
    memset(self->spectra + r * self->stride + ring->orders, 0,
           (plans->points - 2 * ring->orders + 1) * sizeof(Complex));
  for (int f = 0; f < pass->to_grid_count; f++) {
    unfold(self, position, f, plans->points);
    for (int r = 0; r < rows; r++)
      execute(self, plans->to_grid, self->spectra + r * self->stride, grid(self, f, r));
  }
  const NacreRing *geometry = &self->geometry[ring->number];
  NacreCircle circle = {0, ring->number, plans->points, (double)geometry->cosine,
                        (double)geometry->sine};
  for (int r = 0; r < rows; r++) {
    circle.row = first_row + r;
    for (int f = 0; f < self->layout->sphere.grid_fields; f++)
      circle.field[f] = grid(self, f, r);
    pass->kernel(pass->context, &circle);
  }
  for (int f = 0; f < pass->product_count; f++) {
    for (int r = 0; r < rows; r++)
      execute(self, plans->from_grid, grid(self, f, r), self->spectra + r * self->stride);
    fold(self, position, f, plans->points);
  }
}

static void run(NacreFourier *self, const NacrePass *pass, int first_row, int rows) {
  for (int position = 0; position < self->ring_count; position++)
    run_ring(self, pass, position, first_row, rows);
}

const NacreFourierStage REAL(nacre_fourier) = {create, destroy, run};
