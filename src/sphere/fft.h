// FFTs of a circle of cells, in place. The lanes of a vector are independent, so they need no
// shuffling, and take each pass over all the fields. doc/performance.md compares them with FFTW.
#pragma once

#include "sphere/butterfly.h"
#include "sphere/cell.h"
#include "sphere/cut.h"

#include <stdbool.h>

typedef struct {
  int points;
  NacreRadices radices;
  Twiddle *twiddles[NACRE_MOST_PASSES];
  bool leaves_first; // Whether the caller takes the first pass, which joins neighbouring waves.
} Fft;

// `points` is a length that has radices.
Fft REAL(nacre_fft_create)(int points);
void REAL(nacre_fft_destroy)(Fft *fft);

// Points are in their natural order, but waves are not: this is where wave k lies.
static inline int nacre_fft_place(const Fft *fft, int k) {
  int place = 0;
  for (int pass = fft->radices.passes - 1; pass >= 0; pass--) {
    const int radix = fft->radices.of[pass];
    place = place * radix + k % radix;
    k /= radix;
  }
  return place;
}

// point[j] = Σ wave[k] e^(2πijk/points), for the first `fields` of each `stride` cells.
void REAL(nacre_fft_to_points)(const Fft *fft, Cell *cells, int stride, int fields);
// Its adjoint.
void REAL(nacre_fft_to_waves)(const Fft *fft, Cell *cells, int stride, int fields);
