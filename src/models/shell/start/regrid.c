#include "models/shell/start/regrid.h"

#include "models/shell/files/mode_array.h"
#include "models/shell/start/shapes.h"
#include "models/shell/step/implicit.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const NacreSphere *sphere, int l, int m) {
  return l <= sphere->lmax && m % sphere->symmetry == 0;
}

// The stored `rows` of the modes that both this rank and the other run have.
static double *read_shared_modes(const Shell *s, NacreFile *file, const NacreSphere *its,
                                 const char *name, int rows) {
  NACRE_SCOPED NacreBox *boxes =
      nacre_alloc((size_t)s->layout.panel_count * NACRE_PANEL_MODES, sizeof *boxes);
  NacreArray array = {name, .dimensions = 3, .boxes = boxes};
  FOR_PANELS(panel, s)
    for (int k = 0; k < panel->modes; k++)
      if (holds(its, panel->l, panel->m[k]))
        shell_add_row(boxes, &array.box_count,
                      (NacreBox){{(int64_t)nacre_mode_index(its->symmetry, panel->l, panel->m[k])},
                                 {1, rows, 2}});
  double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  nacre_file_read(file, &array, data);
  return data;
}

// Sets a panel's rows from those modes, and to 0 for the others. Returns where the next panel
// starts.
static const double *unpack(const NacrePanel *panel, const NacreSphere *its, int rows,
                            const double *next, double *out) {
  memset(out, 0, sizeof *out * rows * panel->width);
  for (int k = 0; k < panel->modes; k++)
    for (int i = 0; i < rows && holds(its, panel->l, panel->m[k]); i++, next += 2)
      memcpy(out + (i * panel->width + 2 * k), next, 2 * sizeof *next);
  return next;
}

NacreMatrix shell_interpolation(const Shell *s, const Physics *its, int its_nr, int its_variable) {
  const int nr = s->layout.sphere.nr;
  const Variable *variable = &its->variables[its_variable];
  NacreRadial radial =
      nacre_radial_create_gathered(its_nr, its->radius[INNER], its->radius[OUTER], its->gathering);
  NACRE_SCOPED double *at = nacre_alloc(nr, sizeof *at);
  for (int i = 0; i < nr; i++)
    at[i] = s->operators.radial.r[i] + (its->radius[INNER] - s->physics->radius[INNER]);
  const NacreWalls walls =
      variable->is_vorticity ? shell_variable_walls(its, its_variable) : nacre_walls_value;
  NacreMatrix matrix = nacre_radial_derivative(&radial, &walls, 0, nr, at);
  for (int i = 0; i < nr && its->fields[variable->field].kind == SOLENOIDAL; i++)
    for (int j = 0; j < its_nr; j++)
      nacre_matrix_row(matrix, i)[j] *=
          pow(s->operators.radial.r[i] / at[i], variable->part == POLOIDAL ? 2 : 1);
  nacre_radial_destroy(&radial);
  return matrix;
}

static void regrid_variable(Shell *s, NacreFile *file, const NacreSphere *its, int variable,
                            NacreMatrix matrix) {
  NACRE_SCOPED double *data =
      read_shared_modes(s, file, its, s->physics->variables[variable].name, its->nr);
  NACRE_SCOPED double *stored = shell_alloc_panel(its->nr),
                      *column = shell_alloc_panel(matrix.rows);
  const double *next = data;
  memset(s->state[variable], 0, s->layout.field_size * sizeof(double));
  FOR_PANELS(panel, s) {
    next = unpack(panel, its, its->nr, next, stored);
    nacre_matrix_apply(matrix, panel->width, stored, column);
    shell_add_profile(s, panel, variable, column);
  }
}

// Its row among all the unknowns, or -1.
static int find_unknown(const Physics *physics, const char *name) {
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++)
    for (int k = 0; k < b->unknown_count; k++)
      if (name && b->unknowns[k].name && !strcmp(b->unknowns[k].name, name))
        return b->first_unknown + k;
  return -1;
}

// The boundary is the other run's. Ours may have more unknowns or fewer, as a core has modes.
static void regrid_boundary(Shell *s, NacreFile *file, const NacreSphere *its, const Boundary *b) {
  NACRE_SCOPED double *data = read_shared_modes(s, file, its, b->name, b->unknown_count);
  NACRE_SCOPED double *stored = shell_alloc_rows(s, b->unknown_count);
  const double *next = data;
  FOR_PANELS(panel, s)
    next =
        unpack(panel, its, b->unknown_count, next, shell_rows(s, stored, b->unknown_count, panel));
  for (int k = 0; k < b->unknown_count; k++) {
    const Rows from = {stored, b->unknown_count, k};
    const Rows to = {s->on_walls, s->physics->wall_unknowns,
                     find_unknown(s->physics, b->unknowns[k].name)};
    if (to.row >= 0)
      shell_copy_row(s, from, to);
  }
}

void shell_regrid(Shell *s, NacreFile *file, const NacreCase *its_case, NacreSphere sphere) {
  SCOPED_PHYSICS *its = shell_physics_create(its_case);
  for (int v = 0; v < s->physics->variable_count; v++)
    for (int other = 0; other < its->variable_count; other++)
      if (!strcmp(s->physics->variables[v].name, its->variables[other].name)) {
        NacreMatrix matrix = shell_interpolation(s, its, sphere.nr, other);
        regrid_variable(s, file, &sphere, v, matrix);
        free(matrix.entry);
      }
  for (int k = 0; k < its->boundary_count; k++)
    regrid_boundary(s, file, &sphere, &its->boundaries[k]);
}
