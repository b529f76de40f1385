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

// Writes the rows' next values to `to`, and each one's sum to `sums`. It also reads the rows on
// either side of `from`. `noise` has nx numbers a row. It and `sums` need 8 spare places.
// Meanwhile a number from `ahead` on comes into cache for every PREFETCH_SHARE sites.
void tdgl_step_rows(Weights w, Rows rows, const double *from, const float *noise, double *to,
                    double *sums, const double *ahead);
enum { PREFETCH_SHARE = 5 };

// The sum of each row, and of its squares. Both need 8 spare places.
void tdgl_sum_rows(Rows rows, const double *from, double *sums, double *squares);
