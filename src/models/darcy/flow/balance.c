#include "models/darcy/flow/balance.h"

#include "nacre/text.h"

#include <math.h>

void darcy_side_inflows(const Flow *f, int test, double inflows[SIDES]) {
  const Network *n = &f->network;
  for (Side side = 0; side < SIDES; side++) {
    Edge edge = darcy_edge(n, side);
    inflows[side] = 0;
    for (int64_t c = edge.first; c < edge.end; c += edge.step) {
      inflows[side] +=
          darcy_face_inflow(f, test, c % n->stride - 1, c / n->stride - 1 + n->rows.first, side);
      // A pump within half a cell of an open side draws a share straight from it.
      for (const Tap *tap = f->pumps.items; tap < f->pumps.items + f->pumps.count; tap++)
        if (tap->cell == c + step_to(n, side) && runs_in(&f->site->pumps[tap->point], test))
          inflows[side] += tap->weight * f->site->pumps[tap->point].rate;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, inflows, SIDES, MPI_DOUBLE, MPI_SUM, f->comm);
}

static double resistivity_at(const Flow *f, int64_t i, int64_t j) {
  return f->masked_resistivity[(j - f->held.first) * f->network.grid.nx + i];
}

// At the lower left corner of cell (i, j). Weighting by k makes it exact between layers.
static double corner_head(const Flow *f, int test, int64_t i, int64_t j) {
  const Network *n = &f->network;
  double u = (double)i / (double)n->grid.nx, v = (double)j / (double)n->grid.ny;
  for (Side side = 0; side < SIDES; side++)
    if (n->open[side] && (side <= RIGHT ? u : v) == side % 2)
      return darcy_side_value(f->site, side, side <= RIGHT ? v : u) + f->shifts.heads[side];
  double sum = 0, weight = 0;
  for (int64_t row = nacre_most(j - 1, 0); row <= nacre_least(j, n->grid.ny - 1); row++)
    for (int64_t column = nacre_most(i - 1, 0); column <= nacre_least(i, n->grid.nx - 1);
         column++) {
      double k = 1 / resistivity_at(f, column, row);
      sum += k * pressure_of(f, test)[cell_index(n, column, row)];
      weight += k;
    }
  return sum / weight;
}

// There the true flow has no bound, and readings have a correction of their own.
static bool is_near_pump(const Flow *f, int test, int64_t i, int64_t j) {
  const Site *s = f->site;
  for (const Pump *pump = s->pumps; pump < s->pumps + s->pump_count; pump++)
    if (runs_in(pump, test) &&
        fabs(to_unit(s, X, pump->x) * (double)s->grid.nx - (double)i - 0.5) < 2 &&
        fabs(to_unit(s, Y, pump->y) * (double)s->grid.ny - (double)j - 0.5) < 2)
      return true;
  return false;
}

// By the trapezoidal rule, which can only raise the upper bound.
static void add_cell(const Flow *f, int test, int64_t i, int64_t j, const double *below,
                     const double *above, Energy *sums) {
  double rises[2][2] = {{below[1] - below[0], above[1] - above[0]},
                        {above[0] - below[0], above[1] - below[1]}};
  for (Side side = 0; side < SIDES; side++) {
    double k =
        (side <= RIGHT ? f->network.aspect : 1 / f->network.aspect) / resistivity_at(f, i, j);
    double fall = darcy_face_inflow(f, test, i, j, side) / (side % 2 ? -k : k);
    const double *rise = rises[side / 2];
    sums->dissipation += k * fall * fall / 2;
    sums->gap += k * (pow(rise[0] + fall, 2) + pow(rise[1] + fall, 2)) / 4;
  }
}

Energy darcy_energy(const Flow *f) {
  const Network *n = &f->network;
  int64_t corners = n->grid.nx + 1;
  NACRE_SCOPED double *heads = nacre_alloc(2 * corners, sizeof *heads);
  Energy sums = {0};
  const Site *s = f->site;
  if (!s->has_sources && s->lowest_head == s->highest_head)
    return sums; // Still water has only round-off.
  for (int test = 0; test < f->tests; test++)
    for (int64_t j = n->rows.first; j <= n->rows.end; j++) {
      double *above = heads + j % 2 * corners, *below = heads + (j + 1) % 2 * corners;
      for (int64_t i = 0; i < corners; i++)
        above[i] = corner_head(f, test, i, j);
      for (int64_t i = 0; i < n->grid.nx && j > n->rows.first; i++)
        if (is_active(f->site, i, j - 1) && !is_near_pump(f, test, i, j - 1))
          add_cell(f, test, i, j - 1, below + i, above + i, &sums);
    }
  MPI_Allreduce(MPI_IN_PLACE, &sums, 2, MPI_DOUBLE, MPI_SUM, f->comm);
  return sums;
}
