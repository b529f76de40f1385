// A ring at a time: its orders go to circles, and each circle through FFTs, the kernel and back
// while it is in the nearest cache.
#include "nacre/base.h"
#include "sphere/circles.h"
#include "sphere/stages.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  int number, orders;
  const Circles *circles;
} Ring;

struct NacreFourier {
  const NacreLayout *layout;
  const NacreRing *geometry;
  const NacreRingTranspose *entries;
  int ring_count, cut_count;
  Ring *rings;
  Circles *cuts; // The first is for stored longitudes, and the others from the equator on.
  Cell *grid;
  Cell **ring_entries;
  Cell *spare; // Stands for each order that the ring lacks.
};

static const Circles *find_circles(NacreFourier *self, NacreCut cut) {
  Circles *circles = self->cuts + self->cut_count;
  if (self->cut_count && !memcmp(&circles[-1].cut, &cut, sizeof cut))
    return circles - 1;
  *circles = REAL(nacre_circles_create)(cut, self->layout->sphere.grid_fields);
  self->cut_count++;
  return circles;
}

static NacreFourier *create(const NacreLayout *layout, const NacreRing *rings,
                            const NacreRingTranspose *entries) {
  NacreFourier *self = nacre_alloc(1, sizeof *self);
  *self = (NacreFourier){layout, rings, entries};
  self->ring_count = nacre_snake_count(layout->rings, layout->order_rank, layout->order_ranks);
  self->rings = nacre_alloc(self->ring_count, sizeof *self->rings);
  self->cuts = nacre_alloc(self->ring_count + 1, sizeof *self->cuts);
  find_circles(self, (NacreCut){1, layout->longitudes});
  for (int k = 0; k < self->ring_count; k++) {
    int number = nacre_snake_item(k, layout->order_rank, layout->order_ranks);
    self->rings[k] = (Ring){number, nacre_layout_ring_orders(layout, number),
                            find_circles(self, layout->cuts[number])};
  }
  int64_t cells = 0, most_entries = 0;
  for (const Circles *c = self->cuts; c < self->cuts + self->cut_count; c++) {
    cells = nacre_most(cells, c->cut.circles * c->circle_stride);
    most_entries = nacre_most(most_entries, nacre_circles_entries(c->cut));
  }
  self->grid = nacre_alloc(cells, sizeof(Cell));
  self->spare = nacre_alloc(layout->sphere.grid_fields, sizeof(Cell));
  self->ring_entries = nacre_alloc(most_entries, sizeof(Cell *));
  return self;
}

static void destroy(NacreFourier *self) {
  for (int k = 0; k < self->cut_count; k++)
    REAL(nacre_circles_destroy)(&self->cuts[k]);
  free(self->cuts);
  free(self->rings);
  free(self->grid);
  free(self->spare);
  free(self->ring_entries);
  free(self);
}

static void list_entries(NacreFourier *self, int position, NacreCut cut) {
  const ptrdiff_t fields = self->layout->sphere.grid_fields;
  const int lines = 2 * self->rings[position].orders;
  for (int line = 0; line < nacre_circles_entries(cut); line++)
    self->ring_entries[line] =
        line < lines ? (Cell *)self->entries->ring_start[line] + position * fields : self->spare;
  memset(self->spare, 0, fields * sizeof(Cell));
}

static void run_ring(NacreFourier *self, const NacrePass *pass, int position, int first_row,
                     int rows) {
  const Ring *ring = &self->rings[position];
  const NacreRing *geometry = &self->geometry[ring->number];
  const Circles *circles = pass->stored_longitudes ? self->cuts : ring->circles;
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
  const Real odd_factor = self->layout->shares_table ? (Real)geometry->cosine : 1;
  list_entries(self, position, cut);
  REAL(nacre_circles_spread)
  (circles, self->ring_entries, odd_factor, pass->to_grid_count, self->grid);
  for (int k = 0; k < cut.circles; k++) {
    circle.cells = self->grid + k * circles->circle_stride;
    circle.longitude = circle.spacing * k / cut.circles;
    REAL(nacre_fft_to_points)(&circles->fft, circle.cells, circle.stride, pass->to_grid_count);
    pass->kernel(pass->context, &circle);
    REAL(nacre_fft_to_waves)(&circles->fft, circle.cells, circle.stride, pass->product_count);
  }
  REAL(nacre_circles_collect)
  (circles, self->ring_entries, odd_factor, pass->product_count, self->grid,
   (Real)(circle.weight / 2));
}

static void run(NacreFourier *self, const NacrePass *pass, int first_row, int rows) {
  for (int position = 0; position < self->ring_count; position++)
    run_ring(self, pass, position, first_row, rows);
}

const NacreFourierStage REAL(nacre_fourier) = {create, destroy, run};
