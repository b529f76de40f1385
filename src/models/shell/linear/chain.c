// With c_l = ε_lm and the names of equations.c, the terms beside diffusion are
//
//   ∂Z/∂t ∋ (2Ω/L) [im Z + (l²-1) c_l (∂/∂r - l/r) W_l-1 + l(l+2) c_l+1 (∂/∂r + (l+1)/r) W_l+1]
//   ∂Y/∂t ∋ (2Ω/L) [im Y + the same with Z for W] + g (Ra/Pr) T
//   ∂T/∂t ∋ -(L/r²) W dT₀/dr
//
// Each derivative is the one that the grid's products meet, so the Coriolis force here equals the
// explicit one to round-off.
#include "models/shell/linear/chain.h"

#include "models/shell/equations.h"
#include "sphere/harmonics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// PETSc inverts diagonal blocks in plain loops, and gives all else to BLAS. Cutting a link into
// pieces leaves little to the loops. Eigenproblems factor often, and are fastest with large pieces.
// Time steps mostly solve, which is a third faster with PETSc's own kernel for blocks of 14.
enum { BLOCK_SIDE = 32, STEPPING_BLOCK_SIDE = 14 };

static Blocks blocks_of(int rows, int m, bool convects) {
  const int parts = m || convects ? 2 : 1;
  const int most = (convects ? BLOCK_SIDE : STEPPING_BLOCK_SIDE) / parts;
  const int pieces = (rows + most - 1) / most;
  return (Blocks){parts, pieces, (rows + pieces - 1) / pieces * pieces};
}

double shell_chain_bytes(int nr, int m, int lmax, int scalars) {
  const Blocks blocks = blocks_of(nr - 2, m, scalars > 0);
  const double side = blocks.parts * blocks.stride;
  return 8 * side * side * (lmax + 1 - m) * (3 + scalars * (1 + 0.5 / blocks.pieces));
}

static NacreMatrix interior_slope(const NacreRadial *radial, const NacreWalls *walls) {
  return nacre_radial_derivative(radial, walls, 1, radial->nr - 2, radial->r + 1);
}

static void add_link(Chain *chain, int field, int l) {
  const double L = l * (l + 1.0), r = chain->physics->radius[OUTER] - 0.5;
  const double energy = field == POLOIDAL ? L * (L / (r * r) + M_PI * M_PI)
                        : field == TOROIDAL
                            ? L
                            : r * r * (1 + fabs(chain->physics->scalar[field - SCALARS].buoyancy));
  chain->unit[chain->count] = chain->convects ? 1 / sqrt(energy) : 1;
  chain->links[chain->count++] = (Link){field, l};
}

Chain shell_chain_create(const Physics *physics, const Operators *operators, int m, bool symmetric,
                         int lmax, bool convects) {
  const int n = operators->radial.nr - 2, scalars = convects ? physics->scalars : 0;
  Chain chain = {physics, operators, m, convects, 0, n, blocks_of(n, m, convects)};
  const size_t most = (size_t)(lmax - m + 1) * (1 + scalars);
  chain.links = nacre_alloc(most, sizeof *chain.links);
  chain.unit = nacre_alloc(most, sizeof *chain.unit);
  for (int l = m ? m : 1; l <= lmax; l++) {
    const bool poloidal = ((l - m) % 2 == 0) == symmetric;
    for (int k = 0; poloidal && k < scalars; k++) // Before W, they cause no fill beyond it.
      add_link(&chain, SCALARS + k, l);
    add_link(&chain, poloidal ? POLOIDAL : TOROIDAL, l);
  }
  chain.open_slope = interior_slope(&operators->radial, &(NacreWalls){0});
  chain.closed_slope = interior_slope(&operators->radial, &nacre_walls_value);
  chain.both_slopes = nacre_matrix_create(n, n + 2);
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n + 2; j++)
        nacre_matrix_row(chain.both_slopes, i)[j] += nacre_matrix_row(chain.open_slope, i)[k + 1] *
                                                     nacre_matrix_row(chain.closed_slope, k)[j];
  return chain;
}

void shell_chain_destroy(Chain *chain) {
  free(chain->links);
  free(chain->unit);
  free(chain->open_slope.entry);
  free(chain->closed_slope.entry);
  free(chain->both_slopes.entry);
}

typedef enum { NONE, ITSELF, CORIOLIS, BUOYANCY } Tie;

static Tie tie_between(Link row, Link column) {
  const bool flows[] = {row.field < SCALARS, column.field < SCALARS};
  if (row.l == column.l)
    return row.field == column.field ? ITSELF : flows[0] != flows[1] ? BUOYANCY : NONE;
  return abs(row.l - column.l) == 1 && flows[0] && flows[1] ? CORIOLIS : NONE;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `other` is a name to declare.
#define FOR_NEIGHBOURS(other, chain, link)                                                         \
  for (int other = link > 1 + MAX_SCALARS ? link - 1 - MAX_SCALARS : 0;                            \
       other < (chain)->count && other <= link + 1 + MAX_SCALARS; other++)
// NOLINTEND(bugprone-macro-parentheses)

// Whether a tie fills all the blocks between two links, or only the diagonal ones.
static bool is_dense(Tie tie, Link row, bool mass_only) {
  return mass_only ? row.field == POLOIDAL : tie != BUOYANCY;
}

Mat shell_chain_matrix(const Chain *chain, bool mass_only) {
  const int pieces = chain->blocks.pieces, size = shell_chain_size(chain);
  PetscInt *blocks = nacre_alloc((size_t)chain->count * pieces, sizeof *blocks);
  for (int link = 0; link < chain->count; link++)
    FOR_NEIGHBOURS(other, chain, link) {
      Tie tie = tie_between(chain->links[link], chain->links[other]);
      for (int p = 0; p < pieces && (mass_only ? tie == ITSELF : tie != NONE); p++)
        blocks[link * pieces + p] += is_dense(tie, chain->links[link], mass_only) ? pieces : 1;
    }
  Mat matrix;
  MatCreateSeqBAIJ(PETSC_COMM_SELF, size / chain->count / pieces, size, size, 0, blocks, &matrix);
  MatSetOption(matrix, MAT_ROW_ORIENTED, PETSC_FALSE);
  free(blocks);
  return matrix;
}

// The terms between two links. Columns are numbered as in radial.h, and the walls' are unused.
typedef struct {
  NacreMatrix real, imaginary;
} Block;

// A free shell's rigid rotations are neutral whatever the buoyancy. A strong brake on the angular
// momentum moves their eigenvalues far to the left, and leaves all others where they were.
static void brake_rotation(const Chain *chain, NacreMatrix terms) {
  const NacreRadial *radial = &chain->operators->radial;
  const double rate = pow(radial->nr, 4) + 100 * chain->physics->rotation;
  double inertia = 0;
  for (int k = 0; k < radial->nr; k++)
    inertia += radial->weight[k] * pow(radial->r[k], 4);
  for (int j = 1; j <= chain->rows; j++) {
    double momentum = 0;
    for (int k = 0; k < radial->nr; k++)
      momentum += radial->weight[k] * pow(radial->r[k], 2) *
                  nacre_matrix_row(chain->operators->value[TOROIDAL], k)[j];
    for (int i = 0; i < chain->rows; i++)
      nacre_matrix_row(terms, i)[j] -= rate * pow(radial->r[i + 1], 2) * momentum / inertia;
  }
}

static void own_terms(const Chain *chain, Link link, double complex mass, double terms, Block out) {
  const double L = link.l * (link.l + 1.0), *r = chain->operators->radial.r;
  const double spin = link.field < SCALARS ? terms * 2 * chain->physics->rotation * chain->m : 0;
  shell_linear_terms(chain->physics, chain->operators, link.field, link.l, out.imaginary, out.real);
  if (chain->convects && link.field == TOROIDAL && link.l == 1 && shell_is_free(chain->physics))
    brake_rotation(chain, out.real);
  for (int i = 0; i < chain->rows; i++) {
    double *real = nacre_matrix_row(out.real, i), *imaginary = nacre_matrix_row(out.imaginary, i);
    const double *open = nacre_matrix_row(chain->open_slope, i);
    const double *closed = nacre_matrix_row(chain->closed_slope, i);
    const double *both = nacre_matrix_row(chain->both_slopes, i);
    for (int j = 1; j <= chain->rows; j++) {
      const double inertia = imaginary[j];
      const double turning = link.field == POLOIDAL
                                 ? closed[j] / r[i + 1] - open[j] / r[j] - both[j] / L // Y/L
                                 : inertia / L;
      real[j] = creal(mass) * inertia + terms * real[j];
      imaginary[j] = cimag(mass) * inertia + spin * turning;
    }
  }
}

static void coriolis_terms(const Chain *chain, Link row, Link column, double terms, Block out) {
  const double l = row.l;
  const bool below = column.l < row.l;
  const double factor = terms * 2 * chain->physics->rotation *
                        (below ? (l - 1) / l : (l + 2) / (l + 1)) *
                        nacre_harmonic_coupling(below ? row.l : column.l, chain->m);
  const NacreMatrix slope = column.field == POLOIDAL ? chain->closed_slope : chain->open_slope;
  for (int i = 0; i < chain->rows; i++) {
    double *real = nacre_matrix_row(out.real, i);
    for (int j = 1; j <= chain->rows; j++)
      real[j] = factor * nacre_matrix_row(slope, i)[j];
    real[i + 1] += factor * (below ? -l : l + 1) / chain->operators->radial.r[i + 1];
  }
}

static void buoyancy_terms(const Chain *chain, Link row, Link column, double terms, Block out) {
  const Scalar *scalar = &chain->physics->scalar[row.field + column.field - POLOIDAL - SCALARS];
  for (int i = 1; i <= chain->rows; i++) {
    const double r = chain->operators->radial.r[i], k2 = row.l * (row.l + 1.0) / (r * r);
    nacre_matrix_row(out.real, i - 1)[i] =
        terms * (row.field == POLOIDAL ? chain->operators->gravity[i] * scalar->buoyancy
                                       : -k2 * shell_conduction_slope(chain->physics, scalar, r));
  }
}

// Gives PETSc one of its blocks, by columns. Padding has `spare` on its diagonal.
static void set_piece(const Chain *chain, Block block, const int link[2], const int piece[2],
                      double spare, Mat matrix) {
  const int parts = chain->blocks.parts, pieces = chain->blocks.pieces;
  const int radii = chain->blocks.stride / pieces, side = parts * radii;
  const int top = piece[0] * radii, left = piece[1] * radii;
  const double scale = chain->unit[link[1]] / chain->unit[link[0]];
  double values[BLOCK_SIDE * BLOCK_SIDE];
  for (int j = 0; j < radii; j++)
    for (int i = 0; i < radii; i++) {
      const bool used = top + i < chain->rows && left + j < chain->rows;
      const double real = used ? scale * nacre_matrix_row(block.real, top + i)[left + j + 1]
                               : spare * (top + i == left + j);
      double *at = values + (ptrdiff_t)parts * (j * side + i);
      at[0] = real;
      if (parts == 1)
        continue;
      at[1] = used ? scale * nacre_matrix_row(block.imaginary, top + i)[left + j + 1] : 0;
      at[side] = -at[1];
      at[side + 1] = real;
    }
  PetscInt row = link[0] * pieces + piece[0], column = link[1] * pieces + piece[1];
  MatSetValuesBlocked(matrix, 1, &row, 1, &column, values, INSERT_VALUES);
}

void shell_chain_fill(const Chain *chain, double complex mass, double terms, Mat matrix) {
  const int n = chain->rows;
  const bool mass_only = terms == 0;
  Block block = {nacre_matrix_create(n, n + 2), nacre_matrix_create(n, n + 2)};
  for (int link = 0; link < chain->count; link++)
    FOR_NEIGHBOURS(other, chain, link) {
      const Link row = chain->links[link], column = chain->links[other];
      const Tie tie = tie_between(row, column);
      if (mass_only ? tie != ITSELF : tie == NONE)
        continue;
      memset(block.real.entry, 0, sizeof(double) * n * (n + 2));
      memset(block.imaginary.entry, 0, sizeof(double) * n * (n + 2));
      if (tie == ITSELF)
        own_terms(chain, row, mass, terms, block);
      else
        (tie == CORIOLIS ? coriolis_terms : buoyancy_terms)(chain, row, column, terms, block);
      for (int p = 0; p < chain->blocks.pieces; p++)
        for (int q = 0; q < chain->blocks.pieces; q++)
          if (p == q || is_dense(tie, row, mass_only))
            set_piece(chain, block, (int[]){link, other}, (int[]){p, q},
                      tie == ITSELF && !mass_only, matrix);
    }
  MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
  free(block.real.entry);
  free(block.imaginary.entry);
}
