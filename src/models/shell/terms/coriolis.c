// The Coriolis force: F = u × 2Ω, with Ω = ẑ/E.
//
// On the grid it costs nothing, as advection_real.c adds 2Ω to the vorticity. In harmonics, with
// c_l = ε_lm and the names of velocity.c, it is
//
//   ∂Z/∂t ∋ (2Ω/L) [im Z + (l²-1) c_l (∂/∂r - l/r) W_l-1 + l(l+2) c_l+1 (∂/∂r + (l+1)/r) W_l+1]
//   ∂Y/∂t ∋ (2Ω/L) [im Y + the same with Z for W]
//
// Each derivative is the one that the grid's products meet, so the two forms agree to round-off.
#include "models/shell/terms/coriolis.h"

#include "models/shell/terms/terms.h"
#include "sphere/harmonics.h"

#include <math.h>
#include <stdlib.h>

// clang-format off
static const NacreKey keys[] = {
  {"physics.ekman", NACRE_REAL, "Ekman number nu/(Omega D^2), or .inf for no rotation",
   .range = "(0, inf]", FLOWS},
  {"physics.ekman_2omega", NACRE_REAL, "Ekman number nu/(2 Omega D^2), in place of ekman",
   .range = "(0, inf]", FLOWS},
  {"time.coriolis", NACRE_CHOICE, "Implicit allows far longer steps in slow flows, but needs memory",
   .choices = "explicit implicit", .fallback = "explicit", EVOLVE},
  {0}};
// clang-format on

double shell_rotation(const NacreCase *c) {
  return 1 / nacre_case_number_or(c, "physics.ekman",
                                  2 * nacre_case_number_or(c, "physics.ekman_2omega", INFINITY));
}

bool shell_rotates(const NacreCase *c) {
  return shell_rotation(c) > 0;
}

void shell_require_rotation(NacreCase *c, const char *key) {
  if (nacre_case_has(c, "%s", key) && !shell_rotates(c))
    nacre_case_refuse(c, key, "takes its time scale from the rotation, and there is no rotation");
}

void shell_check_frequency(NacreCase *c, const char *block) {
  if (nacre_case_has(c, "%s.frequency", block))
    shell_refuse_any(c, block, "angular_frequency", "conflicts with the frequency: give only one");
  if (!shell_rotates(c))
    shell_refuse_any(c, block, "frequency",
                     "is in units of the rotation rate, and there is no rotation: give "
                     "angular_frequency instead");
}

double shell_given_frequency(const NacreCase *c, const char *block) {
  return shell_real_or_zero(c, block, "frequency") * shell_rotation(c) +
         shell_real_or_zero(c, block, "angular_frequency");
}

static void check(NacreCase *c) {
  if (nacre_case_has(c, "physics.ekman") && nacre_case_has(c, "physics.ekman_2omega"))
    nacre_case_refuse(c, "physics.ekman_2omega",
                      "conflicts with physics.ekman, which is twice it: give only one");
  if (!nacre_case_has(c, "physics.ekman") && !nacre_case_has(c, "physics.ekman_2omega"))
    nacre_case_refuse(c, NULL,
                      "physics.ekman or physics.ekman_2omega is needed; .inf means no rotation");
  if (!shell_rotates(c) && nacre_case_is(c, "time.coriolis", "implicit"))
    nacre_case_refuse(c, "time.coriolis", "has no effect without rotation: remove it");
}

bool shell_coriolis_ties(const void *data, Block row, Block column) {
  (void)data;
  return shell_is_flow(row) && shell_is_flow(column) &&
         abs(row.l - column.l) == (row.variable != column.variable);
}

static void add_own_degree(const Linear *linear, double strength, Block block,
                           NacreMatrix imaginary) {
  const Operators *o = linear->operators;
  const double L = block.l * (block.l + 1.0), *r = o->radial.r;
  const double spin = strength * linear->m;
  for (int i = 0; i < imaginary.rows; i++) {
    double *out = nacre_matrix_row(imaginary, i);
    const double *open = nacre_matrix_row(linear->open_derivative, i);
    const double *whole = nacre_matrix_row(linear->whole_derivative, i);
    const double *both = nacre_matrix_row(linear->both_derivatives, i);
    if (block.variable == TOROIDAL)
      out[i + 1] += spin / L;
    else
      for (int j = 0; j < imaginary.columns; j++)
        out[j] += spin * (whole[j] / r[i + 1] - open[j] / r[j] - both[j] / L); // Y/L
  }
}

static void add_next_degree(const Linear *linear, double strength, Block row, Block column,
                            NacreMatrix real) {
  const double l = row.l;
  const bool below = column.l < row.l;
  const double factor = strength * (below ? (l - 1) / l : (l + 2) / (l + 1)) *
                        nacre_harmonic_coupling(below ? row.l : column.l, linear->m);
  const NacreMatrix derivative =
      column.variable == POLOIDAL ? linear->whole_derivative : linear->open_derivative;
  for (int i = 0; i < real.rows; i++) {
    double *out = nacre_matrix_row(real, i);
    for (int j = 0; j < real.columns; j++)
      out[j] += factor * nacre_matrix_row(derivative, i)[j];
    out[i + 1] += factor * (below ? -l : l + 1) / linear->operators->radial.r[i + 1];
  }
}

void shell_add_cross_axis(const Linear *linear, double strength, Block row, Block column,
                          Entries out) {
  if (row.l == column.l)
    add_own_degree(linear, strength, row, out.imaginary);
  else
    add_next_degree(linear, strength, row, column, out.real);
}

static void add(const void *data, const Linear *linear, Block row, Block column, Entries out) {
  (void)data;
  shell_add_cross_axis(linear, 2 * linear->physics->rotation, row, column, out);
}

static void describe(const NacreCase *c, Physics *physics) {
  static const LinearTerm linear = {shell_coriolis_ties, add};
  physics->rotation = shell_rotation(c);
  if (physics->rotation > 0)
    shell_add_linear_term(physics, &linear);
}

const NacreTerm shell_coriolis_term = {"coriolis", keys, check, describe};
