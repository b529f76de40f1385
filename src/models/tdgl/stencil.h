// One Euler-Maruyama step, and sums, on whole rows of a lattice.
#pragma once

#include <stdint.h>

// A row starts on a vector's boundary, and is padded with zeros to this length.
static inline int64_t tdgl_pitch(int64_t nx) {
  return (nx + 7) / 8 * 8;
}

// `count` rows of `nx` sites, each `stride` numbers after the one before.
typedef struct {
  int64_t nx, count, stride;
} Rows;

// The next phi is phi (keep - cube phi^2) + spread (sum of neighbours) + noise.
typedef struct {
  double keep, cube, spread;
} Weights;

// The numbers that the sums of so many rows need, with room to work.
static inline int64_t tdgl_sums_size(int64_t rows) {
  return 8 * (rows + 8);
}

// Writes the rows' next values to `to`, and each one's sum to `sums`. It also reads the rows on
// either side of `from`. `noise` has nx numbers a row, and 8 spare places.
// Meanwhile a number from `ahead` on comes into cache for every PREFETCH_SHARE sites.
void tdgl_step_rows(Weights w, Rows rows, const double *from, const float *noise, double *to,
                    double *sums, const double *ahead);
enum { PREFETCH_SHARE = 5 };

// The sum of each row, and of its squares.
void tdgl_sum_rows(Rows rows, const double *from, double *sums, double *squares);
