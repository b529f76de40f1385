// Averaging is linear, so it is done once, to the modes. Conditioning then sees the final field.
#include "models/darcy/prior/multiscale.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The cells of this rank that one subdomain's modes reach, and their values there.
typedef struct {
  Rows columns, rows;
  double *values; // [row][mode][column]
} Support;

struct Multiscale {
  const Prior *prior;
  int count;
  double radius_x, radius_y; // In cells.
  double *running;           // Running sums of each function of x, starting with 0.
  Support *supports;
};

// Lets a cell count as inside the ellipse when it lies on it.
static const double GENEROUS = 1 + 1e-9;

static bool near_edge(int64_t cell, int64_t width, int64_t cells, double radius) {
  int64_t start = cell / width * width, end = start + width;
  return (start > 0 && (double)(cell - start) + 0.5 <= radius) ||
         (end < cells && (double)(end - cell) - 0.5 <= radius);
}

// Adds every mode's sum over some columns of row j.
static void add_row(const Multiscale *m, Rows columns, int64_t j, double *modes) {
  const Basis *b = &m->prior->basis;
  int64_t width = b->x.cells, height = b->y.cells;
  for (int64_t part = columns.first / width; part * width < columns.end; part++) {
    int64_t from = nacre_most(columns.first - part * width, 0);
    int64_t to = nacre_least(columns.end - part * width, width);
    double *own = modes + (j / height * m->prior->settings.subdomains + part) * b->count;
    for (int k = 0; k < b->count; k++) {
      Mode mode = b->modes[k];
      const double *running = m->running + mode.x * (width + 1);
      own[k] += mode.amplitude * (running[to] - running[from]) *
                b->y.shapes[mode.y * height + j % height];
    }
  }
}

static Rows widen(Rows cells, double radius, Rows within) {
  return (Rows){nacre_most(cells.first - (int64_t)radius, within.first),
                nacre_least(cells.end + (int64_t)radius, within.end)};
}

void darcy_multiscale_at(const Multiscale *m, int64_t i, int64_t j, double *modes) {
  const Basis *b = &m->prior->basis;
  Grid grid = m->prior->settings.grid;
  int count = m->prior->settings.modes;
  memset(modes, 0, count * sizeof *modes);
  add_row(m, (Rows){i, i + 1}, j, modes);
  if (!near_edge(i, b->x.cells, grid.nx, m->radius_x) &&
      !near_edge(j, b->y.cells, grid.ny, m->radius_y))
    return;

  double variance = dot(count, modes, modes);
  memset(modes, 0, count * sizeof *modes);
  Rows rows = widen((Rows){j, j + 1}, m->radius_y, (Rows){0, grid.ny});
  for (int64_t row = rows.first; row < rows.end; row++) {
    double height = row == j ? 0 : (double)(row - j) / m->radius_y;
    double half_width = m->radius_x * sqrt(1 - height * height);
    add_row(m, widen((Rows){i, i + 1}, half_width, (Rows){0, grid.nx}), row, modes);
  }
  // The cells summed are correlated, so neither n nor its root is the divisor that keeps the
  // variance. The sum's true variance is.
  double summed = dot(count, modes, modes), scale = summed > 0 ? sqrt(variance / summed) : 0;
  for (int k = 0; k < count; k++)
    modes[k] *= scale;
}

static double *values_of(const Multiscale *m, const Support *s, int64_t j, int mode) {
  return s->values + ((j - s->rows.first) * m->prior->basis.count + mode) * row_count(s->columns);
}

static void tabulate(Multiscale *m) {
  const Prior *p = m->prior;
  NACRE_SCOPED double *modes = nacre_alloc(p->settings.modes, sizeof *modes);
  for (int64_t j = p->rows.first; j < p->rows.end; j++)
    for (int64_t i = 0; i < p->settings.grid.nx; i++) {
      darcy_multiscale_at(m, i, j, modes);
      for (int part = 0; part < m->count; part++) {
        const Support *s = &m->supports[part];
        for (int k = 0; has_row(s->rows, j) && has_row(s->columns, i) && k < p->basis.count; k++)
          values_of(m, s, j, k)[i - s->columns.first] = modes[part * p->basis.count + k];
      }
    }
}

Multiscale *darcy_multiscale_create(const Prior *p) {
  PriorSettings settings = p->settings;
  int64_t width = p->basis.x.cells, height = p->basis.y.cells, side = settings.subdomains;
  Multiscale *m = nacre_alloc(1, sizeof *m);
  *m = (Multiscale){p,
                    (int)(side * side),
                    GENEROUS * settings.averaging_x * (double)settings.grid.nx,
                    GENEROUS * settings.averaging_y * (double)settings.grid.ny,
                    nacre_alloc(p->basis.x.count * (width + 1), sizeof(double)),
                    nacre_alloc(side * side, sizeof(Support))};
  for (int k = 0; k < p->basis.x.count; k++)
    for (int64_t i = 0, at = k * (width + 1); i < width; i++)
      m->running[at + i + 1] = m->running[at + i] + p->basis.x.shapes[k * width + i];
  for (int part = 0; part < m->count; part++) {
    Support *s = &m->supports[part];
    int64_t i = part % side * width, j = part / side * height;
    s->columns = widen((Rows){i, i + width}, m->radius_x, (Rows){0, settings.grid.nx});
    s->rows = widen((Rows){j, j + height}, m->radius_y, p->rows);
    s->values = nacre_alloc(
        nacre_most(row_count(s->rows), 0) * row_count(s->columns) * p->basis.count, sizeof(double));
  }
  tabulate(m);
  return m;
}

void darcy_multiscale_destroy(Multiscale *m) {
  if (!m)
    return;
  for (int part = 0; part < m->count; part++)
    free(m->supports[part].values);
  free(m->supports);
  free(m->running);
  free(m);
}

double darcy_multiscale_bytes(PriorSettings s, int64_t rows) {
  double share_x = fmin(1, 1.0 / s.subdomains + 2 * s.averaging_x);
  double share_y = fmin(1, 1.0 / s.subdomains + 2 * s.averaging_y);
  return 8 * (double)s.modes * share_x * share_y * (double)(s.grid.nx * rows);
}

void darcy_multiscale_field(const Multiscale *m, const double *coefficients, double *field) {
  const Prior *p = m->prior;
  int64_t nx = p->settings.grid.nx;
  memset(field, 0, row_count(p->rows) * nx * sizeof *field);
  for (const Support *s = m->supports; s < m->supports + m->count; s++) {
    for (int k = 0; k < p->basis.count; k++)
      for (int64_t j = s->rows.first; j < s->rows.end; j++)
        add_scaled(row_count(s->columns), coefficients[k], values_of(m, s, j, k),
                   field + (j - p->rows.first) * nx + s->columns.first);
    coefficients += p->basis.count;
  }
}

void darcy_multiscale_project(const Multiscale *m, const double *field, double *coefficients) {
  const Prior *p = m->prior;
  int64_t nx = p->settings.grid.nx;
  memset(coefficients, 0, p->settings.modes * sizeof *coefficients);
  for (const Support *s = m->supports; s < m->supports + m->count; s++) {
    for (int64_t j = s->rows.first; j < s->rows.end; j++)
      for (int k = 0; k < p->basis.count; k++)
        coefficients[k] += dot(row_count(s->columns), values_of(m, s, j, k),
                               field + (j - p->rows.first) * nx + s->columns.first);
    coefficients += p->basis.count;
  }
}
