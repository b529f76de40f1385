// One Euler-Maruyama step, and sums, on whole rows of a lattice.
#pragma once

#include "models/tdgl/problem.h"

// A row starts on a vector's boundary, and is padded with zeros to this length.
static inline int64_t tdgl_pitch(int64_t nx) {
  return (nx + 7) / 8 * 8;
}

// `count` rows of `nx` sites, each `stride` numbers after the one before.
typedef struct {
  int64_t nx, count, stride;
} Rows;

// Writes the rows' next values to `to`, and each one's sum to `sums`. It also reads the rows on
// either side of `from`. `noise` has nx normals a row. It and `sums` need 8 spare places.
void tdgl_step_rows(const Equation *equation, double theta, double dt, Rows rows,
                    const double *from, const float *noise, double *to, double *sums);

// The sum of a row, and of its squares.
void tdgl_sum_row(const double *row, int64_t nx, double *sum, double *squares);
