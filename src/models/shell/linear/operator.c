#include "models/shell/linear/operator.h"

#include "models/shell/linear/entries.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// PETSc inverts its diagonal blocks in plain loops, and gives all else to BLAS. Cutting ours into
// pieces leaves little to the loops. Eigenproblems factor often, and are fastest with large pieces.
// Time steps mostly solve, which is a third faster with PETSc's own kernel for a side of 14.
enum { PIECE_SIDE = 32, STEPPING_PIECE_SIDE = 14 };

static Tiling tiling_of(int rows, int m, bool whole) {
  const int parts = m || whole ? 2 : 1;
  const int most = (whole ? PIECE_SIDE : STEPPING_PIECE_SIDE) / parts;
  const int pieces = (rows + most - 1) / most;
  return (Tiling){parts, pieces, (rows + pieces - 1) / pieces * pieces};
}

int shell_linear_extras(const Physics *physics) {
  int extras = physics->boundary_count;
  for (int v = TOROIDAL + 1; v < physics->variable_count; v++)
    extras += !shell_field_of(physics, v)->passive;
  return extras;
}

double shell_linear_bytes(int nr, int m, int lmax, int extras) {
  const Tiling tiling = tiling_of(nr - 2, m, extras > 0);
  const double side = tiling.parts * tiling.stride;
  return 8 * side * side * (lmax + 1 - m) * (3 + extras * (1 + 0.5 / tiling.pieces));
}

// ---- The list of blocks.

static double unit_of(const Linear *linear, int variable, int l) {
  const Variable *x = &linear->physics->variables[variable];
  const double L = l * (l + 1.0), r = linear->physics->radius[OUTER] - 0.5;
  const double energy = linear->physics->fields[x->field].kind == SCALAR
                            ? r * r * (1 + fabs(shell_buoyancy(linear->physics, x->field, r)))
                        : x->part == POLOIDAL ? L * (L / (r * r) + M_PI * M_PI)
                                              : L;
  return linear->whole ? 1 / sqrt(energy) : 1;
}

static void add_block(Linear *linear, Block block) {
  int count = linear->count;
  NACRE_APPEND(linear->unit, count) = unit_of(linear, block.variable, block.l);
  NACRE_APPEND(linear->blocks, linear->count) = block;
}

// The flow comes last in each degree, so that the others cause no fill beyond it.
static int variable_at(const Physics *physics, int position) {
  return (position + TOROIDAL + 1) % physics->variable_count;
}

// PETSc does not pivot between blocks, so a boundary must follow all that it probes.
static int last_probed(const Physics *physics, const Boundary *boundary) {
  int last = 0;
  for (int position = 0; position < physics->variable_count; position++)
    for (int p = 0; p < boundary->probe_count; p++)
      last = boundary->probes[p].variable == variable_at(physics, position) ? position : last;
  return variable_at(physics, last);
}

static void add_degree(Linear *linear, int l, bool has_poloidal_flow) {
  const Physics *physics = linear->physics;
  for (int position = 0; position < physics->variable_count; position++) {
    const int v = variable_at(physics, position);
    if ((physics->variables[v].part == TOROIDAL) == has_poloidal_flow ||
        (v > TOROIDAL && (!linear->whole || shell_field_of(physics, v)->passive)))
      continue;
    add_block(linear, (Block){v, l});
    for (int k = 0; k < physics->boundary_count && linear->whole; k++) {
      const Boundary *boundary = &physics->boundaries[k];
      for (int first = 0; first < boundary->unknown_count && last_probed(physics, boundary) == v;
           first += linear->rows)
        add_block(linear, (Block){v, l, boundary, first});
    }
  }
}

Linear shell_linear_create(const Physics *physics, const Operators *operators, int m,
                           bool symmetric, int lmax, bool whole) {
  const NacreRadial *radial = &operators->radial;
  const int n = radial->nr - 2;
  Linear linear = {physics, operators, m, whole, 0, n, tiling_of(n, m, whole)};
  for (int l = m ? m : 1; l <= lmax; l++)
    add_degree(&linear, l, ((l - m) % 2 == 0) == symmetric);
  linear.open_derivative = nacre_radial_derivative(radial, &(NacreWalls){0}, 1, n, radial->r + 1);
  linear.whole_derivative = operators->whole_first;
  linear.both_derivatives = nacre_matrix_create(n, n + 2);
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n + 2; j++)
        nacre_matrix_row(linear.both_derivatives, i)[j] +=
            nacre_matrix_row(linear.open_derivative, i)[k + 1] *
            nacre_matrix_row(linear.whole_derivative, k)[j];
  return linear;
}

void shell_linear_destroy(Linear *linear) {
  free(linear->blocks);
  free(linear->unit);
  free(linear->open_derivative.entry);
  free(linear->both_derivatives.entry);
}

// ---- PETSc's matrix.

static int first_neighbour(const Linear *linear, int block) {
  int first = block;
  while (first > 0 && linear->blocks[first - 1].l >= linear->blocks[block].l - 1)
    first--;
  return first;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `other` is a name to declare.
#define FOR_NEIGHBOURS(other, linear, block)                                                       \
  for (int other = first_neighbour(linear, block);                                                 \
       other < (linear)->count && (linear)->blocks[other].l <= (linear)->blocks[block].l + 1;      \
       other++)
// NOLINTEND(bugprone-macro-parentheses)

static Shape shape_of(const Linear *linear, int row, int column, bool mass_only) {
  if (!mass_only)
    return shell_shape_between(linear, linear->blocks[row], linear->blocks[column]);
  const Block block = linear->blocks[row];
  return row != column                                        ? EMPTY
         : shell_is_flow(block) && block.variable == POLOIDAL ? DENSE
                                                              : DIAGONAL;
}

Mat shell_linear_matrix(const Linear *linear, bool mass_only) {
  const int pieces = linear->tiling.pieces, size = shell_linear_size(linear);
  PetscInt *counts = nacre_alloc((size_t)linear->count * pieces, sizeof *counts);
  for (int block = 0; block < linear->count; block++)
    FOR_NEIGHBOURS(other, linear, block) {
      const Shape shape = shape_of(linear, block, other, mass_only);
      for (int p = 0; p < pieces && shape != EMPTY; p++)
        counts[block * pieces + p] += shape == DENSE ? pieces : 1;
    }
  Mat matrix;
  MatCreateSeqBAIJ(PETSC_COMM_SELF, size / linear->count / pieces, size, size, 0, counts, &matrix);
  MatSetOption(matrix, MAT_ROW_ORIENTED, PETSC_FALSE);
  free(counts);
  return matrix;
}

// Gives PETSc one piece, by columns. Rows that stand for nothing have `spare` on their diagonal.
static void set_piece(const Linear *linear, Entries entries, const int block[2], const int piece[2],
                      double spare, Mat matrix) {
  const int parts = linear->tiling.parts, pieces = linear->tiling.pieces;
  const int radii = linear->tiling.stride / pieces, side = parts * radii;
  const int top = piece[0] * radii, left = piece[1] * radii;
  const int rows = shell_block_size(linear, linear->blocks[block[0]]);
  const double scale = linear->unit[block[1]] / linear->unit[block[0]];
  double values[PIECE_SIDE * PIECE_SIDE];
  for (int j = 0; j < radii; j++)
    for (int i = 0; i < radii; i++) {
      const bool used = top + i < rows && left + j < linear->rows;
      const double real = used ? scale * nacre_matrix_row(entries.real, top + i)[left + j + 1]
                               : spare * (top + i == left + j);
      double *at = values + (ptrdiff_t)parts * (j * side + i);
      at[0] = real;
      if (parts == 1)
        continue;
      at[1] = used ? scale * nacre_matrix_row(entries.imaginary, top + i)[left + j + 1] : 0;
      at[side] = -at[1];
      at[side + 1] = real;
    }
  PetscInt row = block[0] * pieces + piece[0], column = block[1] * pieces + piece[1];
  MatSetValuesBlocked(matrix, 1, &row, 1, &column, values, INSERT_VALUES);
}

void shell_linear_fill(const Linear *linear, double complex mass, double terms, Mat matrix) {
  const bool mass_only = terms == 0;
  Assembly assembly = shell_assembly_create(linear, mass, terms);
  for (int block = 0; block < linear->count; block++)
    FOR_NEIGHBOURS(other, linear, block) {
      const Shape shape = shape_of(linear, block, other, mass_only);
      if (shape == EMPTY)
        continue;
      const Entries entries =
          shell_entries_between(&assembly, linear->blocks[block], linear->blocks[other]);
      for (int p = 0; p < linear->tiling.pieces; p++)
        for (int q = 0; q < linear->tiling.pieces; q++)
          if (p == q || shape == DENSE)
            set_piece(linear, entries, (int[]){block, other}, (int[]){p, q},
                      block == other && !mass_only, matrix);
    }
  MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
  shell_assembly_destroy(&assembly);
}
