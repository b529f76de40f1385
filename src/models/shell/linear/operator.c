#include "models/shell/linear/operator.h"

#include "models/shell/linear/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double unit_of(const Linear *linear, int variable, int l) {
  const Variable *x = &linear->physics->variables[variable];
  const double L = l * (l + 1.0), r = linear->physics->radius[OUTER] - 0.5;
  const double energy = linear->physics->fields[x->field].kind == SCALAR
                            ? r * r * (1 + fabs(shell_buoyancy(linear->physics, x->field, r)))
                        : x->part == POLOIDAL ? L * (L / (r * r) + M_PI * M_PI)
                                              : L;
  return linear->whole ? 1 / sqrt(energy) : 1;
}

int shell_block_size(const Linear *linear, Block block) {
  return block.boundary
             ? (int)nacre_least(linear->rows, block.boundary->unknown_count - block.first)
             : linear->rows;
}

static void add_block(Linear *linear, Block block) {
  int count = linear->count, starts = count + 1;
  const int end = nacre_int((int64_t)linear->start[count] + shell_block_size(linear, block));
  NACRE_APPEND(linear->start, starts) = end;
  NACRE_APPEND(linear->unit, count) = unit_of(linear, block.variable, block.l);
  NACRE_APPEND(linear->blocks, linear->count) = block;
}

// A boundary belongs to the symmetry of what it probes.
static void add_boundaries(Linear *linear, int variable, int l) {
  const Physics *physics = linear->physics;
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++)
    if (b->probes[0].variable == variable && (!b->only_rotation || (l == 1 && linear->m == 0)))
      for (int first = 0; first < b->unknown_count; first += linear->rows)
        add_block(linear, (Block){variable, l, b, first});
}

static void add_degree(Linear *linear, int l, bool has_poloidal_flow) {
  const Physics *physics = linear->physics;
  for (int v = 0; v < physics->variable_count; v++) {
    const Field *field = shell_field_of(physics, v);
    if ((physics->variables[v].part == TOROIDAL) == (has_poloidal_flow != field->opposite_parity) ||
        (linear->whole ? !shell_is_linear_field(field) : v > TOROIDAL))
      continue;
    add_block(linear, (Block){v, l});
    if (linear->whole)
      add_boundaries(linear, v, l);
  }
}

Linear shell_linear_outline(const Physics *physics, int nr, int m, bool symmetric, int lmax,
                            bool whole) {
  Linear linear = {physics, NULL, m, whole, 0, nr - 2, .start = nacre_alloc(1, sizeof(int))};
  for (int l = m ? m : 1; l <= lmax; l++)
    add_degree(&linear, l, ((l - m) % 2 == 0) == symmetric);
  return linear;
}

Linear shell_linear_create(const Physics *physics, const Operators *operators, int m,
                           bool symmetric, int lmax, bool whole) {
  const NacreRadial *radial = &operators->radial;
  const int n = radial->nr - 2;
  Linear linear = shell_linear_outline(physics, radial->nr, m, symmetric, lmax, whole);
  linear.operators = operators;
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
  free(linear->start);
  free(linear->unit);
  free(linear->open_derivative.entry);
  free(linear->both_derivatives.entry);
}

int shell_first_neighbour(const Linear *linear, int block) {
  int first = block;
  while (first > 0 && linear->blocks[first - 1].l >= linear->blocks[block].l - 1)
    first--;
  return first;
}

// Y = -ΔW
static void take_vorticity(const Linear *linear, int l, const double complex *in,
                           double complex *out) {
  const Operators *o = linear->operators;
  shell_add_product(nacre_matrix_inner_columns(o->whole_second), -1, in, out);
  for (int i = 0; i < linear->rows; i++)
    out[i] += l * (l + 1.0) / (o->radial.r[i + 1] * o->radial.r[i + 1]) * in[i];
}

void shell_linear_mass(const Linear *linear, const double complex *in, double complex *out) {
  memset(out, 0, linear->start[linear->count] * sizeof *out);
  for (int k = 0; k < linear->count; k++) {
    const Block block = linear->blocks[k];
    const int start = linear->start[k];
    if (!block.boundary && linear->physics->variables[block.variable].is_vorticity)
      take_vorticity(linear, block.l, in + start, out + start);
    else
      for (int j = 0; start + j < linear->start[k + 1]; j++)
        if (!block.boundary || block.boundary->unknowns[block.first + j].evolves)
          out[start + j] = in[start + j];
  }
}

Mat shell_linear_operator(const Linear *linear, PetscErrorCode (*apply)(Mat, Vec in, Vec out),
                          void *context) {
  const int size = shell_linear_size(linear);
  Mat matrix;
  MatCreateShell(PETSC_COMM_SELF, size, size, size, size, context, &matrix);
  MatShellSetOperation(matrix, MATOP_MULT, (void (*)(void))apply);
  return matrix;
}
