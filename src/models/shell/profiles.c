#include "models/shell/profiles.h"

#include "sphere/product.h"

#include <string.h>

static void apply_on_walls(NacreMatrix matrix, int width, const double *column, double *out) {
  const ptrdiff_t last = matrix.rows - 1;
  nacre_product_double(&(Product){2, width, matrix.columns, matrix.entry, last * matrix.stride, 1,
                                  column, width, out, last * width});
}

void shell_poloidal(const Shell *s, const NacrePanel *panel, double *w) {
  nacre_matrix_apply_ahead(shell_matrix(s, panel, 0), panel->width,
                           s->state[POLOIDAL] + panel->offset + panel->width, w, s->ahead);
}

void shell_profile(const Shell *s, const NacrePanel *panel, int field, double *value) {
  const double *column = s->state[field] + panel->offset;
  memcpy(value, column, sizeof *value * s->layout.sphere.nr * panel->width);
  if (field == POLOIDAL)
    shell_poloidal(s, panel, value + panel->width);
  else
    apply_on_walls(s->operators.value[field], panel->width, column, value);
}

Profiles shell_profiles(const Shell *s, const NacrePanel *panel) {
  const Operators *o = &s->operators;
  const ptrdiff_t width = panel->width, last = (o->radial.nr - 1) * width;
  double *const *scratch = s->scratch;
  Profiles p = {.y = *scratch++};
  for (int f = 0; f < o->fields; f++) {
    p.value[f] = *scratch++;
    p.slope[f] = *scratch++;
    shell_profile(s, panel, f, p.value[f]);
    const double *column = f == POLOIDAL ? p.value[f] : s->state[f] + panel->offset;
    if (f < SCALARS)
      nacre_matrix_apply(o->slope[f], panel->width, column, p.slope[f]);
    else
      apply_on_walls(o->slope[f], panel->width, column, p.slope[f]);
  }
  // W is 0 on the walls, so Y = -W'' there.
  memcpy(p.y, s->state[POLOIDAL] + panel->offset, (last + width) * sizeof *p.y);
  apply_on_walls(o->curvature[POLOIDAL], panel->width, p.value[POLOIDAL], p.y);
  for (int k = 0; k < width; k++) {
    p.y[k] *= -1;
    p.y[last + k] *= -1;
  }
  return p;
}
