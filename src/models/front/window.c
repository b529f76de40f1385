#include "models/front/window.h"

// Sets those of the local rows from `first` up to `end` that lie outside the window `known`.
static void fill_outside(const Window *window, const Window *known, double *field, int64_t first,
                         int64_t end) {
  const NacreLattice *lattice = window->lattice;
  for (int64_t i = first; i < end; i++) {
    int64_t row = front_window_row(window, i);
    if (row >= known->first && row < known->end)
      continue;
    for (int64_t j = 0; j < lattice->box.count[1]; j++)
      field[i * lattice->storage.stride + j] = row < known->first ? window->behind : 0;
  }
}

Window front_window(MPI_Comm comm, int64_t first, int64_t end, int64_t columns, double behind) {
  NacreLatticeShape shape = front_stencil_shape(end - first, columns, false);
  Window window = {nacre_lattice_create(comm, &shape), first, end, behind};
  window.theta = nacre_lattice_create_field(window.lattice);
  window.next = nacre_lattice_create_field(window.lattice);
  fill_outside(&window, &window, window.theta, -STEP_REACH, 0);
  fill_outside(&window, &window, window.next, -STEP_REACH, 0);
  return window;
}

void front_window_clear(Window *window) {
  nacre_lattice_destroy_field(window->lattice, window->theta);
  nacre_lattice_destroy_field(window->lattice, window->next);
  nacre_lattice_destroy(window->lattice);
}

void front_window_move(Window *window, int64_t first, int64_t end) {
  Window old = *window;
  *window = front_window(old.lattice->comm, first, end, old.lattice->box.count[1], old.behind);
  nacre_lattice_copy_rows(old.lattice, old.theta, first - old.first, window->lattice,
                          window->theta);
  fill_outside(window, &old, window->theta, 0, window->lattice->box.count[0]);
  front_window_clear(&old);
}

void front_window_step(Window *window, const Stencil *stencil, double dt) {
  double *stepped = window->next;
  front_stencil_step(stencil, window->lattice, window->first, window->theta, stepped, dt);
  int64_t rows = window->lattice->box.count[0];
  fill_outside(window, window, stepped, rows, rows + OVERSHOOT);
  window->next = window->theta;
  window->theta = stepped;
}
