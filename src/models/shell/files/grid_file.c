#include "models/shell/files/grid_file.h"

#include "models/shell/diagnostics/profiles.h"
#include "models/shell/diagnostics/surfaces.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A batch's values are [field][row][this rank's colatitudes, in order][longitude].
typedef struct {
  Shell *shell;
  NacreFile *file;
  const GridField *fields;
  int count, first_radius, first_row, rings;
  NacreAxis axes[3];
  double *values;
} Writer;

NacreAxis shell_radius_axis(const Shell *s) {
  return (NacreAxis){"r", s->operators.radial.nr, s->operators.radial.r, "radius", "D"};
}

NacreAxis shell_colatitude_axis(const Shell *s) {
  const int rings = s->layout.rings;
  double *theta = nacre_alloc(2 * (size_t)rings, sizeof *theta);
  for (int j = 0; j < rings; j++) {
    const NacreRing *ring = &shell_rings(s)[j];
    theta[rings - 1 - j] = (double)atan2l(ring->sine, ring->cosine);
    theta[rings + j] = (double)atan2l(ring->sine, -ring->cosine);
  }
  return (NacreAxis){"theta", 2 * (int64_t)rings, theta, "colatitude", "rad"};
}

static NacreAxis longitude_axis(const NacreLayout *layout) {
  double *phi = nacre_alloc(layout->longitudes, sizeof *phi);
  for (int k = 0; k < layout->longitudes; k++)
    phi[k] = 2 * M_PI * k / layout->longitudes / layout->sphere.symmetry;
  return (NacreAxis){"phi", layout->longitudes, phi, "longitude", "rad"};
}

static double *line(const Writer *w, size_t field, int row, int colatitude) {
  const NacreLayout *layout = &w->shell->layout;
  return w->values +
         ((field * layout->batch + row) * 2 * w->rings + colatitude) * layout->longitudes;
}

static void keep_circle(void *context, const NacreCircle *circle) {
  const Writer *w = context;
  const int position = circle->ring / w->shell->layout.order_ranks;
  for (int k = 0, row = circle->first_row; k < circle->rows; k++, row++) {
    double r = w->first_radius < 0 ? 1 : w->shell->operators.radial.r[w->first_radius + row];
    for (int f = 0; f < w->count; f++) {
      double scale = pow(r, w->fields[f].r_power) * pow(circle->sine, w->fields[f].sine_power);
      double *north = line(w, f, row - w->first_row, w->rings - 1 - position);
      double *south = line(w, f, row - w->first_row, w->rings + position);
      for (int j = 0; j < circle->points; j++) {
        const ptrdiff_t pair = nacre_circle_index(circle, f, k, j);
        north[j] = scale * nacre_circle_number(circle, pair);
        south[j] = scale * nacre_circle_number(circle, pair + 1);
      }
    }
  }
}

// One box for each radius and each run of neighbouring colatitudes.
static size_t list_boxes(const Writer *w, int first_row, int rows, NacreBox *boxes) {
  const NacreLayout *layout = &w->shell->layout;
  const int theta = w->first_radius >= 0;
  size_t count = 0;
  for (int row = first_row; row < first_row + rows; row++)
    for (int k = -w->rings, last = -2; k < w->rings; k++) {
      int ring = nacre_snake_item(k < 0 ? -1 - k : k, layout->order_rank, layout->order_ranks);
      int index = layout->rings + (k < 0 ? -1 - ring : ring);
      if (index != last + 1) {
        NacreBox *box = &boxes[count++];
        *box = (NacreBox){{w->first_radius + row}, {1}};
        box->start[theta] = index;
        box->count[theta] = 0;
        box->count[theta + 1] = layout->longitudes;
      }
      boxes[count - 1].count[theta]++;
      last = index;
    }
  return count;
}

static void write_batch(void *context, int first_row, int rows) {
  Writer *w = context;
  NacreBox *boxes = nacre_alloc(2 * (size_t)rows * w->rings, sizeof *boxes);
  NacreArray array = {.dimensions = w->first_radius < 0 ? 2 : 3, .boxes = boxes};
  array.box_count = list_boxes(w, first_row, rows, boxes);
  for (int d = 0; d < array.dimensions; d++)
    array.axes[d] = w->axes[d + 3 - array.dimensions];
  for (int f = 0; f < w->count; f++) {
    array.name = w->fields[f].name;
    array.long_name = w->fields[f].long_name;
    array.units = w->fields[f].units;
    nacre_file_write(w->file, &array, line(w, f, 0, 0));
  }
  w->first_row += rows;
  free(boxes);
}

void shell_write_grid(Shell *s, NacreFile *file, int count, const GridField *fields, int rows,
                      int first_radius) {
  const NacreLayout *layout = &s->layout;
  Writer w = {s,
              file,
              fields,
              count,
              first_radius,
              nacre_layout_first_row(layout, layout->radial_rank),
              nacre_snake_count(layout->rings, layout->order_rank, layout->order_ranks),
              {shell_radius_axis(s), shell_colatitude_axis(s), longitude_axis(layout)}};
  w.values = nacre_alloc((size_t)count * layout->batch * 2 * w.rings,
                         layout->longitudes * sizeof *w.values);
  NACRE_SCOPED NacreRecipe *recipes = nacre_alloc(count, sizeof *recipes);
  NacrePass pass = {.rows = rows,
                    .to_grid_count = count,
                    .to_grid = recipes,
                    .kernel = keep_circle,
                    .context = &w,
                    .stored_longitudes = true,
                    .batch_done = write_batch};
  for (int f = 0; f < count; f++)
    recipes[f] = fields[f].recipe;
  nacre_transform_run(shell_borrow_transform(s), &pass);
  nacre_file_set_number(file, "symmetry", layout->sphere.symmetry);
  free(w.values);
  free((double *)w.axes[1].values);
  free((double *)w.axes[2].values);
}

// A field's components have the places of its coefficients: a vector's are P, ∂P/∂r and T.
static void list_components(const Field *field, const Profiles *p, int at, GridField *grid,
                            const double **coefficients) {
  const NacreRecipe recipes[] = {
      {field->kind == SCALAR ? RECIPE_VALUE : RECIPE_MINUS_LAPLACIAN, at},
      {RECIPE_THETA, at + 1, at + 2},
      {RECIPE_PHI, at + 1, at + 2}};
  for (int c = 0; c < shell_components(field); c++) {
    grid[at + c] = (GridField){field->components[c].name,
                               field->components[c].long_name,
                               field->units,
                               recipes[c],
                               field->kind == SCALAR ? 0
                               : c                   ? -1
                                                     : -2,
                               -(c > 0)};
    coefficients[at + c] = (c == 1 ? p->derivative : p->value)[field->variable + c / 2];
  }
}

// The transform has room for nr - 2 radii, so the last two take a second pass.
void shell_snapshot(void *self, NacreFile *file) {
  Shell *s = self;
  const size_t most = 3 * (size_t)s->physics->field_count;
  NACRE_SCOPED GridField *fields = nacre_alloc(most, sizeof *fields);
  NACRE_SCOPED const double **coefficients = nacre_alloc(most, sizeof *coefficients);
  NACRE_SCOPED const double **sent = nacre_alloc(most, sizeof *sent);
  Profiles profiles = shell_profiles_create(s);
  int count = 0;
  for (int f = 0; f < s->physics->field_count; count += shell_components(&s->physics->fields[f++]))
    list_components(&s->physics->fields[f], &profiles, count, fields, coefficients);
  for (int first = 0; first <= s->layout.rows; first += s->layout.rows) {
    const int rows = first ? 2 : s->layout.rows;
    NacreTransform *transform = shell_borrow_transform(s);
    FOR_PANELS(panel, s) {
      shell_find_profiles(s, panel, &profiles);
      for (int k = 0; k < count; k++)
        sent[k] = coefficients[k] + (ptrdiff_t)first * panel->width;
      nacre_transform_put(transform, panel, rows, count, sent);
    }
    shell_write_grid(s, file, count, fields, rows, first);
  }
  shell_profiles_destroy(&profiles);
  for (int k = 0; k < s->physics->hook_count; k++)
    if (s->physics->hooks[k]->snapshot)
      s->physics->hooks[k]->snapshot(s->physics->hooks[k]->data, s, file);
  shell_write_maps(s, file);
}
