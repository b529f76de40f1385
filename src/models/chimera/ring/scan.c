#include "models/chimera/ring/scan.h"

#include "nacre/team.h"

#include <stdlib.h>

typedef struct {
  Complex rightward, leftward;
} Totals;

struct Scan {
  MPI_Comm comm;
  Layout layout;
  int ranks, *counts, *offsets;
  double cell_decay, closure;
  int64_t *starts; // Each group's first tile, counted from this rank's.
  double *decays;  // Across each group.
  Totals *totals;
};

Scan *scan_create(MPI_Comm comm, const Layout *layout, double spacing) {
  Scan *scan = nacre_alloc(1, sizeof *scan);
  *scan = (Scan){comm, *layout, .cell_decay = exp(-layout->rows * spacing)};
  scan->ranks = nacre_ranks(comm);
  scan->counts = nacre_alloc(scan->ranks, sizeof(int));
  scan->offsets = nacre_alloc(scan->ranks, sizeof(int));
  for (int rank = 0; rank < scan->ranks; rank++) {
    Layout other = layout_make(layout->points, layout->rows, scan->ranks, rank);
    scan->offsets[rank] = 4 * other.first_group;
    scan->counts[rank] = 4 * (other.end_group - other.first_group);
  }
  scan->starts = nacre_alloc(layout->groups + 1, sizeof *scan->starts);
  scan->decays = nacre_alloc(layout->groups, sizeof *scan->decays);
  scan->totals = nacre_alloc(layout->groups, sizeof *scan->totals);
  int64_t tile = layout->rows * LANES, padding = layout->all_tiles * tile - layout->points;
  for (int g = 0; g <= layout->groups; g++)
    scan->starts[g] = layout_group_start(layout, g) - layout->box.start[0] / tile;
  for (int g = 0; g < layout->groups; g++)
    scan->decays[g] = exp((double)((scan->starts[g] - scan->starts[g + 1]) * tile) * spacing);
  // What leaves one end comes in at the other, on every lap, but does not decay over the padding.
  scan->closure = -exp((double)padding * spacing) / expm1(-(double)layout->points * spacing);
  return scan;
}

void scan_destroy(Scan *scan) {
  if (!scan)
    return;
  free(scan->counts);
  free(scan->offsets);
  free(scan->starts);
  free(scan->decays);
  free(scan->totals);
  free(scan);
}

// Carries both flows across a group's cells, and returns what comes out. With `record`, it also
// leaves in each cell what reaches it.
NACRE_INLINE Totals cross(const Scan *scan, int group, Flows *flows, Totals flow, bool record) {
  Flows *first = flows + scan->starts[group], *last = flows + scan->starts[group + 1] - 1;
  const double decay = scan->cell_decay;
  for (int64_t t = 0; t <= last - first; t++) {
    Pair *right = &first[t].rightward, *left = &last[-t].leftward;
    for (int k = 0, back = LANES - 1; k < LANES; k++, back--) {
      Complex sent = {right->re[k], right->im[k]};
      flow.leftward = decay * flow.leftward + (Complex){left->re[back], left->im[back]};
      if (record) {
        right->re[k] = flow.rightward[0];
        right->im[k] = flow.rightward[1];
        left->re[back] = flow.leftward[0];
        left->im[back] = flow.leftward[1];
      }
      flow.rightward = decay * flow.rightward + sent;
    }
  }
  return flow;
}

// The same across all groups.
NACRE_INLINE Totals cross_groups(Scan *scan, Totals flow, bool record) {
  for (int g = 0, back = scan->layout.groups - 1; back >= 0; g++, back--) {
    Totals sent = {scan->totals[g].rightward, scan->totals[back].leftward};
    if (record) {
      scan->totals[g].rightward = flow.rightward;
      scan->totals[back].leftward = flow.leftward;
    }
    flow.rightward = scan->decays[g] * flow.rightward + sent.rightward;
    flow.leftward = scan->decays[back] * flow.leftward + sent.leftward;
  }
  return flow;
}

void scan_apply(Scan *scan, Flows *flows) {
  const Layout *layout = &scan->layout;
  for (int g = layout->first_group; g < layout->end_group; g++)
    scan->totals[g] = cross(scan, g, flows, (Totals){0}, false);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, scan->totals, scan->counts, scan->offsets, MPI_DOUBLE,
                 scan->comm);
  Totals lap = cross_groups(scan, (Totals){0}, false);
  cross_groups(scan, (Totals){scan->closure * lap.rightward, scan->closure * lap.leftward}, true);
  for (int g = layout->first_group; g < layout->end_group; g++)
    cross(scan, g, flows, scan->totals[g], true);
}
