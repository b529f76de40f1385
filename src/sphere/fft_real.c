// Each pass joins `radix` transforms of `span` points into one. The way back is the same passes in
// reverse, so nothing is ever reordered.
#include "sphere/fft.h"

#include "nacre/base.h"

#include <stdbool.h>
#include <stdlib.h>

Fft REAL(nacre_fft_create)(int points) {
  Fft fft = {points, nacre_radices(points)};
  for (int pass = 0, span = 1; pass < fft.radices.passes; span *= fft.radices.of[pass++]) {
    const int radix = fft.radices.of[pass];
    Twiddle *next = fft.twiddles[pass] = nacre_alloc((size_t)span * radix, sizeof *next);
    for (int j = 0; j < span; j++)
      for (int k = 0; k < radix; k++) {
        const double angle = 2 * M_PI * j * k / (span * radix);
        *next++ = twiddle_of((Real)cos(angle), (Real)sin(angle));
      }
  }
  return fft;
}

void REAL(nacre_fft_destroy)(Fft *fft) {
  for (int pass = 0; pass < fft->radices.passes; pass++)
    free(fft->twiddles[pass]);
}

// On `count` vectors at each of `radix` points that are `step` apart.
NACRE_INLINE void butterflies(Vector *at, ptrdiff_t step, int count, const Twiddle *twiddles,
                              const bool twiddled, const int radix, const int sign) {
  for (const Vector *end = at + count; at < end; at++) {
    Vector x[MOST_RADIX];
    FOR_UNROLLED(int k = 0; k < radix; k++) {
      x[k] = at[k * step];
      if (twiddled && sign > 0 && k)
        x[k] = twiddle(twiddles[k], x[k], sign);
    }
    butterfly(x, radix, sign);
    FOR_UNROLLED(int k = 0; k < radix; k++) {
      if (twiddled && sign < 0 && k)
        x[k] = twiddle(twiddles[k], x[k], sign);
      at[k * step] = x[k];
    }
  }
}

NACRE_INLINE void run_pass(const Fft *fft, int pass, int span, Cell *cells, ptrdiff_t stride,
                           int fields, const int radix, const int sign) {
  const ptrdiff_t step = span * stride * CELL_VECTORS;
  const int points = fft->points, count = fields * CELL_VECTORS;
  for (int first = 0; first < points; first += span * radix) {
    butterflies(cells[first * stride].vector, step, count, NULL, false, radix, sign);
    for (ptrdiff_t j = 1; j < span; j++)
      butterflies(cells[(first + j) * stride].vector, step, count, fft->twiddles[pass] + j * radix,
                  true, radix, sign);
  }
}

void REAL(nacre_fft_to_points)(const Fft *fft, Cell *cells, int stride, int fields) {
  int pass = fft->leaves_first, span = pass ? fft->radices.of[0] : 1;
  for (; pass < fft->radices.passes; span *= fft->radices.of[pass++])
    WITH_RADIX(fft->radices.of[pass], run_pass(fft, pass, span, cells, stride, fields, RADIX, 1))
}

void REAL(nacre_fft_to_waves)(const Fft *fft, Cell *cells, int stride, int fields) {
  for (int pass = fft->radices.passes - 1, span = fft->points; pass >= fft->leaves_first; pass--) {
    span /= fft->radices.of[pass];
    WITH_RADIX(fft->radices.of[pass], run_pass(fft, pass, span, cells, stride, fields, RADIX, -1))
  }
}
