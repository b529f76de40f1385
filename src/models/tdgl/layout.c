#include "models/tdgl/layout.h"

#include "models/tdgl/stencil.h"

#include <math.h>

enum {
  FEWEST_ROWS = 4,      // In a slab, so that it has an interior.
  EXCHANGE_COST = 2048, // In site updates, apart from the size of the halo.
  BAND_SITES = 4096,    // Their noise stays in the first level of cache.
  BAND_ROWS = 4,        // The stencil is fastest on multiples of this.
  CACHED_SITES = 32768, // A slab up to this size stays in the second.
  WINDOW_DEPTHS = 12,   // Five are taken up, and one is copied each time that the window slides.
  ROWS_PER_DEPTH = 32,  // A pass repeats depth - 1 rows of its neighbours' work in each step.
};

static int64_t most_of(int64_t total, int64_t parts) {
  return (total + parts - 1) / parts;
}

static Layout choose_ranks(const Equation *e, int64_t paths, int ranks) {
  Layout best = {0};
  double least = INFINITY;
  for (int slabs = 1; slabs <= ranks && (slabs == 1 || e->ny / slabs >= FEWEST_ROWS); slabs++) {
    int groups = paths < ranks / slabs ? (int)paths : ranks / slabs;
    Layout layout = {groups, slabs, most_of(paths, groups), most_of(e->ny, slabs)};
    double row = (double)e->nx * e->thetas, exchange = slabs > 1 ? EXCHANGE_COST + 2 * row : 0;
    double cost = (double)layout.most_paths * ((double)layout.most_rows * row + exchange);
    if (cost < least) {
      least = cost;
      best = layout;
    }
  }
  return best;
}

Layout tdgl_layout(const Equation *equation, int64_t paths, int ranks) {
  Layout layout = choose_ranks(equation, paths, ranks);
  int64_t row = tdgl_pitch(equation->nx) * equation->thetas, rows = layout.most_rows;
  bool cached = layout.slabs == 1 && row * rows <= CACHED_SITES;
  int pairs = cached ? 0 : (int)fmin((double)rows / ROWS_PER_DEPTH, MOST_STEPS_AT_ONCE) / 2;
  layout.depth = pairs ? 2 * pairs : 1;
  layout.band = most_of(BAND_SITES, BAND_ROWS * equation->nx) * BAND_ROWS;
  layout.window = pairs ? WINDOW_DEPTHS * (int64_t)layout.depth + 2 * layout.band : 0;
  layout.shape =
      (NacreLatticeShape){{equation->ny, row}, {layout.depth, 0}, {true, false}, {1, row}};
  return layout;
}
