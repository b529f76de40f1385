// The ring is folded into a matrix, so that FFTW's transforms fit in the cache and can be shared
// among any ranks. Each column is transformed and multiplied by its twiddle factors; then each row
// is transformed, weighted and taken back; then the columns are taken back. The modes are never put
// in order.
#include "models/chimera/ring/fourier.h"

#include "models/chimera/product.h"
#include "models/chimera/ring/columns.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Columns move a panel at a time, which uses whole cache lines, fetched some rows ahead. A panel's
// rows are an odd number of lines apart, to spread over the cache's sets.
enum { PANEL = 32, PITCH = 36, AHEAD = 8 };

enum { PAIRS = LANES / 2 }; // Complex numbers in a vector.

struct Fourier {
  int64_t points, height, width;
  Range rows, columns;
  Columns *of_ring, *of_rows; // NULL on one rank, where a range and its matrix are the same.
  double *parts[2];           // This rank's columns of the ring, real and imaginary.
  double complex *by_columns, *by_rows, *gains;
  // A twiddle factor is the product of one for its place in a panel, and one for the panel.
  double complex *twiddles, *panel_twiddles; // [row][place] and [panel][row]
  double complex *panel, *modes;
  fftw_plan column_plans[2], row_plans[2]; // Forward and backward.
};

static bool is_smooth(int64_t size) {
  for (int prime = 2; prime <= 13; prime++)
    while (size % prime == 0)
      size /= prime;
  return size == 1;
}

// Twice the ring leaves room for every distance.
int64_t fourier_size(int64_t points) {
  if (is_smooth(points))
    return points;
  int64_t unit = 1;
  while (32 * unit < points)
    unit *= 2;
  int64_t units = (2 * points + unit - 1) / unit;
  while (!is_smooth(units))
    units++;
  return units * unit;
}

// Rows are cheaper than columns for as long as they fit the nearest cache.
static int64_t height_of(int64_t size) {
  int64_t height = (int64_t)fmin(sqrt((double)size), fmax(32, (double)size / 2048));
  while (size % height)
    height--;
  return height;
}

double fourier_bytes(int64_t points, int ranks) {
  double size = (double)fourier_size(points), height = (double)height_of(fourier_size(points));
  double width = size / height, rows = ceil(height / ranks);
  double columns = PANEL * ceil(ceil(width / PANEL) / ranks);
  double twiddles = PANEL + columns / PANEL;
  return 16 * (rows * 2 * width + (ranks > 1) * 2 * height * columns + (PITCH + twiddles) * height +
               width);
}

static Range share_of(MPI_Comm comm, int64_t total, int64_t unit) {
  int rank = nacre_rank(comm), ranks = nacre_ranks(comm);
  int64_t units = (total + unit - 1) / unit, start = unit * nacre_split(units, ranks, rank);
  int64_t end = unit * nacre_split(units, ranks, rank + 1);
  return (Range){start, start < end ? nacre_least(end, total) - start : 0};
}

// Asks for the part of a panel that is some rows after `start`.
NACRE_INLINE void fetch_ahead(const void *start, int64_t stride, int64_t size) {
  for (int64_t at = 0; at < PANEL * size; at += 64)
    __builtin_prefetch((const char *)start + AHEAD * stride * size + at);
}

// The real (0) or imaginary (1) part of each complex number, in both of its lanes.
NACRE_INLINE Vector duplicate(Vector v, int part) {
#ifdef __clang__
  Vector both = v;
  for (int k = 0; k < LANES; k++)
    both[k] = v[k / 2 * 2 + part];
  return both;
#else
  Mask from = {0};
#pragma GCC unroll 8
  for (int k = 0; k < LANES; k++)
    from[k] = k / 2 * 2 + part;
  return __builtin_shuffle(v, from);
#endif
}

// The products of the complex numbers in two vectors. A `sign` of -1 conjugates the second.
NACRE_INLINE Vector multiply(Vector a, Vector b, double sign) {
  return a * duplicate(b, 0) + vector_times_i(sign, a) * duplicate(b, 1);
}

// The copies below are for `count` points. With PANEL written out they become whole vectors.
NACRE_INLINE void join_parts(const double *re, const double *im, int64_t count,
                             double *restrict pairs) {
  for (int64_t k = 0; k < count; k++) {
    pairs[2 * k] = re[k];
    pairs[2 * k + 1] = im[k];
  }
}

NACRE_INLINE void split_parts(const double *pairs, int64_t count, double *restrict re,
                              double *restrict im) {
  for (int64_t k = 0; k < count; k++) {
    re[k] = pairs[2 * k];
    im[k] = pairs[2 * k + 1];
  }
}

// Copies a row of the panel that starts at this rank's column `first`, times its twiddle factors.
NACRE_INLINE void twiddle(const Fourier *f, int64_t first, int64_t row, double sign,
                          const double complex *from, double complex *to) {
  const Vector *factors = (const Vector *)(f->twiddles + row * PANEL);
  double complex of_panel = f->panel_twiddles[first / PANEL * f->height + row];
  Vector common = vector_pairs(creal(of_panel), cimag(of_panel));
#pragma GCC unroll 16
  for (int k = 0; k < PANEL / PAIRS; k++)
    ((Unaligned *)to)[k] =
        multiply(multiply(((const Unaligned *)from)[k], common, sign), factors[k], sign);
}

// How many points of a row, from this rank's column `first` on, are the ring's and not padding.
static int64_t on_ring(const Fourier *f, int64_t row, int64_t first) {
  int64_t left = f->points - (row * f->width + f->columns.start);
  return (left < f->columns.count ? left : f->columns.count) - first;
}

static void panel_forward(const Fourier *f, double *const z[2], int64_t first) {
  const int64_t stride = f->columns.count;
  for (int64_t row = 0; row < f->height; row++) {
    double *to = (double *)(f->panel + row * PITCH);
    int64_t at = row * stride + first, count = on_ring(f, row, first);
    if (count >= PANEL) {
      fetch_ahead(z[0] + at, stride, sizeof(double));
      fetch_ahead(z[1] + at, stride, sizeof(double));
      join_parts(z[0] + at, z[1] + at, PANEL, to);
    } else {
      memset(to, 0, PANEL * sizeof *f->panel);
      if (count > 0)
        join_parts(z[0] + at, z[1] + at, count, to);
    }
  }
  fftw_execute(f->column_plans[0]);
  for (int64_t row = 0; row < f->height; row++) {
    double complex *to = f->by_columns + row * stride + first;
    fetch_ahead(to, stride, sizeof *to);
    double complex *line = f->panel + row * PITCH;
    bool whole = stride - first >= PANEL;
    twiddle(f, first, row, 1, line, whole ? to : line);
    if (!whole)
      memcpy(to, line, (stride - first) * sizeof *to);
  }
}

static void panel_backward(const Fourier *f, double *const h[2], int64_t first) {
  const int64_t stride = f->columns.count;
  for (int64_t row = 0; row < f->height; row++) {
    const double complex *from = f->by_columns + row * stride + first;
    fetch_ahead(from, stride, sizeof *from);
    double complex *line = f->panel + row * PITCH;
    if (stride - first < PANEL)
      from = memcpy(line, from, (stride - first) * sizeof *line);
    twiddle(f, first, row, -1, from, line);
  }
  fftw_execute(f->column_plans[1]);
  for (int64_t row = 0; row < f->height; row++) {
    const double *from = (double *)(f->panel + row * PITCH);
    int64_t at = row * stride + first, count = on_ring(f, row, first);
    if (count >= PANEL) {
      fetch_ahead(h[0] + at, stride, sizeof(double));
      fetch_ahead(h[1] + at, stride, sizeof(double));
      split_parts(from, PANEL, h[0] + at, h[1] + at);
    } else if (count > 0) {
      split_parts(from, count, h[0] + at, h[1] + at);
    }
  }
}

// Collective. Takes this rank's columns to its rows.
static void columns_forward(const Fourier *f, double *const z[2]) {
  for (int64_t first = 0; first < f->columns.count; first += PANEL)
    panel_forward(f, z, first);
  if (f->of_rows)
    columns_gather(f->of_rows, f->by_columns, f->by_rows);
}

// Collective. And back.
static void columns_backward(const Fourier *f, double *const h[2]) {
  if (f->of_rows)
    columns_scatter(f->of_rows, f->by_rows, f->by_columns);
  for (int64_t first = 0; first < f->columns.count; first += PANEL)
    panel_backward(f, h, first);
}

static void convolve_row(const Fourier *f, int64_t row) {
  const Unaligned *gains = (const Unaligned *)(f->gains + row * f->width);
  Vector *modes = (Vector *)f->modes;
  fftw_execute_dft(f->row_plans[0], f->by_rows + row * f->width, f->modes);
  for (int64_t k = 0, count = (f->width + PAIRS - 1) / PAIRS; k < count; k++)
    modes[k] = multiply(modes[k], gains[k], 1);
  fftw_execute_dft(f->row_plans[1], f->modes, f->by_rows + row * f->width);
}

void fourier_apply(Fourier *f, double *const z[2], double *const coupling[2]) {
  for (int part = 0; f->of_ring && part < 2; part++)
    columns_scatter(f->of_ring, z[part], f->parts[part]);
  columns_forward(f, f->of_ring ? f->parts : z);
  for (int64_t row = 0; row < f->rows.count; row++)
    convolve_row(f, row);
  columns_backward(f, f->of_ring ? f->parts : coupling);
  for (int part = 0; f->of_ring && part < 2; part++)
    columns_gather(f->of_ring, f->parts[part], coupling[part]);
}

// With room for a last whole vector.
static double complex *alloc_complex(int64_t count) {
  return nacre_alloc(count + PAIRS, sizeof(double complex));
}

static void set_twiddles(Fourier *f) {
  int64_t panels = (f->columns.count + PANEL - 1) / PANEL;
  double angle = -2 * M_PI / (double)(f->height * f->width);
  f->twiddles = alloc_complex(f->height * PANEL);
  f->panel_twiddles = alloc_complex(panels * f->height);
  for (int64_t row = 0; row < f->height; row++) {
    for (int k = 0; k < PANEL; k++)
      f->twiddles[row * PANEL + k] = cexp(I * angle * (double)(row * k));
    for (int64_t k = 0; k < panels; k++)
      f->panel_twiddles[k * f->height + row] =
          cexp(I * angle * (double)(row * (f->columns.start + k * PANEL)));
  }
}

static void plan(Fourier *f) {
  f->panel = alloc_complex(PITCH * f->height);
  f->modes = alloc_complex(f->width);
  NACRE_SCOPED double complex *row = alloc_complex(f->width); // It stands for any row.
  unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  for (int way = 0; way < 2; way++) {
    int sign = way ? FFTW_BACKWARD : FFTW_FORWARD;
    f->column_plans[way] =
        fftw_plan_many_dft(1, &(int){nacre_int(f->height)}, PANEL, f->panel, NULL, PITCH, 1,
                           f->panel, NULL, PITCH, 1, sign, flags);
    f->row_plans[way] = fftw_plan_dft_1d(nacre_int(f->width), way ? f->modes : row,
                                         way ? row : f->modes, sign, flags);
  }
}

// Collective. The kernel fills the padding too, with the distances that reach back round the ring.
static void transform_kernel(Fourier *f, const Kernel *kernel) {
  int64_t points = f->points, size = f->height * f->width;
  double *weights = nacre_alloc(f->height * f->columns.count, sizeof *weights);
  for (int64_t i = 0; i < f->height * f->columns.count; i++) {
    int64_t j = i / f->columns.count * f->width + f->columns.start + i % f->columns.count;
    int64_t ahead = j < points ? j : j - size + points;
    weights[i] = ahead < 0 ? 0 : kernel_weight(kernel, points, ahead);
  }

  // The weights serve as both parts, which multiplies them by 1 + i.
  Fourier whole = *f;
  whole.points = size;
  columns_forward(&whole, (double *[]){weights, weights});
  free(weights);
  f->gains = alloc_complex(f->rows.count * f->width);
  for (int64_t row = 0; row < f->rows.count; row++) {
    fftw_execute_dft(f->row_plans[0], f->by_rows + row * f->width, f->modes);
    for (int64_t k = 0; k < f->width; k++)
      f->gains[row * f->width + k] = times(f->modes[k], (1 - I) / (2 * (double)size));
  }
}

Fourier *fourier_create(MPI_Comm comm, const Layout *layout, const Kernel *kernel) {
  int64_t size = fourier_size(layout->points), height = height_of(size), width = size / height;
  Fourier *f = nacre_alloc(1, sizeof *f);
  *f = (Fourier){layout->points, height, width, .rows = share_of(comm, height, 1),
                 .columns = share_of(comm, width, PANEL)};
  f->by_columns = f->by_rows = alloc_complex(f->rows.count * width);
  if (layout->box.count[0] < layout->points) {
    Range ring = {layout->box.start[0], layout->box.count[0]};
    Range rows = {f->rows.start * width, f->rows.count * width};
    f->of_ring = columns_create(comm, MPI_DOUBLE, width, ring, f->columns);
    f->of_rows = columns_create(comm, MPI_C_DOUBLE_COMPLEX, width, rows, f->columns);
    f->by_columns = alloc_complex(height * f->columns.count);
    for (int part = 0; part < 2; part++)
      f->parts[part] = nacre_alloc(height * f->columns.count, sizeof(double));
  }
  plan(f);
  set_twiddles(f);
  transform_kernel(f, kernel);
  return f;
}

void fourier_destroy(Fourier *f) {
  if (!f)
    return;
  for (int way = 0; way < 2; way++) {
    fftw_destroy_plan(f->column_plans[way]);
    fftw_destroy_plan(f->row_plans[way]);
  }
  columns_destroy(f->of_ring);
  columns_destroy(f->of_rows);
  void *arrays[] = {f->parts[0],
                    f->parts[1],
                    f->by_columns == f->by_rows ? NULL : f->by_columns,
                    f->by_rows,
                    f->gains,
                    f->twiddles,
                    f->panel_twiddles,
                    f->panel,
                    f->modes,
                    f};
  for (size_t k = 0; k < NACRE_COUNT(arrays); k++)
    free(arrays[k]);
}
