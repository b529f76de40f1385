#include "models/darcy/flow/probe.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// In cells. Further from a pump, the grid's heads are good to 0.001 of rate / k.
static const double CONE_REACH = 5;
static const double EULER_GAMMA = 0.57721566490153286;

// How much higher the head is (i, j) cells from a unit pump than in its cell, on an endless grid
// with k = 1. It is a sum of waves along y, each of which decays along x.
static double grid_cone(double aspect, double i, double j) {
  enum { WAVES = 200 };
  if (aspect < 1)
    return grid_cone(1 / aspect, j, i);
  double sum = 0;
  for (int k = 0; k < WAVES; k++) {
    double wave = M_PI * (k + 0.5) / WAVES, decay = 2 * asinh(sin(wave / 2) / aspect);
    sum += (1 - cos(j * wave) * exp(-fabs(i) * decay)) / (2 * aspect * sinh(decay));
  }
  return sum / WAVES;
}

// The true head at a well less the grid's, for a unit pump and k = 1. Positions are in cells. Far
// away the grid's cone is ln(r / r0) / 2 pi, with Peaceman's radius r0.
static double cone_error(const Flow *f, const double well[2], const double pump[2], double radius) {
  double aspect = f->network.aspect, width = sqrt(cell_area(f) / aspect);
  double distance = hypot(well[X] - pump[X], (well[Y] - pump[Y]) * aspect);
  if (distance > CONE_REACH * fmax(1, aspect))
    return 0;
  double peaceman = exp(-EULER_GAMMA) / 4 * hypot(1, aspect);
  double error = log(fmax(distance, radius / width) / peaceman) / (2 * M_PI);
  for (int pair = 0; pair < 16; pair++) {
    double weight = 1, apart[2];
    for (int axis = X; axis <= Y; axis++) {
      double one = floor(well[axis]) + (pair >> axis & 1);
      double other = floor(pump[axis]) + (pair >> (axis + 2) & 1);
      weight *= (1 - fabs(one - well[axis])) * (1 - fabs(other - pump[axis]));
      apart[axis] = one - other;
    }
    error -= weight > 0 ? weight * grid_cone(aspect, apart[X], apart[Y]) : 0;
  }
  return error;
}

static void add_term(Probe *p, int point, double x, double y, double weight) {
  const Flow *f = p->flow;
  Grid grid = f->network.grid;
  int64_t i = cell_at(to_unit(f->site, X, x), grid.nx),
          j = cell_at(to_unit(f->site, Y, y), grid.ny);
  if (weight && has_row(f->network.rows, j))
    NACRE_APPEND(p->resistivity.items, p->resistivity.count) =
        (Tap){point, (int)((j - f->held.first) * grid.nx + i), weight};
}

// A side mirrors the pump, and an open one changes its sign.
static void add_cone(Probe *p, int point, const Well *well, const Pump *pump, double sign) {
  const Site *s = p->flow->site;
  double cells[] = {(double)p->flow->network.grid.nx, (double)p->flow->network.grid.ny};
  double at[] = {to_unit(s, X, well->x) * cells[X] - 0.5, to_unit(s, Y, well->y) * cells[Y] - 0.5};
  double from[] = {to_unit(s, X, pump->x) * cells[X] - 0.5,
                   to_unit(s, Y, pump->y) * cells[Y] - 0.5};
  double error = cone_error(p->flow, at, from, pump->radius);
  for (Side side = 0; side < SIDES; side++) {
    double image[] = {from[X], from[Y]};
    image[side / 2] = (side % 2 ? 2 * cells[side / 2] : 0) - 1 - from[side / 2];
    error += (s->open[side] ? -1 : 1) * cone_error(p->flow, at, image, pump->radius);
  }
  add_term(p, point, pump->x, pump->y, sign * pump->rate * error);
}

static void add_slopes(Probe *p, int point, const Well *well) {
  const Site *s = p->flow->site;
  Grid grid = p->flow->network.grid;
  double at[] = {to_unit(s, X, well->x), to_unit(s, Y, well->y)};
  for (Side side = 0; side < SIDES; side++) {
    int axis = (int)side / 2;
    double beyond = cell_centre(0, axis == X ? grid.nx : grid.ny) - fabs(side % 2 - at[axis]);
    if (beyond > 0 && !s->open[side])
      add_term(p, point, well->x, well->y,
               beyond * s->size[axis] * darcy_side_value(s, side, at[!axis]));
  }
}

static void add_head(Probe *p, int point, const Well *well, int test, double sign) {
  size_t first = p->pressure.count;
  darcy_flow_tap(p->flow, well->x, well->y, point, &p->pressure);
  for (size_t k = first; k < p->pressure.count; k++) {
    p->pressure.items[k].cell += (int)(test * p->flow->network.size);
    p->pressure.items[k].weight *= sign;
  }
}

Probe darcy_probe_create(const Flow *f, Wells wells) {
  Probe p = {f, wells.count};
  for (int w = 0; w < (int)wells.count; w++) {
    const Well *well = &wells.items[w];
    double sign = well->kind == DRAWDOWN ? -1 : 1;
    add_head(&p, w, well, well->test, sign);
    if (well->kind == DRAWDOWN)
      add_head(&p, w, well, 0, 1);
    else
      add_slopes(&p, w, well);
    for (int k = 0; k < f->site->pump_count; k++)
      if (feels(well, &f->site->pumps[k]))
        add_cone(&p, w, well, &f->site->pumps[k], sign);
  }
  return p;
}

void darcy_probe_clear(Probe *p) {
  free(p->pressure.items);
  free(p->resistivity.items);
}

// A well's taps are together, and are added up in a register.
static void gather(Taps taps, const double *cells, double *readings) {
  for (size_t k = 0; k < taps.count;) {
    int point = taps.items[k].point;
    double sum = 0;
    for (; k < taps.count && taps.items[k].point == point; k++)
      sum += taps.items[k].weight * cells[taps.items[k].cell];
    readings[point] += sum;
  }
}

void darcy_probe_read(const Probe *p, double *readings) {
  const Flow *f = p->flow;
  memset(readings, 0, p->wells * sizeof *readings);
  gather(p->pressure, f->pressure, readings);
  gather(p->resistivity, f->resistivity, readings);
  if (f->comm != MPI_COMM_SELF)
    MPI_Allreduce(MPI_IN_PLACE, readings, (int)p->wells, MPI_DOUBLE, MPI_SUM, f->comm);
}

void darcy_probe_spread(const Probe *p, const double *readings, double *cells) {
  for (size_t k = 0; k < p->pressure.count; k++) {
    Tap tap = p->pressure.items[k];
    cells[tap.cell] += tap.weight * readings[tap.point];
  }
}
