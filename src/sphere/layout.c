#include "sphere/layout.h"

#include "nacre/base.h"
#include "sphere/cell.h"
#include "sphere/harmonics.h"

#include <math.h>
#include <stdlib.h>

int nacre_snake_owner(int item, int owners) {
  return item / owners % 2 ? owners - 1 - item % owners : item % owners;
}

int nacre_snake_item(int position, int owner, int owners) {
  return position * owners + (position % 2 ? owners - 1 - owner : owner);
}

int nacre_snake_count(int items, int owner, int owners) {
  return items / owners + (nacre_snake_item(items / owners, owner, owners) < items);
}

int nacre_layout_degree_count(const NacreLayout *layout, int radial_rank) {
  return nacre_snake_count(layout->sphere.lmax + 1, radial_rank, layout->radial_ranks);
}

int nacre_layout_degree(const NacreLayout *layout, int radial_rank, int position) {
  return layout->sphere.lmax - nacre_snake_item(position, radial_rank, layout->radial_ranks);
}

int nacre_layout_modes_of_degree(const NacreLayout *layout, int order_rank, int l) {
  return nacre_snake_count(l / layout->sphere.symmetry + 1, order_rank, layout->order_ranks);
}

int nacre_layout_modes(const NacreLayout *layout, int radial_rank, int order_rank) {
  int modes = 0;
  for (int k = 0; k < nacre_layout_degree_count(layout, radial_rank); k++)
    modes += nacre_layout_modes_of_degree(layout, order_rank,
                                          nacre_layout_degree(layout, radial_rank, k));
  return modes;
}

int nacre_layout_first_row(const NacreLayout *layout, int radial_rank) {
  return (int)nacre_split(layout->rows, layout->radial_ranks, radial_rank);
}

int nacre_layout_rows(const NacreLayout *layout, int radial_rank) {
  return nacre_layout_first_row(layout, radial_rank + 1) -
         nacre_layout_first_row(layout, radial_rank);
}

int nacre_layout_batches(const NacreLayout *layout, int radial_rank) {
  return (nacre_layout_rows(layout, radial_rank) + layout->batch - 1) / layout->batch;
}

size_t nacre_mode_index(int symmetry, int l, int m) {
  size_t blocks = l / symmetry;
  return symmetry * blocks * (blocks + 1) / 2 + (l % symmetry) * (blocks + 1) + m / symmetry;
}

double nacre_layout_tolerance(const NacreLayout *layout) {
  return layout->sphere.single ? 1e-7 : 1e-13;
}

int nacre_layout_ring_orders(const NacreLayout *layout, int ring) {
  int low = 1, high = layout->orders; // Order 0 reaches the pole.
  while (low < high) {
    int middle = (low + high) / 2;
    if (layout->reach[middle] > ring)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// The least multiple of 4, from `needed` up, that has no prime factor above 5.
static int smooth_length(int needed) {
  for (int length = (needed + 3) / 4 * 4;; length += 4) {
    int rest = length;
    for (int factor = 2; factor <= 5; factor++)
      while (rest % factor == 0)
        rest /= factor;
    if (rest == 1)
      return length;
  }
}

NacreLayout nacre_layout_create(NacreSphere sphere) {
  NacreLayout layout = {.sphere = sphere,
                        .rows = sphere.nr - 2,
                        .orders = sphere.lmax / sphere.symmetry + 1,
                        .rings = (3 * sphere.lmax + 4) / 4,
                        .batch = NACRE_CELL_BYTES / (sphere.single ? 8 : 16),
                        .radial_ranks = 1,
                        .order_ranks = 1};
  // Sharing pays once the table outgrows the caches. It costs a digit, which floats cannot spare.
  layout.shares_table = !sphere.single && sphere.lmax >= 128;
  layout.longitudes = smooth_length(3 * layout.orders - 2);
  layout.reach = nacre_alloc(layout.orders, sizeof *layout.reach);
  for (int order = 0, reach = layout.rings; order < layout.orders; order++) {
    // Gauss colatitudes are close to this even spacing.
    while (nacre_harmonic_vanishes(sphere.lmax + 1, order * sphere.symmetry,
                                   M_PI_2 - M_PI * (2 * reach - 1) / (4 * layout.rings + 1),
                                   nacre_layout_tolerance(&layout)))
      reach--;
    layout.reach[order] = reach;
  }
  layout.cuts = nacre_alloc(layout.rings, sizeof *layout.cuts);
  for (int ring = 0, last = 0; ring < layout.rings; ring++) {
    const int orders = nacre_layout_ring_orders(&layout, ring);
    layout.cuts[ring] = orders == last ? layout.cuts[ring - 1] : nacre_cut(orders - 1);
    last = orders;
  }
  return layout;
}

void nacre_layout_destroy(NacreLayout *layout) {
  free(layout->reach);
  free(layout->cuts);
  free(layout->panels);
}

int nacre_layout_width(int modes) {
  return (2 * modes + LANES - 1) / LANES * LANES;
}

void nacre_layout_place(NacreLayout *layout, int rank) {
  layout->idle = rank >= layout->radial_ranks * layout->order_ranks;
  layout->radial_rank = layout->idle ? layout->radial_ranks : rank / layout->order_ranks;
  if (layout->idle)
    return;
  layout->order_rank = rank % layout->order_ranks;
  int degrees = nacre_layout_degree_count(layout, layout->radial_rank);
  int all_modes = nacre_layout_modes(layout, layout->radial_rank, layout->order_rank);
  layout->panels = nacre_alloc(degrees + all_modes / NACRE_PANEL_MODES, sizeof *layout->panels);
  for (int degree = 0, mode = 0; degree < degrees; degree++) {
    int l = nacre_layout_degree(layout, layout->radial_rank, degree);
    int modes = nacre_layout_modes_of_degree(layout, layout->order_rank, l);
    for (int first = 0; first < modes; first += NACRE_PANEL_MODES) {
      NacrePanel *panel = &layout->panels[layout->panel_count++];
      int count = modes - first < NACRE_PANEL_MODES ? modes - first : NACRE_PANEL_MODES;
      *panel = (NacrePanel){l,      count, nacre_layout_width(count),
                            degree, mode,  .offset = layout->field_size};
      for (int k = 0; k < count; k++)
        panel->m[k] = layout->sphere.symmetry *
                      nacre_snake_item(first + k, layout->order_rank, layout->order_ranks);
      layout->field_size += (size_t)layout->sphere.nr * panel->width;
      mode += count;
    }
  }
}
