#include "models/darcy/prior/basis.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static const double ROUND_OFF = 2e-15;

// Cholesky's factor of the correlation along one axis, with pivoting. It ends at the numerical
// rank, about 3 / length, so a fine grid costs little more than a coarse one.
static Functions factor_correlation(int64_t cells, double length) {
  Functions f = {cells};
  NACRE_SCOPED double *explained = nacre_alloc(cells, sizeof(double));
  for (int64_t pivot = cells / 2; f.count < cells && explained[pivot] < 1 - ROUND_OFF; f.count++) {
    f.shapes = nacre_grow(f.shapes, f.count, cells * sizeof(double));
    double *next = f.shapes + f.count * cells, scale = 1 / sqrt(1 - explained[pivot]);
    for (int64_t i = 0; i < cells; i++)
      next[i] = exp(-pow((double)(i - pivot) / (double)cells / length, 2) / 2);
    for (int k = 0; k < f.count; k++)
      add_scaled(cells, -f.shapes[k * cells + pivot], f.shapes + k * cells, next);
    for (int64_t i = 0; i < cells; i++) {
      next[i] *= scale;
      explained[i] += next[i] * next[i];
    }
    explained[pivot] = 1;
    for (int64_t i = 0; i < cells; i++)
      pivot = explained[i] < explained[pivot] ? i : pivot;
  }
  return f;
}

// The eigenfunctions times the roots of their eigenvalues, `shares`, which fall and add up to 1.
// Each is positive in the first cell.
static Functions eigenfunctions(int64_t cells, double length, double **shares) {
  Functions f = factor_correlation(cells, length);
  int rank = f.count;
  NACRE_SCOPED double *factor = f.shapes, *values = nacre_alloc(rank, sizeof(double));
  NACRE_SCOPED double *vectors = nacre_alloc((size_t)rank * rank, sizeof(double));
  Matrix g = matrix_of(rank, cells, factor);
  darcy_multiply(-1 / (double)cells, g, transpose(g), 0, vectors); // Negated, to order them.
  darcy_eigen(rank, vectors, values);
  f.shapes = nacre_alloc(rank * cells, sizeof(double));
  darcy_multiply(1, matrix_of(rank, rank, vectors), g, 0, f.shapes);
  *shares = nacre_alloc(rank, sizeof(double));
  for (int k = 0; k < rank; k++) {
    (*shares)[k] = fmax(-values[k], 0);
    double *shape = f.shapes + k * cells, sign = copysign(1, *shape);
    for (int64_t i = 0; i < cells; i++)
      shape[i] *= sign;
  }
  return f;
}

// Of two modes with one eigenvalue, that with fewer waves along x comes first.
static int by_falling_amplitude(const void *left, const void *right) {
  const Mode *a = left, *b = right;
  if (a->amplitude != b->amplitude)
    return a->amplitude < b->amplitude ? 1 : -1;
  return a->x != b->x ? a->x - b->x : a->y - b->y;
}

Basis darcy_basis_of_covariance(Grid grid, Covariance covariance, int count, double energy) {
  NACRE_SCOPED double *shares_x = NULL, *shares_y = NULL;
  Basis b = {eigenfunctions(grid.nx, covariance.length_x, &shares_x),
             eigenfunctions(grid.ny, covariance.length_y, &shares_y)};
  // Modes past the numerical rank keep an amplitude of 0.
  int products = b.x.count * b.y.count;
  b.modes = nacre_alloc(nacre_most(products, count), sizeof *b.modes);
  for (int x = 0; x < b.x.count; x++)
    for (int y = 0; y < b.y.count; y++)
      b.modes[x * b.y.count + y] = (Mode){x, y, shares_x[x] * shares_y[y]};
  qsort(b.modes, products, sizeof *b.modes, by_falling_amplitude);

  b.x.count = b.y.count = 1;
  for (; b.count < products && (count ? b.count < count : b.energy < energy); b.count++) {
    Mode *mode = &b.modes[b.count];
    b.energy += mode->amplitude;
    mode->amplitude = sqrt(covariance.variance);
    b.x.count = (int)nacre_most(b.x.count, mode->x + 1);
    b.y.count = (int)nacre_most(b.y.count, mode->y + 1);
  }
  b.count = (int)nacre_most(b.count, count);
  return b;
}

static void add_cosine(Functions *f, int half_waves) {
  for (int64_t i = 0; i < f->cells; i++)
    f->shapes[f->count * f->cells + i] = cos(M_PI * half_waves * cell_centre(i, f->cells));
  f->count++;
}

Basis darcy_basis_of_cosines(Grid grid, int count, const Mode *cosines) {
  Basis b = {{grid.nx, .shapes = nacre_alloc(count * grid.nx, sizeof(double))},
             {grid.ny, .shapes = nacre_alloc(count * grid.ny, sizeof(double))},
             count,
             nacre_alloc(count, sizeof(Mode)),
             NAN};
  for (int k = 0; k < count; k++) {
    add_cosine(&b.x, cosines[k].x);
    add_cosine(&b.y, cosines[k].y);
    b.modes[k] = (Mode){k, k, cosines[k].amplitude};
  }
  return b;
}

void darcy_basis_clear(Basis *b) {
  free(b->x.shapes);
  free(b->y.shapes);
  free(b->modes);
  *b = (Basis){0};
}
