#include "models/shell/start/core_field.h"

#include "models/shell/magnetic/core.h"

#include <math.h>
#include <stdlib.h>

const Boundary *shell_core_boundary(const Physics *physics, int variable) {
  const Field *field = shell_field_of(physics, variable);
  if (field->kind != SOLENOIDAL || field->stepped_as_vorticity)
    return NULL;
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++)
    if (b->unknown_count > FIRST_CORE_MODE && b->unknowns[0].variable == variable)
      return b;
  return NULL;
}

// x^l lies within 1/l of the wall, where Chebyshev points crowd.
NacreRadial shell_core_radii(const Physics *physics, const Boundary *core, int lmax) {
  return nacre_radial_create(4 * core->unknown_count + (int)(8 * sqrt(lmax)), 0,
                             physics->radius[INNER]);
}

// P_n^(0, b)(y), from the two before it.
static double next_jacobi(int n, double b, double y, double last, double before) {
  const double c = 2 * n + b;
  return ((c - 1) * (c * (c - 2) * y - b * b) * last - 2 * (n - 1) * (n + b - 1) * c * before) /
         (2 * n * (n + b) * (c - 2));
}

// The modes are orthonormal.
void shell_set_core(const Shell *s, const Boundary *core, const NacreRadial *radii,
                    const NacrePanel *panel, const double *potential) {
  const int l = panel->l;
  const double radius = s->physics->radius[INNER];
  const NacreMatrix projection =
      nacre_matrix_create(core->unknown_count - FIRST_CORE_MODE, radii->nr);
  for (int i = 0; i < radii->nr; i++) {
    const double x = radii->r[i] / radius;
    double before = 0, mode = radii->weight[i] / radius * pow(x, l + 1);
    for (int n = 0; n < projection.rows; n++) {
      nacre_matrix_row(projection, n)[i] = shell_core_edge(l, n) * mode;
      const double next = next_jacobi(n + 1, l + 0.5, 2 * x * x - 1, mode, before);
      before = mode;
      mode = next;
    }
  }
  nacre_matrix_apply(projection, panel->width, potential,
                     shell_rows(s, s->on_walls, s->physics->wall_unknowns, panel) +
                         (ptrdiff_t)(core->first_unknown + FIRST_CORE_MODE) * panel->width);
  free(projection.entry);
}
