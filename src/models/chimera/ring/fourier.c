// The ring is folded into a matrix, so that the transforms fit in the cache and can be shared among
// any ranks. Each column is transformed and multiplied by its twiddle factors; then each row is
// transformed, weighted and taken back; then the columns are taken back. The modes are never put in
// order. A vector's lanes hold neighbouring columns, or neighbouring rows, which are independent.
#include "models/chimera/ring/fourier.h"

#include "models/chimera/ring/columns.h"
#include "nacre/complex.h"
#include "nacre/team.h"
#include "sphere/fft.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { PAIRS = LANES / 2 }; // Complex numbers in a vector.

// Columns are transformed a panel at a time, and rows a band at a time. A panel's rows are an odd
// number of cache lines apart, to spread over the cache's sets.
enum { PANEL = 32, BAND = 8, PITCH = PANEL + CELL_RADII };
enum { AHEAD = 6 };                // Rows that are fetched early.
enum { MOST_HEIGHT = 1024 };       // A panel then fits the second cache, unless rows are vast.
enum { MOST_TABULATED = 1 << 15 }; // Points of a ring that keeps all of its twiddle factors.

// A column of a band, and a row of a panel.
typedef struct {
  Vector of[BAND / PAIRS];
} BandColumn;
typedef struct {
  Vector of[PITCH / PAIRS];
} PanelRow;

typedef struct {
  int64_t height, width;
  int64_t bands, panels;
  bool tabulated; // Whether each panel has twiddle factors of its own.
} Shape;

struct Fourier {
  int64_t points;
  Shape shape;
  Range bands, panels, columns; // This rank's.
  Columns *of_ring, *of_bands;  // NULL on one rank, where a range and its matrix are the same.
  double *parts[2];             // This rank's columns of the ring, real and imaginary.
  BandColumn *by_panels, *by_bands, *gains; // [band][column]
  // Unless it is tabulated, a twiddle factor is that of the first panel times one for its own.
  BandColumn *twiddles, *panel_twiddles; // [panel][band][column] and [panel][band]
  PanelRow *panel;
  Fft down, along;
  bool even; // Then the gains are real, and each is stored twice.
};

// The squarest matrix whose sides both have transforms. Its width is 0 if there is none.
static Shape fold(int64_t size) {
  const double side = sqrt((double)size);
  for (int height = (int)fmin(side, fmax(MOST_HEIGHT, side / 4)); height > 2; height--) {
    const int64_t width = size / height;
    if (size % height == 0 && width < INT_MAX && nacre_radices(height).passes &&
        nacre_radices((int)width).passes)
      return (Shape){height, width, (height + BAND - 1) / BAND, (width + PANEL - 1) / PANEL,
                     size <= MOST_TABULATED};
  }
  return (Shape){0};
}

// A ring that cannot be folded is padded. Twice its length leaves room for every distance.
static Shape shape_of(int64_t points) {
  int64_t unit = 1;
  while (32 * unit < points)
    unit *= 2;
  Shape shape = fold(points);
  for (int64_t units = (2 * points + unit - 1) / unit; !shape.width; units++)
    shape = fold(units * unit);
  return shape;
}

int64_t fourier_size(int64_t points) {
  const Shape s = shape_of(points);
  return s.height * s.width;
}

static int64_t tabulated_columns(Shape s) {
  return PANEL * (s.tabulated ? s.panels : 1);
}

double fourier_bytes(int64_t points, int ranks) {
  Shape s = shape_of(points);
  double rows = (double)s.bands * BAND, own_rows = BAND * ceil((double)s.bands / ranks);
  double columns = (double)s.panels * PANEL, own_panels = ceil((double)s.panels / ranks);
  return 16 * (2 * own_rows * columns + (ranks > 1) * 2 * rows * PANEL * own_panels +
               rows * (PITCH + (double)tabulated_columns(s) + own_panels)) +
         1.3 * sizeof(Twiddle) * (rows + columns);
}

// The even (0) or odd (1) lanes of `a`, each followed by the same lane of `b`.
NACRE_INLINE Vector pair_up(Vector a, Vector b, int odd) {
#ifdef __clang__
  Vector pairs = a;
  for (int k = 0; k < LANES; k++)
    pairs[k] = k % 2 ? b[k - 1 + odd] : a[k + odd];
  return pairs;
#else
  Mask from = {0};
  FOR_UNROLLED(int k = 0; k < LANES; k++)
    from[k] = k / 2 * 2 + odd + k % 2 * LANES;
  return __builtin_shuffle(a, b, from);
#endif
}

// With a `sign` of -1, by the conjugates of the factors.
NACRE_INLINE Vector multiply(Vector x, Vector factors, const int sign) {
  Vector real = pair_up(factors, factors, 0), imaginary = pair_up(factors, factors, 1);
  return twiddle((Twiddle){real, imaginary * vector_pairs(-1, 1)}, x, sign);
}

// Of a square of complex numbers.
NACRE_INLINE void transpose(Vector v[PAIRS]) {
#if NACRE_VECTOR_BYTES == 64
#define EVEN(a, b) __builtin_shufflevector(a, b, 0, 1, 4, 5, 8, 9, 12, 13)
#define ODD(a, b) __builtin_shufflevector(a, b, 2, 3, 6, 7, 10, 11, 14, 15)
  Vector a = EVEN(v[0], v[1]), b = EVEN(v[2], v[3]), c = ODD(v[0], v[1]), d = ODD(v[2], v[3]);
  v[0] = EVEN(a, b), v[1] = EVEN(c, d), v[2] = ODD(a, b), v[3] = ODD(c, d);
#elif NACRE_VECTOR_BYTES == 32
  Vector first = __builtin_shufflevector(v[0], v[1], 0, 1, 4, 5);
  v[1] = __builtin_shufflevector(v[0], v[1], 2, 3, 6, 7);
  v[0] = first;
#else
  (void)v;
#endif
}

NACRE_INLINE void fetch(const void *start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += NACRE_CELL_BYTES)
    __builtin_prefetch((const char *)start + at);
}

// Moves vector `c` of a band's rows out of the panel and into the band's columns, with a `sign` of
// 1, or back. On the way it takes on its twiddle factors, of which `common` may be NULL.
NACRE_INLINE void turn(PanelRow *rows, int64_t c, BandColumn *columns, const BandColumn *twiddles,
                       const BandColumn *common, const int sign) {
  const int64_t first = c / 2 * LANES + c % 2;
  FOR_UNROLLED(int r = 0; r < BAND / PAIRS; r++) {
    Vector v[PAIRS];
    FOR_UNROLLED(int64_t k = 0; k < PAIRS; k++)
      v[k] = *(sign > 0 ? &rows[r * PAIRS + k].of[c] : &columns[first + 2 * k].of[r]);
    if (sign > 0)
      transpose(v);
    FOR_UNROLLED(int64_t k = 0; k < PAIRS; k++) {
      v[k] = multiply(v[k], twiddles[first + 2 * k].of[r], sign);
      if (common)
        v[k] = multiply(v[k], common->of[r], sign);
    }
    if (sign < 0)
      transpose(v);
    FOR_UNROLLED(int64_t k = 0; k < PAIRS; k++)
      *(sign > 0 ? &columns[first + 2 * k].of[r] : &rows[r * PAIRS + k].of[c]) = v[k];
  }
}

NACRE_INLINE void turn_panel(const Fourier *f, int64_t panel, const int sign) {
  const int64_t bands = f->shape.bands, stride = f->panels.count * PANEL;
  const int64_t tabulated = f->shape.tabulated ? f->panels.start + panel : 0;
  const BandColumn *twiddles = f->twiddles + tabulated * bands * PANEL;
  BandColumn *columns = f->by_panels + panel * PANEL;
  for (int64_t band = 0; band < bands; band++, columns += stride, twiddles += PANEL) {
    PanelRow *rows = f->panel + band * BAND;
    if (f->shape.tabulated) {
      for (int64_t c = 0; c < PANEL / PAIRS; c++)
        turn(rows, c, columns, twiddles, NULL, sign);
      continue;
    }
    const BandColumn common = f->panel_twiddles[panel * bands + band];
    for (int64_t c = 0; c < PANEL / PAIRS; c++) {
      fetch(columns + stride + c * PAIRS, PAIRS * sizeof *columns);
      turn(rows, c, columns, twiddles, &common, sign);
    }
  }
}

// A pair of vectors in the panel has the even and the odd points of one in the ring.
NACRE_INLINE void copy_row(double *re, double *im, PanelRow *row, const int sign) {
  FOR_UNROLLED(int64_t k = 0; k < PANEL / LANES; k++) {
    Unaligned *parts[] = {(Unaligned *)re + k, (Unaligned *)im + k};
    Unaligned *pairs[] = {&row->of[2 * k], &row->of[2 * k + 1]};
    Unaligned **from = sign > 0 ? parts : pairs, **to = sign > 0 ? pairs : parts;
    Vector a = *from[0], b = *from[1];
    *to[0] = pair_up(a, b, 0);
    *to[1] = pair_up(a, b, 1);
  }
}

// The padding after `count` points is zero.
static void copy_short_row(double *re, double *im, PanelRow *row, int64_t count, int sign) {
  double whole[2][PANEL] = {0};
  const size_t bytes = nacre_most(count, 0) * sizeof(double);
  if (sign > 0) {
    memcpy(whole[0], re, bytes), memcpy(whole[1], im, bytes);
    copy_row(whole[0], whole[1], row, 1);
  } else {
    copy_row(whole[0], whole[1], row, -1);
    memcpy(re, whole[0], bytes), memcpy(im, whole[1], bytes);
  }
}

// Copies the ring's points into the panel, with a `sign` of 1, or out of it. The padding is zero.
NACRE_INLINE void copy_panel(const Fourier *f, double *const z[2], int64_t panel, const int sign) {
  const int64_t stride = f->columns.count, first = panel * PANEL;
  const int64_t height = f->shape.height, width = f->shape.width;
  double *re = z[0] + first, *im = z[1] + first;
  PanelRow *rows = f->panel;
  int64_t left = f->points - f->columns.start - first;
  for (int64_t row = 0; row < height; row++, re += stride, im += stride, left -= width) {
    int64_t count = nacre_least(left, stride - first);
    if (count >= PANEL) {
      fetch(re + AHEAD * stride, PANEL * sizeof *re);
      fetch(im + AHEAD * stride, PANEL * sizeof *im);
      copy_row(re, im, rows + row, sign);
    } else {
      copy_short_row(re, im, rows + row, count, sign);
    }
  }
}

// Collective. Takes this rank's columns to its bands.
static void columns_forward(const Fourier *f, double *const z[2]) {
  for (int64_t panel = 0; panel < f->panels.count; panel++) {
    copy_panel(f, z, panel, 1);
    nacre_fft_to_waves_double(&f->down, (Cell *)f->panel, PITCH / CELL_RADII, PANEL / CELL_RADII);
    turn_panel(f, panel, 1);
  }
  if (f->of_bands)
    columns_gather(f->of_bands, f->by_panels, f->by_bands);
}

// Collective. And back.
static void columns_backward(const Fourier *f, double *const h[2]) {
  if (f->of_bands)
    columns_scatter(f->of_bands, f->by_bands, f->by_panels);
  for (int64_t panel = 0; panel < f->panels.count; panel++) {
    turn_panel(f, panel, -1);
    nacre_fft_to_points_double(&f->down, (Cell *)f->panel, PITCH / CELL_RADII, PANEL / CELL_RADII);
    copy_panel(f, h, panel, -1);
  }
}

static BandColumn *transform_band(const Fourier *f, int64_t band) {
  BandColumn *modes = f->by_bands + band * f->shape.panels * PANEL;
  nacre_fft_to_waves_double(&f->along, (Cell *)modes, BAND / CELL_RADII, BAND / CELL_RADII);
  return modes;
}

// The last pass to the modes, their gains, and the first pass back, all in registers.
NACRE_INLINE void filter(BandColumn *modes, const BandColumn *gains, int64_t width, const bool even,
                         const int radix) {
  for (const BandColumn *end = modes + width; modes < end; modes += radix, gains += radix)
    for (int r = 0; r < BAND / PAIRS; r++) {
      Vector x[MOST_RADIX];
      FOR_UNROLLED(int k = 0; k < radix; k++)
        x[k] = modes[k].of[r];
      butterfly(x, radix, -1);
      FOR_UNROLLED(int k = 0; k < radix; k++)
        if (even)
          x[k] *= gains[k].of[r];
        else
          x[k] = multiply(x[k], gains[k].of[r], 1);
      butterfly(x, radix, 1);
      FOR_UNROLLED(int k = 0; k < radix; k++)
        modes[k].of[r] = x[k];
    }
}

static void convolve_band(const Fourier *f, int64_t band) {
  BandColumn *modes = transform_band(f, band);
  const BandColumn *gains = f->gains + band * f->shape.width;
  if (f->even) {
    WITH_RADIX(f->along.radices.of[0], filter(modes, gains, f->shape.width, true, RADIX))
  } else {
    WITH_RADIX(f->along.radices.of[0], filter(modes, gains, f->shape.width, false, RADIX))
  }
  nacre_fft_to_points_double(&f->along, (Cell *)modes, BAND / CELL_RADII, BAND / CELL_RADII);
}

void fourier_apply(Fourier *f, double *const z[2], double *const coupling[2]) {
  for (int part = 0; f->of_ring && part < 2; part++)
    columns_scatter(f->of_ring, z[part], f->parts[part]);
  columns_forward(f, f->of_ring ? f->parts : z);
  for (int64_t band = 0; band < f->bands.count; band++)
    convolve_band(f, band);
  columns_backward(f, f->of_ring ? f->parts : coupling);
  for (int part = 0; f->of_ring && part < 2; part++)
    columns_gather(f->of_ring, f->parts[part], coupling[part]);
}

static void set_twiddles(Fourier *f) {
  const Shape s = f->shape;
  f->twiddles = nacre_alloc(tabulated_columns(s) * s.bands, sizeof(BandColumn));
  f->panel_twiddles = nacre_alloc(f->panels.count * s.bands, sizeof(BandColumn));
  for (int wave = 0; wave < s.height; wave++) {
    const div_t row = div(nacre_fft_place(&f->down, wave), BAND);
    const double angle = -2 * M_PI * wave / (double)(s.height * s.width);
    for (int64_t column = 0; column < tabulated_columns(s); column++) {
      BandColumn *of = f->twiddles + (column / PANEL * s.bands + row.quot) * PANEL + column % PANEL;
      ((double complex *)of)[row.rem] = cexp(I * angle * (double)column);
    }
    for (int64_t panel = 0; panel < f->panels.count; panel++)
      ((double complex *)&f->panel_twiddles[panel * s.bands + row.quot])[row.rem] =
          cexp(I * angle * (double)((f->panels.start + panel) * PANEL));
  }
}

// Collective. The kernel fills the padding too, with the distances that reach back round the ring.
static void transform_kernel(Fourier *f, const Kernel *kernel) {
  const Shape s = f->shape;
  int64_t points = f->points, size = s.height * s.width;
  double *weights = nacre_alloc(s.height * f->columns.count, sizeof *weights);
  for (int64_t i = 0; i < s.height * f->columns.count; i++) {
    int64_t j = i / f->columns.count * s.width + f->columns.start + i % f->columns.count;
    int64_t ahead = j < points ? j : j - size + points;
    weights[i] = ahead < 0 ? 0 : kernel_weight(kernel, points, ahead);
  }

  // The weights serve as both parts, which multiplies them by 1 + i.
  Fourier whole = *f;
  whole.points = size;
  columns_forward(&whole, (double *[]){weights, weights});
  free(weights);
  f->gains = nacre_alloc(f->bands.count * s.width, sizeof *f->gains);
  const Twiddle scale = twiddle_of(0.5 / (double)size, -0.5 / (double)size);
  for (int64_t band = 0; band < f->bands.count; band++) {
    const Vector *modes = transform_band(f, band)->of;
    Vector *gains = f->gains[band * s.width].of;
    for (int64_t k = 0; k < s.width * (BAND / PAIRS); k++) {
      gains[k] = twiddle(scale, modes[k], 1);
      if (f->even)
        gains[k] = pair_up(gains[k], gains[k], 0);
    }
  }
}

static Range share_of(MPI_Comm comm, int64_t total) {
  int rank = nacre_rank(comm), ranks = nacre_ranks(comm);
  int64_t start = nacre_split(total, ranks, rank);
  return (Range){start, nacre_split(total, ranks, rank + 1) - start};
}

static Range scaled(Range range, int64_t factor) {
  return (Range){range.start * factor, range.count * factor};
}

Fourier *fourier_create(MPI_Comm comm, const Layout *layout, const Kernel *kernel) {
  const Shape s = shape_of(layout->points);
  const int64_t stride = s.panels * PANEL;
  Fourier *f = nacre_alloc(1, sizeof *f);
  *f = (Fourier){layout->points,
                 s,
                 share_of(comm, s.bands),
                 share_of(comm, s.panels),
                 .panel = nacre_alloc(s.bands * BAND, sizeof(PanelRow)),
                 .down = nacre_fft_create_double((int)s.height),
                 .along = nacre_fft_create_double((int)s.width),
                 .even = kernel_is_even(kernel)};
  f->columns = scaled(f->panels, PANEL);
  f->columns.count = nacre_most(nacre_least(f->columns.count, s.width - f->columns.start), 0);
  f->by_panels = f->by_bands = nacre_alloc(f->bands.count * stride, sizeof(BandColumn));
  if (layout->box.count[0] < layout->points) {
    Range ring = {layout->box.start[0], layout->box.count[0]};
    f->of_ring = columns_create(comm, 1, s.width, ring, f->columns);
    f->of_bands =
        columns_create(comm, 2 * BAND, stride, scaled(f->bands, stride), scaled(f->panels, PANEL));
    f->by_panels = nacre_alloc(s.bands * f->panels.count * PANEL, sizeof(BandColumn));
    for (int part = 0; part < 2; part++)
      f->parts[part] = nacre_alloc(s.height * f->columns.count, sizeof(double));
  }
  set_twiddles(f);
  transform_kernel(f, kernel);
  f->along.leaves_first = true;
  return f;
}

void fourier_destroy(Fourier *f) {
  if (!f)
    return;
  nacre_fft_destroy_double(&f->down);
  nacre_fft_destroy_double(&f->along);
  columns_destroy(f->of_ring);
  columns_destroy(f->of_bands);
  if (f->by_panels != f->by_bands)
    free(f->by_panels);
  free(f->parts[0]), free(f->parts[1]), free(f->by_bands), free(f->gains);
  free(f->twiddles), free(f->panel_twiddles), free(f->panel), free(f);
}
