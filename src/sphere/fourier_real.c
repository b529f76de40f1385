// A ring at a time: its orders go to circles, and each circle through FFTs, the kernel and back
// while it is in the nearest cache. One FFT call does all the radii of a cell.
#include "nacre/base.h"
#include "sphere/circles.h"
#include "sphere/lookahead.h"
#include "sphere/stages.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef NACRE_SINGLE
#define FFTW(name) fftwf_##name
#else
#define FFTW(name) fftw_##name
#endif

typedef struct {
  Circles circles;
  FFTW(plan) to_grid, from_grid;
} Plans;

typedef struct {
  int number, orders;
  const Plans *plans;
} Ring;

struct NacreFourier {
  const NacreLayout *layout;
  const NacreRing *geometry;
  const NacreRingTranspose *entries;
  int ring_count, plan_count;
  Ring *rings;
  Plans *plans; // The first are for stored longitudes, and the others from the equator on.
  Cell *grid;
  Cell **ring_entries;
  NacreLookahead ahead;
  Cell *spare; // Stands for each order that the ring lacks.
};

static int entry_count(NacreCut cut) {
  return (2 * cut.wraps + 1) * cut.points + 2;
}

static const Plans *find_plans(NacreFourier *self, NacreCut cut) {
  Plans *plans = self->plans + self->plan_count;
  if (self->plan_count && !memcmp(&plans[-1].circles.cut, &cut, sizeof cut))
    return plans - 1;
  plans->circles = REAL(nacre_circles_create)(cut, self->layout->sphere.grid_fields);
  self->plan_count++;
  return plans;
}

static FFTW(plan) plan_ffts(const Circles *circles, Cell *grid, int sign) {
  const int stride = circles->point_stride * CELL_RADII;
  FFTW(complex) *data = (FFTW(complex) *)grid;
  return FFTW(plan_many_dft)(1, &circles->cut.points, CELL_RADII, data, NULL, stride, 1, data, NULL,
                             stride, 1, sign, FFTW_ESTIMATE);
}

static void allocate_and_plan(NacreFourier *self) {
  Plans *end = self->plans + self->plan_count;
  ptrdiff_t cells = 0;
  int entries = 0;
  for (const Plans *plans = self->plans; plans < end; plans++) {
    const Circles *c = &plans->circles;
    cells = cells > c->cut.circles * c->circle_stride ? cells : c->cut.circles * c->circle_stride;
    entries = entries > entry_count(c->cut) ? entries : entry_count(c->cut);
  }
  self->grid = nacre_alloc(cells, sizeof(Cell));
  self->spare = nacre_alloc(self->layout->sphere.grid_fields, sizeof(Cell));
  self->ring_entries = nacre_alloc(entries, sizeof(Cell *));
  for (Plans *plans = self->plans; plans < end; plans++) {
    plans->to_grid = plan_ffts(&plans->circles, self->grid, FFTW_BACKWARD);
    plans->from_grid = plan_ffts(&plans->circles, self->grid, FFTW_FORWARD);
  }
}

static NacreFourier *create(const NacreLayout *layout, const NacreRing *rings,
                            const NacreRingTranspose *entries) {
  NacreFourier *self = nacre_alloc(1, sizeof *self);
  *self = (NacreFourier){layout, rings, entries};
  self->ring_count = nacre_snake_count(layout->rings, layout->order_rank, layout->order_ranks);
  self->rings = nacre_alloc(self->ring_count, sizeof *self->rings);
  self->plans = nacre_alloc(self->ring_count + 1, sizeof *self->plans);
  find_plans(self, (NacreCut){1, layout->longitudes});
  for (int k = 0; k < self->ring_count; k++) {
    int number = nacre_snake_item(k, layout->order_rank, layout->order_ranks);
    self->rings[k] = (Ring){number, nacre_layout_ring_orders(layout, number),
                            find_plans(self, nacre_layout_ring_cut(layout, number))};
  }
  allocate_and_plan(self);
  self->ahead.spans = nacre_alloc(2 * (size_t)layout->orders, sizeof(NacreSpan));
  return self;
}

static void destroy(NacreFourier *self) {
  for (int k = 0; k < self->plan_count; k++) {
    REAL(nacre_circles_destroy)(&self->plans[k].circles);
    FFTW(destroy_plan)(self->plans[k].to_grid);
    FFTW(destroy_plan)(self->plans[k].from_grid);
  }
  free(self->plans);
  free(self->rings);
  free(self->grid);
  free(self->spare);
  free(self->ring_entries);
  free(self->ahead.spans);
  free(self);
}

static Cell *entry(const NacreFourier *self, int position, int line) {
  return (Cell *)self->entries->ring_start[line] +
         (ptrdiff_t)position * self->layout->sphere.grid_fields;
}

static void list_entries(NacreFourier *self, int position, NacreCut cut) {
  const int lines = 2 * self->rings[position].orders;
  for (int line = 0; line < entry_count(cut); line++)
    self->ring_entries[line] = line < lines ? entry(self, position, line) : self->spare;
  memset(self->spare, 0, self->layout->sphere.grid_fields * sizeof(Cell));
}

static void look_ahead(NacreFourier *self, int position, int ffts) {
  nacre_lookahead_clear(&self->ahead);
  for (int line = 0; position < self->ring_count && line < 2 * self->rings[position].orders; line++)
    nacre_lookahead_add(&self->ahead, entry(self, position, line),
                        sizeof(Cell) * self->layout->sphere.grid_fields);
  nacre_lookahead_spread(&self->ahead, ffts);
  self->ahead.share += -self->ahead.share & 63; // Whole lines.
}

static void run_ffts(NacreFourier *self, FFTW(plan) plan, Cell *circle, int fields) {
  for (int f = 0; f < fields; f++) {
    nacre_span_fetch(nacre_lookahead_take(&self->ahead, self->ahead.share));
    FFTW(execute_dft)(plan, (FFTW(complex) *)(circle + f), (FFTW(complex) *)(circle + f));
  }
}

static void run_ring(NacreFourier *self, const NacrePass *pass, int position, int first_row,
                     int rows) {
  const Ring *ring = &self->rings[position];
  const NacreRing *geometry = &self->geometry[ring->number];
  const Plans *plans = pass->stored_longitudes ? self->plans : ring->plans;
  const Circles *circles = &plans->circles;
  const NacreCut cut = circles->cut;
  NacreCircle circle = {first_row,
                        rows,
                        ring->number,
                        cut.points,
                        circles->point_stride,
                        self->layout->sphere.single,
                        (double)geometry->cosine,
                        (double)geometry->sine,
                        .spacing = 2 * M_PI / (cut.points * self->layout->sphere.symmetry),
                        .weight = geometry->weight / (cut.circles * cut.points)};
  list_entries(self, position, cut);
  look_ahead(self, position + 1, cut.circles * (pass->to_grid_count + pass->product_count));

  REAL(nacre_circles_spread)(circles, self->ring_entries, pass->to_grid_count, self->grid);
  for (int k = 0; k < cut.circles; k++) {
    circle.longitude = nacre_cut_turn(cut, k) * circle.spacing;
    circle.cells = self->grid + k * circles->circle_stride;
    run_ffts(self, plans->to_grid, circle.cells, pass->to_grid_count);
    pass->kernel(pass->context, &circle);
    run_ffts(self, plans->from_grid, circle.cells, pass->product_count);
  }
  REAL(nacre_circles_collect)
  (circles, self->ring_entries, pass->product_count, self->grid, (Real)(circle.weight / 2));
}

static void run(NacreFourier *self, const NacrePass *pass, int first_row, int rows) {
  for (int position = 0; position < self->ring_count; position++)
    run_ring(self, pass, position, first_row, rows);
}

const NacreFourierStage REAL(nacre_fourier) = {create, destroy, run};
