#include "models/chimera/state.h"

#include "models/chimera/output.h"

#include <stdlib.h>

static NacreArray ring_array(const Ring *ring, Quantity quantity) {
  return (NacreArray){
      quantity.name,
      quantity.long_name,
      quantity.units,
      1,
      {{"point", ring->layout.points, NULL, "number j of the point x = j L/N", "1"}},
      1,
      &ring->layout.box};
}

static const Quantity state_parts[] = {{"phase", "phase of the oscillator, not wrapped", "rad"},
                                       {"z_real", "real part of the field Z", "1"},
                                       {"z_imaginary", "imaginary part of the field Z", "1"}};

static NacreArray state_array(const Ring *ring, int part) {
  return ring_array(ring, state_parts[ring->is_field + part]);
}

static void write_tiled(const Ring *ring, NacreFile *file, NacreArray array, const double *tiled) {
  double *ordered = nacre_alloc(ring->layout.box.count[0], sizeof *ordered);
  layout_gather(&ring->layout, tiled, ordered);
  nacre_file_write(file, &array, ordered);
  free(ordered);
}

static void write_state(const Ring *ring, Coarse *coarse, NacreFile *file) {
  for (int part = 0; part <= ring->is_field; part++)
    write_tiled(ring, file, state_array(ring, part), ring->state[part]);
  coarse_measure(coarse, ring);
  coarse_smooth(coarse);
  NacreAxis axis = chimera_position_axis(coarse->count, coarse->x);
  double *values = nacre_alloc(coarse->count, sizeof *values);
  chimera_write_curve(file,
                      (Quantity){"local_order", "modulus of the local order parameter Z", "1"},
                      axis, coarse->orders);
  for (int k = 0; k < coarse->count; k++)
    values[k] = carg(coarse->local[k]);
  chimera_write_curve(file, (Quantity){"local_phase", "argument of Z", "rad"}, axis, values);
  free(values);
}

void chimera_save(const Ring *ring, Coarse *coarse, NacreFile *checkpoint) {
  write_state(ring, coarse, checkpoint);
  kernel_save(&ring->kernel, checkpoint);
}

void chimera_load(Ring *ring, NacreFile *checkpoint) {
  double *ordered = nacre_alloc(ring->layout.box.count[0], sizeof *ordered);
  for (int part = 0; part <= ring->is_field; part++) {
    NacreArray array = state_array(ring, part);
    nacre_file_read(checkpoint, &array, ordered);
    layout_scatter(&ring->layout, ordered, ring->state[part]);
  }
  free(ordered);
}

// A snapshot or mean.h5 is a line, and the history a plane with time upward.
void chimera_view(NacreFile *file, NacreView *view) {
  if (nacre_file_shape(file, "point", NULL) > 0) {
    nacre_view_set_box(view, (const char *[]){NULL, NULL, "point"});
    bool is_field = nacre_file_shape(file, "phase", NULL) < 0;
    for (int part = 0; part <= is_field; part++)
      nacre_view_show(view, state_parts[is_field + part].name);
    nacre_view_show(view, "frequency");
  } else if (nacre_file_shape(file, "position", NULL) > 0) {
    nacre_view_set_box(view, (const char *[]){NULL, NULL, "position"});
    nacre_view_show(view, "mean_frequency");
  } else {
    bool is_history = nacre_file_shape(file, "time", NULL) > 0;
    nacre_view_set_box(view, (const char *[]){NULL, is_history ? "time" : NULL, "x"});
    nacre_view_show(view, "local_order");
    if (is_history)
      nacre_view_show(view, "phase");
  }
}

void chimera_snapshot(Ring *ring, Coarse *coarse, double time, NacreFile *file) {
  write_state(ring, coarse, file);
  write_tiled(ring, file, ring_array(ring, (Quantity){"frequency", "speed of the phase", "1"}),
              ring_frequencies(ring, time));
}
