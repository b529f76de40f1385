// The linear problem in a steady field B₀ along z. The emf u × B₀ and the force J × B₀/(E Pm) both
// have the form of the Coriolis force. The current's potentials are T and -ΔP.
#include "models/shell/magnetic/magnetic.h"
#include "models/shell/terms/coriolis.h"

#include <math.h>
#include <stdlib.h>

static bool is_magnetic(const Magnetic *magnetic, Block block) {
  return !block.boundary && (block.variable == magnetic->variable + POLOIDAL ||
                             block.variable == magnetic->variable + TOROIDAL);
}

// The flow's block that has the same place in a cross product: a curl swaps the potentials.
static Block as_flow(const Magnetic *magnetic, Block block) {
  return is_magnetic(magnetic, block) ? (Block){block.variable == magnetic->variable, block.l}
                                      : block;
}

static bool ties(const void *data, Block row, Block column) {
  const Magnetic *magnetic = data;
  const bool emf = is_magnetic(magnetic, row) && shell_is_flow(column);
  const bool force = shell_is_flow(row) && is_magnetic(magnetic, column) && !magnetic->kinematic;
  return (emf || force) &&
         shell_coriolis_ties(NULL, as_flow(magnetic, row), as_flow(magnetic, column));
}

// Adds what `of_current` does to -ΔP at the interior radii, as entries for P.
static void add_for_potential(const Operators *o, int l, NacreMatrix of_current, NacreMatrix out) {
  for (int i = 0; i < out.rows; i++)
    for (int k = 1; k <= out.rows; k++) {
      const double entry = nacre_matrix_row(of_current, i)[k];
      nacre_matrix_row(out, i)[k] += entry * l * (l + 1.0) / pow(o->radial.r[k], 2);
      for (int j = 0; j < out.columns && entry != 0; j++)
        nacre_matrix_row(out, i)[j] -= entry * nacre_matrix_row(o->whole_second, k - 1)[j];
    }
}

static void add(const void *data, const Linear *linear, Block row, Block column, Entries out) {
  const Magnetic *magnetic = data;
  const double strength = magnetic->steady[2] * (shell_is_flow(row) ? magnetic->lorentz : 1);
  if (column.variable != magnetic->variable) {
    shell_add_cross_axis(linear, strength, as_flow(magnetic, row), as_flow(magnetic, column), out);
    return;
  }
  const Entries of_current = {nacre_matrix_create(out.real.rows, out.real.columns),
                              nacre_matrix_create(out.real.rows, out.real.columns)};
  shell_add_cross_axis(linear, strength, row, as_flow(magnetic, column), of_current);
  add_for_potential(linear->operators, column.l, of_current.real, out.real);
  add_for_potential(linear->operators, column.l, of_current.imaginary, out.imaginary);
  free(of_current.real.entry);
  free(of_current.imaginary.entry);
}

// An Alfvén wave of wavenumber k has a frequency of at most v k, and decays at (1 + η) k²/2.
static double frequency(const void *data, const Physics *physics, double decay_rate) {
  (void)physics;
  const Magnetic *magnetic = data;
  const double speed = fabs(magnetic->steady[2]) * sqrt(magnetic->lorentz);
  return speed * sqrt(2 * fabs(decay_rate) / (1 + magnetic->diffusivity));
}

void shell_add_axial_field(Physics *physics, const Magnetic *magnetic) {
  LinearTerm term = {.ties = ties, .add = add, .data = magnetic};
  if (!magnetic->kinematic) {
    term.frequency = frequency;
    term.hartmann = fabs(magnetic->steady[2]) * sqrt(magnetic->lorentz / magnetic->diffusivity);
  }
  shell_add_linear_term(physics, nacre_physics_keep(physics, &term, sizeof term));
}
