#include "models/darcy/flow/probe.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

// The two cells around a position, and their weights.
typedef struct {
  int64_t first;
  double weights[2];
} Bracket;

// Beside an open side, the ghost stands on the side itself. Beside a closed one, the pressure has
// no slope, and so is that of the last cell to second order.
static Bracket bracket(double position, int64_t cells, bool open) {
  double at = position * (double)cells - 0.5, last = (double)cells - 1;
  double beyond = at - fmin(fmax(at, 0), last);
  at += open ? beyond : -beyond;
  at = fabs(at - round(at)) < 1e-9 ? round(at) : at;
  return (Bracket){(int64_t)floor(at), {1 - (at - floor(at)), at - floor(at)}};
}

Probe darcy_probe_create(const Network *n, Wells wells) {
  Probe p = {wells.count};
  for (size_t w = 0; w < wells.count; w++) {
    Bracket x = bracket(wells.items[w].x, n->grid.nx, true);
    Bracket y = bracket(wells.items[w].y, n->grid.ny, false);
    for (int up = 0; up < 2; up++)
      for (int right = 0; right < 2; right++) {
        double weight = x.weights[right] * y.weights[up];
        if (weight > 0 && has_row(n->rows, y.first + up))
          NACRE_APPEND(p.taps, p.count) =
              (Tap){(int64_t)w, cell_index(n, x.first + right, y.first + up), weight};
      }
  }
  return p;
}

void darcy_probe_read(const Probe *p, MPI_Comm comm, const double *pressure, double *readings) {
  memset(readings, 0, p->wells * sizeof *readings);
  for (const Tap *tap = p->taps; tap < p->taps + p->count; tap++)
    readings[tap->well] += tap->weight * pressure[tap->cell];
  if (comm != MPI_COMM_SELF)
    MPI_Allreduce(MPI_IN_PLACE, readings, nacre_int((int64_t)p->wells), MPI_DOUBLE, MPI_SUM, comm);
}

void darcy_probe_spread(const Probe *p, const double *readings, double *cells) {
  for (const Tap *tap = p->taps; tap < p->taps + p->count; tap++)
    cells[tap->cell] += tap->weight * readings[tap->well];
}
