#include "models/shell/output/sample.h"

#include "models/shell/diagnostics/pressure.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

const double *shell_sample_column(const Sample *sample, const NacrePanel *panel,
                                  const Profiles *profiles, Column column) {
  if (column.variable >= profiles->count)
    return sample->derived[column.variable - profiles->count] + panel->offset;
  double **forms[] = {profiles->value, profiles->derivative, profiles->vorticity};
  return forms[column.form][column.variable];
}

void shell_send_sample(const Sample *sample, const Selection *selection, RadiiSent *run,
                       void *context) {
  const Shell *s = sample->shell;
  const int count = selection->column_count, rows = s->layout.rows;
  const int left = s->layout.sphere.nr - rows;
  NACRE_SCOPED const double **sent = nacre_alloc(count, sizeof *sent);
  NACRE_SCOPED double *rest = shell_alloc_rows(s, left * count);
  Profiles profiles = shell_profiles_create(s);
  NacreTransform *transform = shell_borrow_transform(s);
  FOR_PANELS(panel, s) {
    const ptrdiff_t width = panel->width;
    shell_find_profiles(s, panel, &profiles);
    for (ptrdiff_t k = 0; k < count; k++) {
      sent[k] = shell_sample_column(sample, panel, &profiles, selection->columns[k]);
      memcpy(shell_rows(s, rest, left * count, panel) + k * left * width, sent[k] + rows * width,
             left * width * sizeof *rest);
    }
    nacre_transform_put(transform, panel, rows, count, sent);
  }
  shell_profiles_destroy(&profiles);
  run(context, transform, 0, rows);
  FOR_PANELS(panel, s) {
    for (ptrdiff_t k = 0; k < count; k++)
      sent[k] = shell_rows(s, rest, left * count, panel) + k * left * panel->width;
    nacre_transform_put(transform, panel, left, count, sent);
  }
  run(context, transform, rows, left);
}

// ---- The harmonics of helicity, up to the grid's degree.

typedef struct {
  const Shell *shell;
  Selection selection;
  int first_radius;
  double *harmonics;
} Helicity;

static void multiply(void *context, const NacreCircle *circle) {
  const Helicity *h = context;
  const int recipes = h->selection.recipe_count;
  NACRE_SCOPED double *lines = nacre_alloc((recipes + 1L) * circle->points, sizeof *lines);
  double *product = lines + (ptrdiff_t)recipes * circle->points;
  const double *r = h->shell->operators.radial.r + h->first_radius + circle->first_row;
  for (int k = 0; k < 2 * circle->rows; k++) {
    const int row = k / 2, south = k % 2;
    shell_circle_lines(circle, row, south, recipes, lines);
    shell_form(h->selection.formed, (Parallel){r[row], .sine = circle->sine}, circle->points, lines,
               product);
    for (int j = 0; j < circle->points; j++)
      nacre_circle_set(circle, nacre_circle_index(circle, 0, row, j) + south, product[j]);
  }
}

static void analyse(void *context, NacreTransform *transform, int first_radius, int rows) {
  Helicity *h = context;
  h->first_radius = first_radius;
  nacre_transform_run(transform, &(NacrePass){.rows = rows,
                                              .to_grid_count = h->selection.recipe_count,
                                              .to_grid = h->selection.recipes,
                                              .kernel = multiply,
                                              .context = h,
                                              .product_count = 1,
                                              .from_grid_count = 1,
                                              .from_grid = &(NacreRecipe){RECIPE_VALUE}});
  NACRE_SCOPED double *found = shell_alloc_panel(h->shell->layout.rows);
  FOR_PANELS(panel, h->shell) {
    nacre_transform_get(transform, panel, 1, (double *[]){found});
    memcpy(h->harmonics + panel->offset + (ptrdiff_t)first_radius * panel->width, found,
           sizeof *found * rows * panel->width);
  }
}

static double *find_helicity(const Sample *sample) {
  const Shell *s = sample->shell;
  Helicity h = {s, .harmonics = shell_alloc_rows(s, s->layout.sphere.nr)};
  shell_select(&h.selection, s->physics,
               &(Quantity){.origin = OF_STATE, .number = DERIVED_HELICITY}, false);
  shell_send_sample(sample, &h.selection, analyse, &h);
  shell_selection_destroy(&h.selection);
  return h.harmonics;
}

// ---- Keeping them.

void shell_sample_variable(Sample *sample, int variable) {
  const int scalar = variable - sample->shell->physics->variable_count;
  if (scalar >= 0 && !sample->derived[scalar])
    sample->derived[scalar] =
        scalar == DERIVED_PRESSURE ? shell_pressure(sample->shell) : find_helicity(sample);
}

void shell_sample_selection(Sample *sample, const Selection *selection) {
  for (int k = 0; k < selection->column_count; k++)
    shell_sample_variable(sample, selection->columns[k].variable);
}

void shell_sample_forget(Sample *sample) {
  for (int k = 0; k < DERIVED_SCALARS; k++) {
    free(sample->derived[k]);
    sample->derived[k] = NULL;
  }
}
