// Every layout lists its modes by falling degree and then rising order. So the modes that two ranks
// share are in the same order on both, and need no labels.
#include "sphere/redistribute.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

typedef struct {
  const NacreLayout *own, *other;
  int rows;
  int *counts, *starts; // By peer, in modes.
} Side;

// The rank that has a mode, or -1.
static int owner_of(const NacreLayout *layout, int l, int m) {
  if (l > layout->sphere.lmax)
    return -1;
  return nacre_snake_owner(layout->sphere.lmax - l, layout->radial_ranks) * layout->order_ranks +
         nacre_snake_owner(m / layout->sphere.symmetry, layout->order_ranks);
}

// Counts the modes for each peer. Given `packed`, it also copies them there or from there.
static void visit(Side side, int ranks, double *panels, double *packed, bool packing) {
  memset(side.counts, 0, ranks * sizeof *side.counts);
  const NacreLayout *own = side.own;
  for (const NacrePanel *p = own->panels; p < own->panels + own->panel_count; p++)
    for (ptrdiff_t k = 0; k < p->modes; k++) {
      const int peer = owner_of(side.other, p->l, p->m[k]);
      if (peer < 0)
        continue;
      const size_t place = side.starts[peer] + side.counts[peer]++;
      for (ptrdiff_t i = 0; packed && i < side.rows; i++) {
        double *at = panels + p->offset / own->sphere.nr * side.rows + i * p->width + 2 * k;
        double *slot = packed + 2 * (place * side.rows + i);
        memcpy(packing ? slot : at, packing ? at : slot, 2 * sizeof *at);
      }
    }
}

// Returns a buffer for the side's modes.
static double *lay_out(Side side, int ranks) {
  visit(side, ranks, NULL, NULL, false);
  for (int peer = 0; peer < ranks; peer++)
    side.starts[peer + 1] = side.starts[peer] + side.counts[peer];
  return nacre_alloc(side.starts[ranks], 2 * sizeof(double) * side.rows);
}

void nacre_redistribute(MPI_Comm comm, const NacreLayout *from, const double *source,
                        const NacreLayout *to, double *target, int rows) {
  const int ranks = nacre_ranks(comm);
  const ptrdiff_t each = ranks + 1;
  NACRE_SCOPED int *numbers = nacre_alloc(4 * each, sizeof *numbers);
  const Side out = {from, to, rows, numbers, numbers + each};
  const Side in = {to, from, rows, numbers + 2 * each, numbers + 3 * each};
  NACRE_SCOPED double *sent = lay_out(out, ranks), *received = lay_out(in, ranks);
  MPI_Datatype mode;
  MPI_Type_contiguous(2 * rows, MPI_DOUBLE, &mode);
  MPI_Type_commit(&mode);
  visit(out, ranks, (double *)source, sent, true);
  MPI_Alltoallv(sent, out.counts, out.starts, mode, received, in.counts, in.starts, mode, comm);
  visit(in, ranks, target, received, false);
  MPI_Type_free(&mode);
}
