// With D the entries within a degree, and B and C those to the degrees below and above,
//
//   S_l = D_l - B_l S_l-1⁻¹ C_l-1
//
// Only the inverses are kept.
#include "models/shell/linear/factors.h"

#include "models/shell/linear/dense.h"
#include "models/shell/linear/entries.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

// The real or the imaginary part of the entries between two blocks. Mostly one of them is 0.
typedef struct {
  int row, column;       // Where they start in a vector.
  double complex factor; // 1 or i
  NacreMatrix matrix;
} Tie;

typedef struct {
  int count;
  Tie *ties;
} Ties;

enum { BELOW, ABOVE };

typedef struct {
  int first, end;  // Of its blocks.
  int start, size; // Of its numbers.
  double complex *inverse;
  Ties ties[2];
} Degree;

struct Factors {
  const Linear *linear;
  Journal *journal;
  bool keeps_ties;
  Assembly assembly;
  int count;
  Degree *degrees;
  double complex *work;
};

static int group_degrees(const Linear *linear, Degree *degrees) {
  int count = 0;
  for (int b = 0; b < linear->count; b++) {
    if (!b || linear->blocks[b].l != linear->blocks[b - 1].l)
      degrees[count++] = (Degree){b, .start = linear->start[b]};
    degrees[count - 1].end = b + 1;
    degrees[count - 1].size = linear->start[b + 1] - degrees[count - 1].start;
  }
  return count;
}

Factors *shell_factors_create(const Linear *linear, bool keeps_ties, Journal *journal) {
  Factors *self = nacre_alloc(1, sizeof *self);
  *self = (Factors){linear, journal, keeps_ties, shell_assembly_create(linear, 0, 1),
                    .degrees = nacre_alloc(linear->count, sizeof(Degree))};
  self->count = group_degrees(linear, self->degrees);
  size_t largest = 0;
  for (int k = 0; k < self->count; k++)
    largest = nacre_most((int64_t)largest, self->degrees[k].size);
  self->work = nacre_alloc(largest + 2 * (size_t)linear->rows * linear->rows, sizeof *self->work);
  return self;
}

static void release(Ties *ties) {
  for (int k = 0; k < ties->count; k++)
    free(ties->ties[k].matrix.entry);
  free(ties->ties);
  *ties = (Ties){0};
}

void shell_factors_destroy(Factors *self) {
  for (Degree *degree = self->degrees; degree < self->degrees + self->count; degree++) {
    release(&degree->ties[BELOW]);
    release(&degree->ties[ABOVE]);
    free(degree->inverse);
  }
  shell_assembly_destroy(&self->assembly);
  free(self->degrees);
  free(self->work);
  free(self);
}

// Degrees alternate, so two of them tell.
double shell_factors_bytes(const Physics *physics, int nr, int degrees, bool keeps_ties) {
  Linear sample = shell_linear_outline(physics, nr, 2, true, 3, true);
  Degree pair[2];
  double bytes = 0;
  for (int k = 0, count = group_degrees(&sample, pair); k < count; k++)
    bytes += 16.0 * pair[k].size * pair[k].size;
  for (int row = 0; row < sample.count && keeps_ties; row++)
    FOR_NEIGHBOURS(column, &sample, row)
      if (sample.blocks[row].l != sample.blocks[column].l &&
          shell_are_tied(&sample, sample.blocks[row], sample.blocks[column]))
        bytes += 2 * 8.0 * sample.rows * sample.rows;
  shell_linear_destroy(&sample);
  return bytes * (degrees + 1) / 2;
}

// ---- Assembly.

static int size_of(const Linear *linear, int block) {
  return linear->start[block + 1] - linear->start[block];
}

static bool is_zero(NacreMatrix matrix) {
  int64_t others = 0;
  for (int at = 0; at < matrix.rows * matrix.columns; at++)
    others += matrix.entry[at] != 0;
  return !others;
}

static void add_ties(Factors *self, int row, int column, Ties *ties) {
  const Linear *linear = self->linear;
  const Entries entries =
      shell_entries_between(&self->assembly, linear->blocks[row], linear->blocks[column]);
  const double scale = linear->unit[column] / linear->unit[row];
  for (int imaginary = 0; imaginary <= 1; imaginary++) {
    const NacreMatrix part = imaginary ? entries.imaginary : entries.real;
    if (is_zero(part))
      continue;
    const NacreMatrix matrix = nacre_matrix_create(size_of(linear, row), size_of(linear, column));
    for (int i = 0; i < matrix.rows; i++)
      for (int j = 0; j < matrix.columns; j++)
        nacre_matrix_row(matrix, i)[j] = scale * nacre_matrix_row(part, i)[j + 1];
    NACRE_APPEND(ties->ties, ties->count) =
        (Tie){linear->start[row], linear->start[column], imaginary ? I : 1, matrix};
  }
}

static Ties ties_of(Factors *self, Degree *degree, int side) {
  const Degree *other = side == ABOVE ? degree + 1 : degree - 1;
  Ties *ties = &degree->ties[side];
  if (!ties->count)
    for (int row = degree->first; row < degree->end; row++)
      for (int column = other->first; column < other->end; column++)
        if (shell_are_tied(self->linear, self->linear->blocks[row], self->linear->blocks[column]))
          add_ties(self, row, column, ties);
  return *ties;
}

static void set_aside(const Factors *self, Ties *ties) {
  if (!self->keeps_ties)
    release(ties);
}

// Entry (row, column) of a degree's matrix, where both count as in a vector.
static double complex *entry_at(const Degree *degree, int row, int column) {
  return degree->inverse + (ptrdiff_t)(row - degree->start) * degree->size + column - degree->start;
}

static ComplexMatrix columns_of(const Degree *degree, int first, int count) {
  return (ComplexMatrix){degree->size, count, degree->size, entry_at(degree, degree->start, first)};
}

static void assemble(Factors *self, const Degree *degree) {
  const Linear *linear = self->linear;
  memset(degree->inverse, 0, sizeof *degree->inverse * degree->size * degree->size);
  for (int row = degree->first; row < degree->end; row++)
    for (int column = degree->first; column < degree->end; column++) {
      if (!shell_are_tied(linear, linear->blocks[row], linear->blocks[column]))
        continue;
      const Entries entries =
          shell_entries_between(&self->assembly, linear->blocks[row], linear->blocks[column]);
      const double scale = linear->unit[column] / linear->unit[row];
      for (int i = 0, columns = size_of(linear, column); i < size_of(linear, row); i++) {
        double complex *out = entry_at(degree, linear->start[row] + i, linear->start[column]);
        for (int j = 0; j < columns; j++)
          out[j] = scale * CMPLX(nacre_matrix_row(entries.real, i)[j + 1],
                                 nacre_matrix_row(entries.imaginary, i)[j + 1]);
      }
    }
}

// ---- Factoring.

// Takes B S⁻¹ C from a degree. With each complex row split into its real and imaginary parts, both
// products are of real matrices, which halves their cost.
static void subtract_fill(const Factors *self, const Degree *degree, Tie b, Tie c) {
  const ptrdiff_t rows = b.matrix.rows, height = b.matrix.columns;
  const ptrdiff_t width = c.matrix.rows, columns = c.matrix.columns;
  double *split = (double *)self->work;
  double *left = split + 2 * (ptrdiff_t)self->linear->rows * self->linear->rows;
  for (ptrdiff_t i = 0; i < height; i++) {
    const double complex *in = entry_at(degree - 1, b.column + (int)i, c.row);
    for (ptrdiff_t j = 0; j < width; j++) {
      split[2 * i * width + j] = creal(in[j]);
      split[(2 * i + 1) * width + j] = cimag(in[j]);
    }
  }
  shell_multiply((int)rows, (int)height, 2 * (int)width, b.matrix.entry, split, left);
  shell_multiply(2 * (int)rows, (int)width, (int)columns, left, c.matrix.entry, split);
  const double cosine = creal(b.factor * c.factor), sine = cimag(b.factor * c.factor);
  for (ptrdiff_t i = 0; i < rows; i++) {
    const double *x = split + 2 * i * columns, *y = x + columns;
    double complex *out = entry_at(degree, b.row + (int)i, c.column);
    for (ptrdiff_t j = 0; j < columns; j++)
      out[j] -= CMPLX(cosine * x[j] - sine * y[j], sine * x[j] + cosine * y[j]);
  }
}

static void eliminate_below(Factors *self, Degree *degree) {
  Ties *below = &degree->ties[BELOW], *above = &degree[-1].ties[ABOVE];
  release(below); // They may depend on a Rayleigh number that has changed.
  release(above);
  const Ties b = ties_of(self, degree, BELOW), c = ties_of(self, degree - 1, ABOVE);
  for (int i = 0; i < b.count; i++)
    for (int j = 0; j < c.count; j++)
      subtract_fill(self, degree, b.ties[i], c.ties[j]);
  set_aside(self, below);
  set_aside(self, above);
}

void shell_factor(Factors *self, double complex shift) {
  self->assembly.mass = -shift;
  for (int k = 0; k < self->count && !shell_interrupted(self->journal); k++) {
    Degree *degree = &self->degrees[k];
    if (!degree->inverse)
      degree->inverse = nacre_alloc((size_t)degree->size * degree->size, sizeof *degree->inverse);
    assemble(self, degree);
    if (k > 0)
      eliminate_below(self, degree);
    shell_invert(columns_of(degree, degree->start, degree->size));
  }
}

// ---- Solving.

// Degrees with few numbers are too quick to be worth a look at the clock each.
static bool must_end(const Factors *self, int k) {
  return k % 16 == 0 && shell_interrupted(self->journal);
}

void shell_solve(Factors *self, double complex *vector) {
  double complex *work = self->work;
  for (int k = 0; k < self->count; k++) {
    if (must_end(self, k))
      return;
    Degree *degree = &self->degrees[k];
    const Ties below = k ? ties_of(self, degree, BELOW) : (Ties){0};
    for (const Tie *tie = below.ties; tie < below.ties + below.count; tie++)
      shell_add_product(tie->matrix, -tie->factor, vector + tie->column, vector + tie->row);
    set_aside(self, &degree->ties[BELOW]);
    memcpy(work, vector + degree->start, degree->size * sizeof *work);
    memset(vector + degree->start, 0, degree->size * sizeof *work);
    shell_add_complex_product(columns_of(degree, degree->start, degree->size), 1, work,
                              vector + degree->start);
  }
  for (int k = self->count - 2; k >= 0 && !must_end(self, k); k--) {
    Degree *degree = &self->degrees[k];
    const Ties above = ties_of(self, degree, ABOVE);
    for (const Tie *tie = above.ties; tie < above.ties + above.count; tie++) {
      memset(work, 0, tie->matrix.rows * sizeof *work);
      shell_add_product(tie->matrix, tie->factor, vector + tie->column, work);
      shell_add_complex_product(columns_of(degree, tie->row, tie->matrix.rows), -1, work,
                                vector + degree->start);
    }
    set_aside(self, &degree->ties[ABOVE]);
  }
}
