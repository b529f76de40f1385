#include "models/chimera/ring/layout.h"

#include <math.h>

int64_t layout_group_start(const Layout *layout, int group) {
  return nacre_split(layout->all_tiles, layout->groups, group);
}

Layout layout_make(int64_t points, int rows, int ranks, int rank) {
  int64_t tile = rows * LANES;
  Layout layout = {points, (points + tile - 1) / tile, rows};
  // Every rank learns the sums of all groups, so there are as few as can keep many ranks busy.
  layout.groups = (int)fmin((double)layout.all_tiles, ceil(sqrt((double)points) / 2));
  layout.first_group = (int)nacre_split(layout.groups, ranks, rank);
  layout.end_group = (int)nacre_split(layout.groups, ranks, rank + 1);
  int64_t first = layout_group_start(&layout, layout.first_group);
  int64_t end = layout_group_start(&layout, layout.end_group);
  layout.tiles = end - first;
  layout.box = (NacreBox){{first * tile}, {nacre_least(end * tile, points) - first * tile}};
  return layout;
}

void layout_gather(const Layout *layout, const double *tiled, double *ordered) {
  int64_t count = layout->box.count[0], rows = layout->rows;
  for (int64_t i = 0; i < count; tiled += rows * LANES)
    for (int lane = 0; lane < LANES; lane++)
      for (int64_t row = 0; row < rows && i < count; row++)
        ordered[i++] = tiled[row * LANES + lane];
}

void layout_scatter(const Layout *layout, const double *ordered, double *tiled) {
  int64_t count = layout->box.count[0], rows = layout->rows;
  for (int64_t i = 0; i < count; tiled += rows * LANES)
    for (int lane = 0; lane < LANES; lane++)
      for (int64_t row = 0; row < rows && i < count; row++)
        tiled[row * LANES + lane] = ordered[i++];
}
