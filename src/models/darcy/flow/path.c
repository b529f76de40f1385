#include "models/darcy/flow/path.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

// All doubles, so that the rank which has moved it can pass it on in a sum.
typedef struct {
  double cell[2], within[2]; // The latter from 0 to 1.
  double time, points, ended, captured;
} Particle;

// The grid cannot tell which of the water in a pump's cell is pumped. If most is, this is too.
static bool is_captured(const Flow *f, int test, int64_t c, double outflow) {
  double pumped = 0;
  for (const Tap *tap = f->pumps.items; tap < f->pumps.items + f->pumps.count; tap++)
    if (tap->cell == c && runs_in(&f->site->pumps[tap->point], test))
      pumped += tap->weight * f->site->pumps[tap->point].rate;
  return pumped > outflow;
}

// To reach the face ahead, at speeds that go linearly from ends[0] to ends[1].
static double time_to_leave(const double ends[2], double within, double speed) {
  double last = ends[speed > 0], change = (last - speed) / speed;
  if (!speed || !(change > -1))
    return INFINITY;
  return ((speed > 0) - within) / speed * (change ? log1p(change) / change : 1);
}

static void cross_cell(const Flow *f, int test, double pore_depth, Particle *p) {
  int64_t i = (int64_t)p->cell[X], j = (int64_t)p->cell[Y];
  double ends[2][2], speeds[2], times[2], outflow = 0;
  for (Side side = 0; side < SIDES; side++) {
    double inflow = darcy_face_inflow(f, test, i, j, side);
    outflow += fmax(-inflow, 0);
    ends[side / 2][side % 2] = (side % 2 ? -inflow : inflow) / (pore_depth * cell_area(f));
  }
  for (int axis = X; axis <= Y; axis++) {
    speeds[axis] = ends[axis][0] * (1 - p->within[axis]) + ends[axis][1] * p->within[axis];
    times[axis] = time_to_leave(ends[axis], p->within[axis], speeds[axis]);
  }
  int leaving = times[Y] < times[X], other = !leaving;
  p->captured = is_captured(f, test, cell_index(&f->network, i, j), outflow);
  p->ended = p->captured || isinf(times[leaving]);
  if (p->ended)
    return;
  double time = times[leaving], growth = (ends[other][1] - ends[other][0]) * time;
  double moved = speeds[other] * time * (growth ? expm1(growth) / growth : 1);
  bool forward = speeds[leaving] > 0;
  p->within[other] = fmin(fmax(p->within[other] + (speeds[other] ? moved : 0), 0), 1);
  p->time += time;
  p->ended = is_beside(&f->network, i, j, 2 * leaving + forward);
  p->cell[leaving] += forward ? 1 : -1;
  p->within[leaving] = !forward;
}

// The head falls from each cell to the next, so a path enters none twice.
Path darcy_path_follow(const Flow *f, const Well *start, double pore_depth) {
  const Site *s = f->site;
  double cells[] = {(double)s->grid.nx, (double)s->grid.ny}, from[] = {start->x, start->y};
  Particle p = {.points = 1};
  for (int axis = X; axis <= Y; axis++) {
    p.cell[axis] = (double)cell_of(s, axis, from[axis]);
    p.within[axis] = fmin(fmax(to_unit(s, axis, from[axis]) * cells[axis] - p.cell[axis], 0), 1);
  }
  NACRE_SCOPED double(*points)[2] = NULL; // Those that other ranks find stay 0 until the end.
  size_t count = 0;
  while (!p.ended) {
    bool holds = has_row(f->network.rows, (int64_t)p.cell[Y]);
    while (!p.ended && has_row(f->network.rows, (int64_t)p.cell[Y])) {
      cross_cell(f, start->test, pore_depth, &p);
      double *point = NACRE_APPEND(points, count);
      for (int axis = X; axis <= Y; axis++)
        point[axis] = from_unit(s, axis, (p.cell[axis] + p.within[axis]) / cells[axis]);
      p.points++;
    }
    p = holds ? p : (Particle){0};
    MPI_Allreduce(MPI_IN_PLACE, &p, sizeof p / sizeof(double), MPI_DOUBLE, MPI_SUM, f->comm);
    while ((double)count + 1 < p.points)
      memset(NACRE_APPEND(points, count), 0, sizeof *points);
  }
  MPI_Allreduce(MPI_IN_PLACE, points, (int)(2 * count), MPI_DOUBLE, MPI_SUM, f->comm);
  Path path = {p.time, p.captured};
  for (size_t k = 0; k < PATH_POINTS; k++)
    for (size_t axis = X, picked = k * count / (PATH_POINTS - 1); axis <= Y; axis++)
      path.points[axis][k] = picked ? points[picked - 1][axis] : from[axis];
  return path;
}
