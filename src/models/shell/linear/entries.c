#include "models/shell/linear/entries.h"

#include "models/shell/linear/dense.h"
#include "models/shell/linear/scales.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool same(Block a, Block b) {
  return a.variable == b.variable && a.l == b.l;
}

// A coupling joins the first variables of two fields: a scalar, or the poloidal flow.
static bool couples(const Linear *linear, const NacreCoupling *coupling, Block row, Block column) {
  const Field *fields = linear->physics->fields;
  return row.l == column.l && coupling->to != coupling->from &&
         fields[coupling->to].variable == row.variable &&
         fields[coupling->from].variable == column.variable;
}

static bool ties_variables(const Linear *linear, Block row, Block column) {
  const Physics *physics = linear->physics;
  bool tied = same(row, column);
  for (int k = 0; k < physics->coupling_count; k++)
    tied |= couples(linear, &physics->couplings[k].shown, row, column);
  for (int k = 0; k < physics->linear_count && abs(row.l - column.l) <= 1; k++)
    tied |= physics->linear_terms[k]->ties(physics->linear_terms[k]->data, row, column);
  return tied;
}

bool shell_are_tied(const Linear *linear, Block row, Block column) {
  bool tied = false;
  if (row.boundary && column.boundary) {
    tied = row.boundary == column.boundary && row.l == column.l;
  } else if (row.boundary) {
    for (int p = 0; p < row.boundary->probe_count; p++)
      tied |= same(column, (Block){row.boundary->probes[p].variable, row.l});
  } else if (column.boundary) {
    for (int j = 0; j < shell_block_size(linear, column); j++) {
      const WallUnknown *z = &column.boundary->unknowns[column.first + j];
      tied |= z->is_offset && ties_variables(linear, row, (Block){z->variable, column.l});
    }
  } else {
    tied = ties_variables(linear, row, column);
  }
  return tied;
}

static Entries entries_create(int rows) {
  return (Entries){nacre_matrix_create(rows, rows + 2), nacre_matrix_create(rows, rows + 2)};
}

static Entries cleared(Entries entries) {
  const size_t bytes = sizeof(double) * entries.real.rows * entries.real.columns;
  memset(entries.real.entry, 0, bytes);
  memset(entries.imaginary.entry, 0, bytes);
  return entries;
}

Assembly shell_assembly_create(const Linear *linear, double complex mass, double terms) {
  return (Assembly){linear,
                    mass,
                    terms,
                    shell_equation_create(linear->operators),
                    entries_create(linear->rows),
                    entries_create(linear->rows)};
}

void shell_assembly_destroy(Assembly *assembly) {
  shell_equation_destroy(&assembly->equation);
  free(assembly->result.real.entry);
  free(assembly->result.imaginary.entry);
  free(assembly->of_variables.real.entry);
  free(assembly->of_variables.imaginary.entry);
}

static bool has_drag(const Physics *physics) {
  bool found = false;
  for (int k = 0; k < physics->coupling_count; k++)
    found |=
        physics->couplings[k].shown.to == VELOCITY && physics->couplings[k].shown.from == VELOCITY;
  return found;
}

// A magnetic field along the axis resists a rotation about any other.
static bool turns_freely(const Linear *linear) {
  const Physics *physics = linear->physics;
  if (shell_hartmann_number(physics) == 0)
    return shell_conserves_momentum(physics);
  return linear->m == 0 && !physics->no_slip[INNER] && !physics->no_slip[OUTER] &&
         !has_drag(physics);
}

// A free shell's rigid rotations are neutral whatever the buoyancy. A strong brake on the angular
// momentum moves their eigenvalues far to the left, and leaves all others where they were.
static void brake_rotation(const Linear *linear, NacreMatrix terms) {
  const NacreRadial *radial = &linear->operators->radial;
  const double rate = pow(radial->nr, 4) + 100 * linear->physics->rotation;
  double inertia = 0;
  for (int k = 0; k < radial->nr; k++)
    inertia += radial->weight[k] * pow(radial->r[k], 4);
  for (int j = 1; j <= linear->rows; j++) {
    double momentum = 0;
    for (int k = 0; k < radial->nr; k++)
      momentum += radial->weight[k] * pow(radial->r[k], 2) *
                  nacre_matrix_row(linear->operators->of[TOROIDAL].order[0], k)[j];
    for (int i = 0; i < linear->rows; i++)
      nacre_matrix_row(terms, i)[j] -= rate * pow(radial->r[i + 1], 2) * momentum / inertia;
  }
}

// u_r = l(l+1) W/r²
static void add_coupling(const Linear *linear, const NacreCoupling *coupling, int l,
                         NacreMatrix real) {
  for (int i = 1; i <= linear->rows; i++) {
    const double r = linear->operators->radial.r[i];
    nacre_matrix_row(real, i - 1)[i] +=
        coupling->coefficient(coupling->data, linear->physics, l, r) *
        (coupling->from == VELOCITY ? l * (l + 1.0) / (r * r) : 1);
  }
}

static Entries between_variables(Assembly *a, Block row, Block column) {
  const Linear *linear = a->linear;
  const Physics *physics = linear->physics;
  const Entries out = cleared(a->of_variables);
  const bool own = same(row, column);
  if (own)
    shell_fill_equation(physics, linear->operators, row.variable, row.l, linear->whole,
                        (Equation){a->equation.mass, out.real});
  if (own && linear->whole && row.variable == TOROIDAL && row.l == 1 && turns_freely(linear))
    brake_rotation(linear, out.real);
  for (int k = 0; k < physics->coupling_count; k++)
    if (couples(linear, &physics->couplings[k].shown, row, column))
      add_coupling(linear, &physics->couplings[k].shown, row.l, out.real);
  for (int k = 0; k < physics->linear_count; k++) {
    const LinearTerm *term = physics->linear_terms[k];
    if (term->ties(term->data, row, column))
      term->add(term->data, linear, row, column, out);
  }
  const double terms = a->terms, real = own * creal(a->mass), imaginary = own * cimag(a->mass);
  for (int at = 0; at < out.real.rows * out.real.columns; at++) {
    out.real.entry[at] = terms * out.real.entry[at] + real * a->equation.mass.entry[at];
    out.imaginary.entry[at] =
        terms * out.imaginary.entry[at] + imaginary * a->equation.mass.entry[at];
  }
  return out;
}

// An offset acts on a variable's row as the datum that it adds to does.
static Entries from_boundary(Assembly *a, Block row, Block column) {
  const Entries out = cleared(a->result);
  for (int j = 0; j < shell_block_size(a->linear, column); j++) {
    const WallUnknown *z = &column.boundary->unknowns[column.first + j];
    if (!z->is_offset)
      continue;
    const Entries of = between_variables(a, row, (Block){z->variable, column.l});
    const int datum = z->wall * (a->linear->rows + 1);
    for (int i = 0; i < a->linear->rows; i++) {
      nacre_matrix_row(out.real, i)[j + 1] = nacre_matrix_row(of.real, i)[datum];
      nacre_matrix_row(out.imaginary, i)[j + 1] = nacre_matrix_row(of.imaginary, i)[datum];
    }
  }
  return out;
}

// How much a probe changes with number j of a block.
static double influence(const Linear *linear, WallProbe probe, Block block, int j) {
  const NacreMatrix matrix = linear->operators->of[probe.variable].order[probe.derivative];
  const double *row = nacre_matrix_row(matrix, probe.wall * (matrix.rows - 1));
  if (!block.boundary)
    return probe.variable == block.variable ? row[j + 1] : 0;
  const WallUnknown *z = &block.boundary->unknowns[block.first + j];
  return z->is_offset && z->variable == probe.variable ? row[z->wall * (matrix.columns - 1)] : 0;
}

static Entries of_boundary(Assembly *a, Block row, Block column) {
  const Boundary *b = row.boundary;
  const Entries out = cleared(a->result);
  NacreMatrix equations = nacre_matrix_create(b->unknown_count, b->unknown_count + b->probe_count);
  b->equations(b->data, a->linear->physics, row.l, equations);
  for (int i = 0; i < shell_block_size(a->linear, row); i++) {
    const double *equation = nacre_matrix_row(equations, row.first + i);
    const int data = !column.boundary; // A variable's column has one at each end.
    for (int j = -data; j < shell_block_size(a->linear, column) + data; j++) {
      double sum = column.boundary ? equation[column.first + j] : 0;
      for (int p = 0; p < b->probe_count; p++)
        sum += equation[b->unknown_count + p] * influence(a->linear, b->probes[p], column, j);
      const bool has_mass = column.boundary && row.first + i == column.first + j &&
                            b->unknowns[row.first + i].evolves;
      nacre_matrix_row(out.real, i)[j + 1] = a->terms * sum + has_mass * creal(a->mass);
      nacre_matrix_row(out.imaginary, i)[j + 1] = has_mass * cimag(a->mass);
    }
  }
  free(equations.entry);
  return out;
}

Entries shell_entries_between(Assembly *assembly, Block row, Block column) {
  return row.boundary      ? of_boundary(assembly, row, column)
         : column.boundary ? from_boundary(assembly, row, column)
                           : between_variables(assembly, row, column);
}

void shell_add_datum(Assembly *assembly, Block column, int wall, double complex value,
                     double complex *vector) {
  const Linear *linear = assembly->linear;
  const int datum = wall * (linear->rows + 1);
  for (int k = 0; k < linear->count; k++) {
    const Block row = linear->blocks[k];
    if (!shell_are_tied(linear, row, column))
      continue;
    const Entries entries = shell_entries_between(assembly, row, column);
    for (int i = 0; i < shell_block_size(linear, row); i++)
      vector[linear->start[k] + i] += value / linear->unit[k] *
                                      CMPLX(nacre_matrix_row(entries.real, i)[datum],
                                            nacre_matrix_row(entries.imaginary, i)[datum]);
  }
}

void shell_apply_row(Assembly *assembly, int block, const double complex *in, double complex *out) {
  const Linear *linear = assembly->linear;
  const Block row = linear->blocks[block];
  FOR_NEIGHBOURS(other, linear, block) {
    if (!shell_are_tied(linear, row, linear->blocks[other]))
      continue;
    const Entries entries = shell_entries_between(assembly, row, linear->blocks[other]);
    const double scale = linear->unit[other] / linear->unit[block];
    for (int imaginary = 0; imaginary <= 1; imaginary++) {
      const NacreMatrix part = imaginary ? entries.imaginary : entries.real;
      shell_add_product((NacreMatrix){shell_block_size(linear, row),
                                      shell_block_size(linear, linear->blocks[other]), part.stride,
                                      part.entry + 1},
                        imaginary ? I * scale : scale, in + linear->start[other],
                        out + linear->start[block]);
    }
  }
}
