#include "models/shell/step/implicit.h"

#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

// For each degree: the matrix from Y to W, and then each variable's solve.
struct Implicit {
  double *matrices;
  bool open_walls;
};

static NacreMatrix matrix_at(const Shell *s, const NacrePanel *panel, int position) {
  const int n = s->layout.rows;
  const size_t number = (size_t)panel->degree * (1 + s->physics->variable_count) + position;
  return (NacreMatrix){n, n + 2, n + 2, s->implicit->matrices + number * n * (n + 2)};
}

NacreMatrix shell_solve_matrix(const Shell *s, const NacrePanel *panel, int variable) {
  return matrix_at(s, panel, 1 + variable);
}

NacreMatrix shell_potential_matrix(const Shell *s, const NacrePanel *panel) {
  return matrix_at(s, panel, 0);
}

NacreSpan shell_implicit_span(const Shell *s, const NacrePanel *panel) {
  return (NacreSpan){(char *)matrix_at(s, panel, 0).entry,
                     (char *)matrix_at(s, panel, 1 + s->physics->variable_count).entry};
}

double shell_implicit_memory(const NacreLayout *layout, int variables, int radial_rank) {
  return 8.0 * nacre_layout_degree_count(layout, radial_rank) * (1 + variables) * layout->rows *
         layout->sphere.nr;
}

// Adds factor × the inner columns of `matrix` × the two wall columns of `of` to its own.
static void add_to_wall_columns(NacreMatrix matrix, double factor, NacreMatrix of) {
  const int n = matrix.rows;
  for (int i = 0; i < n; i++) {
    double *row = nacre_matrix_row(matrix, i);
    for (int j = 0; j < n; j++) {
      row[0] += factor * row[j + 1] * nacre_matrix_row(of, j)[0];
      row[n + 1] += factor * row[j + 1] * nacre_matrix_row(of, j)[n + 1];
    }
  }
}

static void invert_mass(NacreMatrix mass, NacreMatrix out) {
  for (int i = 0; i < out.rows; i++)
    nacre_matrix_row(out, i)[i + 1] = 1;
  nacre_matrix_divide(nacre_matrix_inner_columns(out), nacre_matrix_inner_columns(mass));
  add_to_wall_columns(out, -1, mass);
}

Implicit *shell_implicit_create(const Shell *s) {
  Shell with = *s;
  Implicit *implicit = with.implicit = nacre_alloc(1, sizeof *implicit);
  implicit->matrices = nacre_alloc(
      (size_t)shell_implicit_memory(&s->layout, s->physics->variable_count, s->layout.radial_rank),
      1);
  implicit->open_walls = shell_has_open_walls(s->physics);
  Equation equation = shell_equation_create(&s->operators);
  FOR_PANELS(panel, s)
    if (shell_starts_degree(s, panel)) {
      shell_fill_equation(s->physics, &s->operators, POLOIDAL, panel->l, false, equation);
      invert_mass(equation.mass, matrix_at(&with, panel, 0));
    }
  shell_equation_destroy(&equation);
  return implicit;
}

void shell_implicit_destroy(Implicit *implicit) {
  free(implicit->matrices);
  free(implicit);
}

// With mass M and weighted terms A, the interior's matrix is K = M (M - A)⁻¹ = 1 + A (M - A)⁻¹. In
// the second form its round-off shrinks with the step, instead of piling up over many small ones.
// If diffusion is `stiff`, though, K is small and that sum would cancel. The data's columns are
// M - K (M - A), of the wall columns. The equation is used up.
static void invert(Equation equation, double weight, bool stiff, NacreMatrix out) {
  const int n = out.rows;
  for (int i = 0; i < n; i++) {
    const double *a = nacre_matrix_row(equation.terms, i);
    double *m = nacre_matrix_row(equation.mass, i), *row = nacre_matrix_row(out, i);
    for (int j = 0; j < n + 2; j++) {
      row[j] = stiff ? m[j] : weight * a[j];
      m[j] -= weight * a[j];
    }
  }
  nacre_matrix_divide(nacre_matrix_inner_columns(out), nacre_matrix_inner_columns(equation.mass));
  add_to_wall_columns(out, -1, equation.mass);
  for (int i = 0; i < n; i++)
    nacre_matrix_row(out, i)[i + 1] += !stiff;
}

void shell_implicit_factor(const Shell *s, int first, double weight) {
  Equation equation = shell_equation_create(&s->operators);
  FOR_PANELS(panel, s)
    for (int v = first; v < s->physics->variable_count && shell_starts_degree(s, panel); v++) {
      shell_fill_equation(s->physics, &s->operators, v, panel->l, false, equation);
      const Field *field = shell_field_of(s->physics, v);
      const bool stiff = weight * field->diffusivity * shell_hyper_factor(field, panel->l) > 1;
      invert(equation, weight, stiff, shell_solve_matrix(s, panel, v));
    }
  shell_equation_destroy(&equation);
}

void shell_profile(const Shell *s, const NacrePanel *panel, int variable, double *profile,
                   NacreLookahead *ahead) {
  const double *column = shell_column(s, variable, panel);
  const size_t width = panel->width, last = (s->layout.rows + 1) * width;
  if (s->physics->variables[variable].is_vorticity) {
    memcpy(profile, column, width * sizeof *profile);
    memcpy(profile + last, column + last, width * sizeof *profile);
    const NacreMatrix to_potential = shell_potential_matrix(s, panel);
    if (s->implicit->open_walls)
      nacre_matrix_apply_ahead(to_potential, panel->width, column, profile + width, ahead);
    else
      nacre_matrix_apply_ahead(nacre_matrix_inner_columns(to_potential), panel->width,
                               column + width, profile + width, ahead);
  } else {
    memcpy(profile + width, column + width, (last - width) * sizeof *profile);
    nacre_matrix_apply_to_ends(s->operators.of[variable].order[0], panel->width, column, profile);
  }
}

double *shell_vorticity_of(const Shell *s, const NacrePanel *panel, const double *profile,
                           double *y, NacreLookahead *ahead) {
  const int width = panel->width;
  nacre_matrix_apply_ahead(s->operators.whole_second, width, profile, y, ahead);
  for (int i = 0; i < s->layout.rows; i++) {
    const double r = s->operators.radial.r[i + 1], k2 = panel->l * (panel->l + 1.0) / (r * r);
    for (int at = i * width; at < (i + 1) * width; at++)
      y[at] = k2 * profile[width + at] - y[at];
  }
  return y;
}

void shell_add_profile(const Shell *s, const NacrePanel *panel, int variable,
                       const double *column) {
  NACRE_SCOPED double *work = shell_alloc_panel(s->layout.rows);
  const double *added = s->physics->variables[variable].is_vorticity
                            ? shell_vorticity_of(s, panel, column, work, NULL)
                            : column + panel->width;
  double *state = shell_interior(s, variable, panel);
  for (int at = 0; at < s->layout.rows * panel->width; at++)
    state[at] += added[at];
}
