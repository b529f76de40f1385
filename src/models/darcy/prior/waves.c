// Evenly spaced wave numbers would repeat the field with a period that has to exceed the domain by
// several correlation lengths. Only the long waves need that, so the spacing widens with the wave
// number, and the waves number little more than the cells. They lie on a grid of wave numbers along
// x and y, so a field takes two matrix products.
#include "models/darcy/prior/waves.h"

#include "models/darcy/dense.h"
#include "models/darcy/free_all.h"
#include "nacre/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The period at wave number k is MARGIN × the domain + PADDING × reach / sqrt(1 + (k l / BEND)²).
static const double MARGIN = 1.05, PADDING = 7, BEND = 2.5;
// The deviations of an unknown length that the spacing allows for, and the cut-off.
static const double LONGEST = 2, SHORTEST = 1.5;

// The positive wave numbers along an axis, and the stretch of the spectrum that each stands for.
typedef struct {
  int count;
  double *numbers, *widths;
  double *shapes; // Each one's cosine and then its sine, on the cells.
} Nodes;

typedef struct {
  int x, y, sign;    // Its nodes, and the sign of its wave number along y.
  double squares[2]; // Of wave number × length, along the covariance's two axes.
} Wave;

struct Waves {
  const PriorSettings *settings;
  Rows rows;
  Nodes nodes[2];
  int count;
  Wave *waves;
  double energy, stretch[2];
  double *amplitudes;
  double *spectrum, *profiles;
};

static Nodes place_nodes(const PriorSettings *s, int axis) {
  const Covariance *c = &s->covariance;
  double along = axis == X ? cos(c->angle) : sin(c->angle), across = sqrt(1 - along * along);
  double longer = exp(LONGEST * s->length_spread);
  double padding = PADDING * longer * hypot(c->length_x * along, c->length_y * across);
  double bend = BEND / longer * hypot(along / c->length_x, across / c->length_y);
  double period = MARGIN * s->size[axis];
  double highest = M_PI * (double)(axis == X ? s->grid.nx : s->grid.ny) / s->size[axis];
  Nodes n = {0};
  for (double k = 0;; n.count++) {
    double local = 0, miss = 1;
    while (fabs(miss) > 1e-9) { // Newton's method, on the phase by which neighbours differ.
      local = period + padding / hypot(1, k / bend);
      miss = period * k + padding * bend * asinh(k / bend) - 2 * M_PI * (n.count + 0.5);
      k -= miss / local;
    }
    if (k > highest)
      return n;
    n.numbers = nacre_grow(n.numbers, n.count, sizeof(double));
    n.widths = nacre_grow(n.widths, n.count, sizeof(double));
    n.numbers[n.count] = k;
    n.widths[n.count] = 2 * M_PI / local;
  }
}

static double reach_of(const Wave *wave) {
  return wave->squares[X] + wave->squares[Y];
}

static int by_reach(const void *left, const void *right) {
  const Wave *a = left, *b = right;
  if (reach_of(a) != reach_of(b))
    return reach_of(a) < reach_of(b) ? -1 : 1;
  return a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->sign - b->sign;
}

// Lists the waves with (k l)² up to `limit`.
static void list_waves(Waves *w, double limit) {
  const Covariance *c = &w->settings->covariance;
  const Nodes *nx = &w->nodes[X], *ny = &w->nodes[Y];
  double cosine = cos(c->angle), sine = sin(c->angle);
  double last_x = sqrt(limit) * hypot(cosine / c->length_x, sine / c->length_y);
  double last_y = sqrt(limit) * hypot(sine / c->length_x, cosine / c->length_y);
  free(w->waves);
  w->waves = NULL;
  w->count = 0;
  for (int x = 0; x < nx->count && nx->numbers[x] <= last_x; x++)
    for (int y = 0; y < ny->count && ny->numbers[y] <= last_y; y++)
      for (int sign = -1; sign <= 1; sign += 2) {
        double kx = nx->numbers[x], ky = sign * ny->numbers[y];
        Wave wave = {x,
                     y,
                     sign,
                     {pow((kx * cosine + ky * sine) * c->length_x, 2),
                      pow((ky * cosine - kx * sine) * c->length_y, 2)}};
        if (reach_of(&wave) <= limit)
          NACRE_APPEND(w->waves, w->count) = wave;
      }
}

// The spectrum beyond (k l)² = q holds (1 + q / 2 nu)^-nu of the variance.
static void choose_waves(Waves *w, double energy) {
  const PriorSettings *s = w->settings;
  double nu = s->covariance.smoothness, tail = -log(1 - energy);
  double limit =
      2 * (isinf(nu) ? tail : nu * expm1(tail / nu)) * exp(2 * SHORTEST * s->length_spread);
  int64_t wanted = nacre_least(s->modes ? s->modes / 2 : MOST_MODES / 2,
                               2 * (int64_t)w->nodes[X].count * w->nodes[Y].count);
  for (double tried = 1; w->count < wanted; tried *= 2) {
    bool last = !s->modes && tried >= limit;
    list_waves(w, last ? limit : tried);
    if (last && w->count)
      break;
    limit *= last ? 2 : 1;
  }
  if (w->waves)
    qsort(w->waves, w->count, sizeof(Wave), by_reach);
  w->count = (int)nacre_least(w->count, wanted);
  w->nodes[X].count = w->nodes[Y].count = 1;
  for (const Wave *wave = w->waves; wave < w->waves + w->count; wave++) {
    w->nodes[X].count = (int)nacre_most(w->nodes[X].count, wave->x + 1);
    w->nodes[Y].count = (int)nacre_most(w->nodes[Y].count, wave->y + 1);
  }
}

// From the middle of the domain.
static double offset(const Waves *w, int axis, int64_t cell) {
  Grid grid = w->settings->grid;
  return (cell_centre(cell, axis == X ? grid.nx : grid.ny) - 0.5) * w->settings->size[axis];
}

static void tabulate(Waves *w, int axis, Rows cells) {
  Nodes *n = &w->nodes[axis];
  double *next = n->shapes = nacre_alloc(2 * row_count(cells) * n->count, sizeof(double));
  for (int k = 0; k < 2 * n->count; k++)
    for (int64_t cell = cells.first; cell < cells.end; cell++)
      *next++ = (k % 2 ? sin : cos)(n->numbers[k / 2] * offset(w, axis, cell));
}

// For (k l)² = reach, relative to its peak.
static double spectrum_at(double reach, double nu) {
  double base = 1 + reach / (2 * nu);
  return isinf(nu)   ? exp(-reach / 2)
         : nu == 0.5 ? 1 / (base * sqrt(base)) // Several times as fast as pow.
                     : pow(base, -nu - 1);
}

static void set_amplitudes(Waves *w) {
  const Covariance *c = &w->settings->covariance;
  double nu = c->smoothness, x = exp(2 * w->stretch[X]), y = exp(2 * w->stretch[Y]);
  double scale = c->variance * c->length_x * c->length_y * sqrt(x * y) / M_PI;
  for (int k = 0; k < w->count; k++) {
    Wave wave = w->waves[k];
    double density = spectrum_at(x * wave.squares[X] + y * wave.squares[Y], nu);
    w->amplitudes[k] =
        sqrt(scale * w->nodes[X].widths[wave.x] * w->nodes[Y].widths[wave.y] * density);
  }
}

Waves *darcy_waves_create(const PriorSettings *s, Rows rows, double energy) {
  Waves *w = nacre_alloc(1, sizeof *w);
  *w = (Waves){s, rows, {place_nodes(s, X), place_nodes(s, Y)}};
  choose_waves(w, energy);
  w->amplitudes = nacre_alloc(w->count, sizeof(double));
  set_amplitudes(w);
  w->energy = dot(w->count, w->amplitudes, w->amplitudes) / s->covariance.variance;
  if (!row_count(rows))
    return w;
  tabulate(w, X, (Rows){0, s->grid.nx});
  tabulate(w, Y, rows);
  w->spectrum = nacre_alloc(4 * (size_t)w->nodes[X].count * w->nodes[Y].count, sizeof(double));
  w->profiles = nacre_alloc(2 * s->grid.nx * w->nodes[Y].count, sizeof(double));
  return w;
}

void darcy_waves_destroy(Waves *w) {
  if (!w)
    return;
  for (const Nodes *n = w->nodes; n <= w->nodes + Y; n++) {
    free(n->numbers);
    free(n->widths);
    free(n->shapes);
  }
  FREE_ALL(w->waves, w->amplitudes, w->spectrum, w->profiles, w);
}

int darcy_waves_modes(const Waves *w) {
  return 2 * w->count;
}

double darcy_waves_bytes(const Waves *w, int64_t rows) {
  double x = 2 * w->nodes[X].count, y = 2 * w->nodes[Y].count, nx = (double)w->settings->grid.nx;
  return sizeof(double) * (x * y + (x + y) * nx + y * (double)rows) + 3.0 * sizeof(Wave) * w->count;
}

double darcy_waves_energy(const Waves *w) {
  return w->energy;
}

void darcy_waves_stretch(Waves *w, const double stretch[2]) {
  if (stretch[X] == w->stretch[X] && stretch[Y] == w->stretch[Y])
    return;
  memcpy(w->stretch, stretch, sizeof w->stretch);
  set_amplitudes(w);
}

double darcy_waves_gain(const Waves *w, int mode, const double factors[2]) {
  const Wave *wave = &w->waves[mode / 2];
  double nu = w->settings->covariance.smoothness;
  double reach = pow(factors[X], 2) * wave->squares[X] + pow(factors[Y], 2) * wave->squares[Y];
  return sqrt(factors[X] * factors[Y] * (DBL_MIN + spectrum_at(reach, nu)) /
              (DBL_MIN + spectrum_at(reach_of(wave), nu)));
}

void darcy_waves_at(const Waves *w, int64_t i, int64_t j, double *modes) {
  for (int64_t k = 0; k < w->count; k++) {
    Wave wave = w->waves[k];
    double phase = w->nodes[X].numbers[wave.x] * offset(w, X, i) +
                   wave.sign * w->nodes[Y].numbers[wave.y] * offset(w, Y, j);
    modes[2 * k] = w->amplitudes[k] * cos(phase);
    modes[2 * k + 1] = w->amplitudes[k] * sin(phase);
  }
}

static Matrix shapes_of(const Waves *w, int axis) {
  return matrix_of(2 * (int64_t)w->nodes[axis].count,
                   axis == X ? w->settings->grid.nx : row_count(w->rows), w->nodes[axis].shapes);
}

// cos(a + b) = cos a cos b - sin a sin b, and sin(a + b) = sin a cos b + cos a sin b.
void darcy_waves_field(Waves *w, const double *coefficients, double *field) {
  Matrix x = shapes_of(w, X), y = shapes_of(w, Y);
  memset(w->spectrum, 0, x.rows * y.rows * sizeof(double));
  for (int64_t k = 0; k < w->count; k++) {
    Wave wave = w->waves[k];
    double *cos_y = w->spectrum + 2 * (wave.y * x.rows + wave.x), *sin_y = cos_y + x.rows;
    double even = w->amplitudes[k] * coefficients[2 * k];
    double odd = w->amplitudes[k] * coefficients[2 * k + 1];
    cos_y[0] += even;
    cos_y[1] += odd;
    sin_y[0] += wave.sign * odd;
    sin_y[1] -= wave.sign * even;
  }
  darcy_multiply(1, matrix_of(y.rows, x.rows, w->spectrum), x, 0, w->profiles);
  darcy_multiply(1, transpose(y), matrix_of(y.rows, x.columns, w->profiles), 0, field);
}

void darcy_waves_project(Waves *w, const double *field, double *coefficients) {
  Matrix x = shapes_of(w, X), y = shapes_of(w, Y);
  darcy_multiply(1, y, matrix_of(y.columns, x.columns, field), 0, w->profiles);
  darcy_multiply(1, matrix_of(y.rows, x.columns, w->profiles), transpose(x), 0, w->spectrum);
  for (int64_t k = 0; k < w->count; k++) {
    Wave wave = w->waves[k];
    const double *cos_y = w->spectrum + 2 * (wave.y * x.rows + wave.x), *sin_y = cos_y + x.rows;
    coefficients[2 * k] = w->amplitudes[k] * (cos_y[0] - wave.sign * sin_y[1]);
    coefficients[2 * k + 1] = w->amplitudes[k] * (cos_y[1] + wave.sign * sin_y[0]);
  }
}
