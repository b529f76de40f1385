#include "models/shell/start/shapes.h"

#include "models/shell/files/wall_map.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/project.h"
#include "models/shell/step/recipes.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

void shell_copy_row(const Shell *s, Rows from, Rows to) {
  FOR_PANELS(panel, s)
    memcpy(shell_row(s, to, panel), shell_row(s, from, panel), panel->width * sizeof(double));
}

void shell_set_conduction(const Shell *s, int field) {
  const int variable = s->physics->fields[field].variable;
  memset(s->state[variable], 0, s->layout.field_size * sizeof(double));
  FOR_PANELS(panel, s)
    for (ptrdiff_t i = 0; i < s->layout.rows && panel->l == 0; i++)
      shell_interior(s, variable, panel)[i * panel->width] =
          nacre_physics_conduction(s->physics, field, s->operators.radial.r[i + 1]);
}

double shell_bump(const Shell *s, int i) {
  const double *r = s->operators.radial.r;
  return pow(1 - pow(2 * r[i] - r[0] - r[s->layout.sphere.nr - 1], 2), 3);
}

void shell_add_harmonics(const Shell *s, const char *key, double factor, Rows to) {
  const NacreCase *c = s->run->input;
  for (int k = 0; k < nacre_case_length(c, "%s", key); k++) {
    const int l = (int)nacre_case_integer(c, "%s[%d].l", key, k);
    const int m = (int)nacre_case_integer(c, "%s[%d].m", key, k);
    const double coefficient =
        nacre_harmonic_from_schmidt(l, m) * nacre_case_real(c, "%s[%d].amplitude", key, k);
    FOR_PANELS(panel, s)
      if (shell_find_mode(panel, l, m) >= 0)
        shell_row(s, to, panel)[shell_find_mode(panel, l, m)] += coefficient * factor;
  }
}

static void add_map(const Shell *s, const char *key, Rows to) {
  const int lmax = s->layout.sphere.lmax, symmetry = s->layout.sphere.symmetry;
  NACRE_SCOPED double complex *harmonics = shell_wall_map(s->run->input, key, lmax, symmetry);
  FOR_PANELS(panel, s)
    for (int k = 0; k < panel->modes && harmonics; k++)
      ((double complex *)shell_row(s, to, panel))[k] +=
          harmonics[panel->m[k] / symmetry * (lmax + 1) + panel->l];
}

static void require_finite(const Shell *s, const char *key, double largest) {
  if (isinf(largest))
    nacre_case_refuse(s->run->input, NULL, "%s is not finite at every point of the grid", key);
}

// Adds a formula to `count` rows, from to.row on.
static void add_formula(const Shell *s, const Formula *formula, int wall, int count, Rows to) {
  double largest;
  NacreTransform *transform = shell_project(s, shell_formula_function, formula, 1, wall, &largest);
  require_finite(s, formula->key, largest);
  NACRE_SCOPED double *values = shell_alloc_panel(s->layout.rows);
  FOR_PANELS(panel, s) {
    nacre_transform_get(transform, panel, 1, &values);
    for (int at = 0; at < count * panel->width; at++)
      shell_row(s, to, panel)[at] += values[at];
  }
}

void shell_add_pattern_to(const Shell *s, const Pattern *pattern, Rows to) {
  if (pattern->formula)
    add_formula(s, pattern->formula, pattern->wall, 1, to);
  else if (pattern->key)
    shell_add_harmonics(s, pattern->key, 1, to);
  if (pattern->map_key)
    add_map(s, pattern->map_key, to);
}

void shell_add_scalar(const Shell *s, const Field *field, const Formula *formula) {
  add_formula(s, formula, INTERIOR, s->layout.rows,
              (Rows){s->state[field->variable], s->layout.sphere.nr, 1});
}

// The radial part is l(l+1) P/r², and that of the curl is l(l+1) T/r².
void shell_add_vector(const Shell *s, const Field *field, const VectorFormula *formula) {
  double largest;
  NacreTransform *transform =
      shell_project(s, shell_vector_function, formula, 3, INTERIOR, &largest);
  require_finite(s, field->initial_key, largest);
  const int nr = s->layout.sphere.nr;
  FOR_PANELS(panel, s) {
    NACRE_SCOPED double *poloidal = shell_alloc_panel(nr), *toroidal = shell_alloc_panel(nr),
                        *unused = shell_alloc_panel(nr);
    const int width = panel->width;
    nacre_transform_get(transform, panel, 3,
                        (double *[]){[RETURN_RADIAL] = poloidal + width,
                                     [RETURN_DIVERGENCE] = unused,
                                     [RETURN_CURL] = toroidal + width});
    const double over_L = panel->l ? 1 / (panel->l * (panel->l + 1.0)) : 0;
    for (int at = 0; at < nr * width; at++) {
      poloidal[at] *= over_L * pow(s->operators.radial.r[at / width], 2);
      toroidal[at] *= over_L;
    }
    shell_add_profile(s, panel, field->variable + POLOIDAL, poloidal);
    shell_add_profile(s, panel, field->variable + TOROIDAL, toroidal);
  }
}

bool shell_is_empty(const Shell *s, Rows first, int count) {
  int empty = true;
  FOR_PANELS(panel, s)
    for (int at = 0; at < count * panel->width; at++)
      empty &= shell_row(s, first, panel)[at] == 0;
  MPI_Allreduce(MPI_IN_PLACE, &empty, 1, MPI_INT, MPI_LAND, s->run->comm);
  return empty;
}

bool shell_field_is_empty(const Shell *s, const Field *field) {
  bool empty = true;
  for (int part = 0; part < shell_parts(field); part++)
    empty &= shell_is_empty(s, (Rows){s->state[field->variable + part], s->layout.sphere.nr, 1},
                            s->layout.rows);
  return empty;
}
