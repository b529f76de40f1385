#include "models/shell/diagnostics/profiles.h"

#include "models/shell/step/implicit.h"

#include <stdlib.h>
#include <string.h>

Profiles shell_profiles_create(const Shell *s) {
  const size_t count = s->physics->variable_count;
  double **panels = nacre_alloc(3 * count, sizeof *panels);
  for (size_t k = 0; k < 3 * count; k++)
    panels[k] = shell_alloc_panel(s->layout.sphere.nr);
  const NacreRadial *radial = &s->operators.radial;
  const Profiles p = {(int)count,
                      panels,
                      panels + count,
                      panels + 2 * count,
                      shell_volume(s->physics),
                      nacre_alloc(radial->nr, sizeof(double)),
                      nacre_alloc(radial->nr, sizeof(double))};
  for (int i = 0; i < radial->nr; i++) {
    p.r_squared[i] = radial->weight[i] * (radial->r[i] * radial->r[i]);
    p.over_r_squared[i] = radial->weight[i] / (radial->r[i] * radial->r[i]);
  }
  return p;
}

void shell_profiles_destroy(Profiles *profiles) {
  for (int k = 0; k < 3 * profiles->count; k++)
    free(profiles->value[k]);
  free(profiles->value);
  free(profiles->r_squared);
  free(profiles->over_r_squared);
}

// Where the state holds Y, only the walls are left to find.
static void find_vorticity(const Shell *s, const NacrePanel *panel, int v, const double *column,
                           const Profiles *p) {
  const int nr = s->layout.sphere.nr, width = panel->width;
  const bool stored = s->physics->variables[v].is_vorticity;
  double *y = p->vorticity[v];
  if (stored)
    memcpy(y, shell_column(s, v, panel), sizeof *y * nr * width);
  (stored ? nacre_matrix_apply_to_ends : nacre_matrix_apply)(s->operators.of[v].order[2], width,
                                                             column, y);
  shell_add_slip(&s->operators, v, panel->l, 2, width, column, y);
  for (int i = 0; i < nr; i += stored ? nr - 1 : 1) {
    const double r = s->operators.radial.r[i], k2 = panel->l * (panel->l + 1.0) / (r * r);
    for (int at = i * width; at < (i + 1) * width; at++)
      y[at] = k2 * p->value[v][at] - y[at];
  }
}

void shell_find_profiles(const Shell *s, const NacrePanel *panel, const Profiles *p) {
  for (int v = 0; v < p->count; v++) {
    const Variable *variable = &s->physics->variables[v];
    const bool scalar = s->physics->fields[variable->field].kind == SCALAR;
    shell_profile(s, panel, v, p->value[v], NULL);
    const double *column = variable->is_vorticity ? p->value[v] : shell_column(s, v, panel);
    (scalar ? nacre_matrix_apply_to_ends : nacre_matrix_apply)(
        s->operators.of[v].order[1], panel->width, column, p->derivative[v]);
    shell_add_slip(&s->operators, v, panel->l, 1, panel->width, column, p->derivative[v]);
    if (!scalar && variable->part == POLOIDAL)
      find_vorticity(s, panel, v, column, p);
  }
}

void shell_add_squares(const NacrePanel *panel, int rows, double factor, const double *weight,
                       const double *f, Columns *squares) {
  const ptrdiff_t vectors = panel->width / LANES;
  for (int k = 0; k < vectors; k++) {
    const Vector *column = (const Vector *)f + k;
    Vector sum = {0};
    for (int i = 0; i < rows; i++)
      sum += weight[i] * column[i * vectors] * column[i * vectors];
    squares->vector[k] += factor * sum;
  }
}

// Each order above 0 stands for both m and -m.
double shell_higher_orders(const NacrePanel *panel, const Columns *squares) {
  double sum = 0;
  for (int k = panel->m[0] == 0 ? 2 : 0; k < 2 * panel->modes; k++)
    sum += squares->of[k];
  return 2 * sum;
}

double shell_all_orders(const NacrePanel *panel, const Columns *squares) {
  return shell_higher_orders(panel, squares) + (panel->m[0] == 0 ? squares->of[0] : 0);
}
