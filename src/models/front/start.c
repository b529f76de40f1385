#include "models/front/start.h"

#include <math.h>
#include <stdlib.h>

enum { NODES = 2 * REACH };

Start front_start(const NacreCase *c) {
  return (Start){nacre_case_real(c, "initial.width"), nacre_case_number_or(c, "initial.length", 0)};
}

double front_start_reach(Start start, double depth) {
  return (start.length + start.width * depth) / 2;
}

// A step, `s` cells ahead of it, weighed with the kernel of cubic interpolation.
static double sharpened_step(double s) {
  double near = fabs(s), far = fmax(0, 2 - near);
  double tail = near < 1 ? 0.5 - near * (1 - near * (0.25 + near * (1.0 / 3 - near / 8)))
                         : far * far * (far * far - 2) / 24;
  return s < 0 ? 1 - tail : tail;
}

// Falls from 1 to 0 about x = 0, and keeps its digits far ahead.
static double edge(double x, double width, double dx, bool sharpened) {
  if (width >= dx / 2)
    return 1 / (1 + exp(2 * x / width));
  double sharp = sharpened ? sharpened_step(x / dx) : fmin(1, fmax(0, 0.5 - x / dx));
  if (width == 0)
    return sharp;
  double left = log1p(exp(-fabs(2 * x - dx) / width)),
         right = log1p(exp(-fabs(2 * x + dx) / width));
  return sharp + width / (2 * dx) * (left - right);
}

void front_start_fill(Start start, bool sharpened, const Medium *medium, Window *window) {
  const NacreLattice *lattice = window->lattice;
  for (int64_t i = 0; i < lattice->box.count[0]; i++) {
    double x = (double)front_window_row(window, i) * medium->dx, half = start.length / 2;
    double theta = half > 0 ? edge(fabs(x) - half, start.width, medium->dx, sharpened) -
                                  edge(fabs(x) + half, start.width, medium->dx, sharpened)
                            : edge(x, start.width, medium->dx, sharpened);
    for (int64_t j = 0; j < medium->columns; j++)
      window->theta[i * lattice->storage.stride + j] = theta;
  }
}

// Lagrange's weights of the NODES points around `at`. They are local, as the faint tail needs.
typedef struct {
  int64_t first;
  double weights[NODES];
} Nodes;

static Nodes nodes_around(double at) {
  Nodes nodes = {(int64_t)floor(at) - REACH + 1};
  for (int k = 0; k < NODES; k++) {
    nodes.weights[k] = 1;
    for (int other = 0; other < NODES; other++)
      if (other != k)
        nodes.weights[k] *= (at - (double)(nodes.first + other)) / (k - other);
  }
  return nodes;
}

void front_start_fill_from(NacreFile *from, const Medium *medium, Window *window) {
  const NacreLattice *lattice = window->lattice;
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0}, rows = lattice->box.count[0];
  nacre_file_shape(from, "theta", shape);
  double ratio = medium->dx / nacre_file_number(from, "dx");
  int64_t first = (int64_t)nacre_file_number(from, "first_row"), columns = shape[1];
  int64_t low = nodes_around((double)front_window_row(window, 0) * ratio).first - first;
  int64_t high = nodes_around((double)front_window_row(window, rows) * ratio).first + NODES - first;
  low = low < 0 ? 0 : low;
  high = high > shape[0] ? shape[0] : high;
  NacreBox box = {{low}, {high > low ? high - low : 0, columns}};
  NacreArray array = {"theta", .dimensions = 2, .box_count = high > low, &box};
  double *stored = nacre_alloc(box.count[0] * columns, sizeof *stored);
  double *line = nacre_alloc(columns, sizeof *line);
  Nodes *across = nacre_alloc(medium->columns, sizeof *across);
  for (int64_t j = 0; j < medium->columns; j++)
    across[j] = nodes_around((double)(j * columns) / (double)medium->columns);
  nacre_file_read(from, &array, stored);
  for (int64_t i = 0; i < rows; i++) {
    Nodes along = nodes_around((double)front_window_row(window, i) * ratio);
    for (int64_t j = 0; j < columns; j++) {
      line[j] = 0;
      for (int64_t k = 0, row = along.first - first; k < NODES; k++, row++)
        line[j] += along.weights[k] * (row < 0           ? window->behind
                                       : row >= shape[0] ? 0
                                                         : stored[(row - low) * columns + j]);
    }
    for (int64_t j = 0; j < medium->columns; j++)
      for (int k = 0; k < NODES; k++)
        window->theta[i * lattice->storage.stride + j] +=
            across[j].weights[k] * line[front_wrap(across[j].first + k, columns)];
  }
  free(stored);
  free(line);
  free(across);
}
