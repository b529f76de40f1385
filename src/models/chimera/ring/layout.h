// Where the ring's points lie in memory, and on which ranks.
//
// A cell is a run of `rows` points. A tile is LANES cells side by side, one in each lane of its
// `rows` vectors, so that a recursion along the ring runs in every lane at once. Tiles make up
// groups, and ranks hold whole groups. None of these depends on the ranks, so neither does any sum.
// The last tile is padded with zeros.
#pragma once

#include "nacre/file.h"
#include "simd/vector.h"

typedef struct {
  int64_t points, all_tiles;
  int rows, groups;
  int first_group, end_group; // The rest is this rank's share.
  int64_t tiles;
  NacreBox box;
} Layout;

// With one row, memory is in the ring's own order.
Layout layout_make(int64_t points, int rows, int ranks, int rank);

// The first tile of a group, counted over all ranks.
int64_t layout_group_start(const Layout *layout, int group);

// Where this rank's point i is in its arrays.
static inline int64_t layout_slot(const Layout *layout, int64_t i) {
  int64_t within = i % (layout->rows * LANES);
  return i - within + within % layout->rows * LANES + within / layout->rows;
}

static inline int64_t layout_slots(const Layout *layout) {
  return layout->tiles * layout->rows * LANES;
}

// Between a tiled array and one in the ring's order.
void layout_gather(const Layout *layout, const double *tiled, double *ordered);
void layout_scatter(const Layout *layout, const double *ordered, double *tiled);
