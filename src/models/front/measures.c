#include "models/front/measures.h"

#include "simd/vector.h"

#include <math.h>

// θ = 1 is stable, so dropping what is this near it loses that much mass and does nothing else.
static const double BURNT = 1e-9;
static const double BRUSH_EDGE = 0.01;

// The last three are of the front that runs towards +x.
enum { MASS, BURNING, OWN_MASS, OWN_BURNING, OWN_MIXING, SUMS };
// Each is a maximum, so the first rows are negated.
enum { FIRST, LAST, BRUSH_FIRST, BRUSH_LAST, OVERSHOT, MAXIMA };

typedef struct {
  double mass, burning, mixing, least, most;
} Row;

static Row measure_row(const double *theta, const double *density, int64_t columns) {
  Vector mass = {0}, burning = {0}, mixing = {0}, most = *(const Vector *)theta, lowest = -most;
  int64_t j = 0;
  for (; j + LANES <= columns; j += LANES) {
    Vector value = *(const Vector *)(theta + j), weight = *(const Unaligned *)(density + j);
    mass += weight * value;
    burning += weight * weight * (value * (1 - value));
    mixing += value * (1 - value);
    most = vector_max(most, value);
    lowest = vector_max(lowest, -value);
  }
  Row row = {.least = theta[0], .most = theta[0]};
  for (int k = 0; k < LANES; k++) {
    row.mass += mass[k];
    row.burning += burning[k];
    row.mixing += mixing[k];
    row.most = most[k] > row.most ? most[k] : row.most;
    row.least = -lowest[k] < row.least ? -lowest[k] : row.least;
  }
  for (; j < columns; j++) {
    row.mass += density[j] * theta[j];
    row.burning += density[j] * density[j] * (theta[j] * (1 - theta[j]));
    row.mixing += theta[j] * (1 - theta[j]);
    row.most = theta[j] > row.most ? theta[j] : row.most;
    row.least = theta[j] < row.least ? theta[j] : row.least;
  }
  return row;
}

// Keeps a sum as whole multiples of 2⁻²⁰ and of 2⁻⁵⁰. Those add exactly, and so in any order.
static void accumulate(double sum[2], double term) {
  double coarse = rint(term * 0x1p20);
  sum[0] += coarse;
  sum[1] += rint((term * 0x1p20 - coarse) * 0x1p30);
}

static void raise_to(double *maximum, double value) {
  *maximum = value > *maximum ? value : *maximum;
}

// ∫ρ from x = 0 to where the window's first row begins.
static double mass_behind(const Window *window, const Medium *m) {
  int64_t rest = front_wrap(window->first, m->rows);
  double sum = 0;
  for (int64_t i = 0; i < rest; i++)
    sum += m->row_density[i];
  return (sum - m->row_density[0] / 2 + (double)(window->first - rest) * m->mean_density) * m->dx;
}

Measures front_measure(const Window *window, const Flow *flow, const Medium *m, double depth) {
  const NacreLattice *lattice = window->lattice;
  const double faint = exp(-depth), unit = m->mean_density;
  double sums[SUMS][2] = {{0}}, maxima[MAXIMA] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, 0};
  for (int64_t i = 0; i < lattice->box.count[0]; i++) {
    int64_t number = front_window_row(window, i);
    Row row = measure_row(window->theta + i * lattice->storage.stride,
                          m->density + front_wrap(number, m->rows) * m->columns, m->columns);
    double share = window->behind || number > 0 ? 1 : number ? 0 : 0.5;
    double mass = row.mass * m->dy / unit, burning = row.burning * m->dy / (unit * unit);
    double terms[SUMS] = {mass, burning, share * mass, share * burning, share * row.mixing * m->dy};
    for (int k = 0; k < SUMS; k++)
      accumulate(sums[k], terms[k]);
    bool lit = row.most > faint || row.least < -faint;
    if (window->behind ? row.least < 1 - BURNT || row.most > 1 + BURNT : lit)
      raise_to(&maxima[FIRST], (double)-number);
    if (lit)
      maxima[LAST] = (double)number;
    if (share && row.least < 1 - BRUSH_EDGE)
      raise_to(&maxima[BRUSH_FIRST], (double)-number);
    if (row.most > BRUSH_EDGE)
      maxima[BRUSH_LAST] = (double)number;
    raise_to(&maxima[OVERSHOT], -row.least > row.most - 1 ? -row.least : row.most - 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, sums, 2 * SUMS, MPI_DOUBLE, MPI_SUM, lattice->comm);
  MPI_Allreduce(MPI_IN_PLACE, maxima, MAXIMA, MPI_DOUBLE, MPI_MAX, lattice->comm);
  double total[SUMS];
  for (int k = 0; k < SUMS; k++)
    total[k] = (sums[k][0] + sums[k][1] * 0x1p-30) * 0x1p-20 * m->dx;
  double behind = window->behind * mass_behind(window, m);
  return (Measures){
      .mass = behind + unit * total[MASS],
      .burning_rate = flow->damkohler * unit * unit * total[BURNING],
      .overshoot = maxima[OVERSHOT],
      .position = behind / unit + total[OWN_MASS],
      .velocity = flow->damkohler * unit * total[OWN_BURNING],
      .thickness = 4 * total[OWN_MIXING],
      .extent = fmax(0, maxima[BRUSH_LAST] + maxima[BRUSH_FIRST] + 1) * m->dx,
      .first = isfinite(maxima[FIRST]) ? (int64_t)-maxima[FIRST] : window->first,
      .end = isfinite(maxima[LAST]) ? (int64_t)maxima[LAST] + 1 : window->end,
  };
}
