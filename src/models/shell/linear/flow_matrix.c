#include "models/shell/linear/flow_matrix.h"

#include "models/shell/linear/entries.h"
#include "nacre/text.h"

// Time steps mostly solve, which is a third faster with PETSc's own kernel for a side of 14.
enum { PIECE_SIDE = 14 };

Tiling shell_tiling(int rows, int m) {
  const int parts = m ? 2 : 1, most = PIECE_SIDE / parts, pieces = (rows + most - 1) / most;
  return (Tiling){parts, pieces, (rows + pieces - 1) / pieces * pieces};
}

double shell_flow_matrix_bytes(int nr, int m, int lmax) {
  const Tiling tiling = shell_tiling(nr - 2, m);
  const double side = tiling.parts * tiling.stride;
  return 8 * side * side * (lmax + 1 - m) * 3;
}

static Mat create_matrix(const Linear *linear, Tiling tiling) {
  const int pieces = tiling.pieces;
  const int size = nacre_int((int64_t)linear->count * tiling.stride * tiling.parts);
  NACRE_SCOPED PetscInt *counts = nacre_alloc((size_t)linear->count * pieces, sizeof *counts);
  for (int block = 0; block < linear->count; block++)
    FOR_NEIGHBOURS(other, linear, block)
      for (int p = 0;
           p < pieces && shell_are_tied(linear, linear->blocks[block], linear->blocks[other]); p++)
        counts[block * pieces + p] += pieces;
  Mat matrix;
  MatCreateSeqBAIJ(PETSC_COMM_SELF, size / linear->count / pieces, size, size, 0, counts, &matrix);
  MatSetOption(matrix, MAT_ROW_ORIENTED, PETSC_FALSE);
  return matrix;
}

// Gives PETSc one piece, by columns. Rows that stand for nothing have 1 on the diagonal.
static void set_piece(Tiling tiling, Entries entries, const int block[2], const int piece[2],
                      Mat matrix) {
  const int parts = tiling.parts, radii = tiling.stride / tiling.pieces, side = parts * radii;
  const int top = piece[0] * radii, left = piece[1] * radii, rows = entries.real.rows;
  double values[PIECE_SIDE * PIECE_SIDE];
  for (int j = 0; j < radii; j++)
    for (int i = 0; i < radii; i++) {
      const bool used = top + i < rows && left + j < rows;
      const double real = used ? nacre_matrix_row(entries.real, top + i)[left + j + 1]
                               : block[0] == block[1] && top + i == left + j;
      double *at = values + (ptrdiff_t)parts * (j * side + i);
      at[0] = real;
      if (parts == 1)
        continue;
      at[1] = used ? nacre_matrix_row(entries.imaginary, top + i)[left + j + 1] : 0;
      at[side] = -at[1];
      at[side + 1] = real;
    }
  PetscInt row = block[0] * tiling.pieces + piece[0], column = block[1] * tiling.pieces + piece[1];
  MatSetValuesBlocked(matrix, 1, &row, 1, &column, values, INSERT_VALUES);
}

Mat shell_flow_matrix(const Linear *linear, double weight) {
  const Tiling tiling = shell_tiling(linear->rows, linear->m);
  Mat matrix = create_matrix(linear, tiling);
  Assembly assembly = shell_assembly_create(linear, 1, -weight);
  for (int block = 0; block < linear->count; block++)
    FOR_NEIGHBOURS(other, linear, block) {
      if (!shell_are_tied(linear, linear->blocks[block], linear->blocks[other]))
        continue;
      const Entries entries =
          shell_entries_between(&assembly, linear->blocks[block], linear->blocks[other]);
      for (int p = 0; p < tiling.pieces; p++)
        for (int q = 0; q < tiling.pieces; q++)
          set_piece(tiling, entries, (int[]){block, other}, (int[]){p, q}, matrix);
    }
  MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
  shell_assembly_destroy(&assembly);
  return matrix;
}
