#include "models/shell/files/grid_file.h"

#include "models/shell/output/mesh.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <stdlib.h>

// A batch's values are [field][row][this rank's colatitudes, in order][longitude].
typedef struct {
  Shell *shell;
  NacreFile *file;
  Selection selection;
  int first_radius, first_row, rings;
  Mesh mesh;
  double *values, *lines;
} Writer;

NacreAxis shell_radius_axis(const Shell *s) {
  return (NacreAxis){"r", s->operators.radial.nr, s->operators.radial.r, "radius", "D"};
}

NacreAxis shell_colatitude_axis(const Shell *s) {
  Mesh mesh =
      shell_mesh_on_rings(s->physics, 1, (int[]){1, 2 * s->layout.rings, 1}, shell_rings(s));
  const NacreAxis axis = shell_mesh_axis(&mesh, MESH_THETA);
  mesh.at[MESH_THETA] = NULL;
  shell_mesh_destroy(&mesh);
  return axis;
}

static Mesh mesh_of(const Shell *s) {
  int size[3];
  shell_mesh_sizes(&s->layout, size);
  return shell_mesh_on_rings(s->physics, s->layout.sphere.symmetry, size, shell_rings(s));
}

void shell_write_weights(const Shell *s, NacreFile *file) {
  Mesh mesh = mesh_of(s);
  shell_write_mesh_weights(&mesh, 3, file);
  nacre_file_set_number(file, "symmetry", s->layout.sphere.symmetry);
  shell_mesh_destroy(&mesh);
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
    for (int south = 0; south < 2; south++) {
      const Parallel where = {r, south ? -circle->cosine : circle->cosine, circle->sine};
      const int colatitude = south ? w->rings + position : w->rings - 1 - position;
      shell_circle_lines(circle, k, south, w->selection.recipe_count, w->lines);
      for (int f = 0; f < w->selection.count; f++)
        shell_form(&w->selection.formed[f], where, circle->points, w->lines,
                   line(w, f, row - w->first_row, colatitude));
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
    array.axes[d] = shell_mesh_axis(&w->mesh, d + 3 - array.dimensions);
  for (int f = 0; f < w->selection.count; f++) {
    array.name = w->selection.formed[f].name;
    array.long_name = w->selection.formed[f].long_name;
    array.units = w->selection.formed[f].units;
    nacre_file_write(w->file, &array, line(w, f, 0, 0));
  }
  w->first_row += rows;
  free(boxes);
}

static void write_rows(void *context, NacreTransform *transform, int first_radius, int rows) {
  Writer *w = context;
  const NacreLayout *layout = &w->shell->layout;
  w->first_radius = first_radius;
  w->first_row = nacre_layout_first_row(layout, layout->radial_rank);
  w->rings = nacre_snake_count(layout->rings, layout->order_rank, layout->order_ranks);
  w->mesh = mesh_of(w->shell);
  const size_t line_bytes = layout->longitudes * sizeof(double);
  w->values = nacre_alloc((size_t)w->selection.count * layout->batch * 2 * w->rings, line_bytes);
  w->lines = nacre_alloc(w->selection.recipe_count, line_bytes);
  nacre_transform_run(transform, &(NacrePass){.rows = rows,
                                              .to_grid_count = w->selection.recipe_count,
                                              .to_grid = w->selection.recipes,
                                              .kernel = keep_circle,
                                              .context = w,
                                              .stored_longitudes = true,
                                              .batch_done = write_batch});
  free(w->values);
  free(w->lines);
  shell_mesh_destroy(&w->mesh);
}

void shell_write_grid(Shell *s, NacreFile *file, int count, const GridField *fields, int rows,
                      int first_radius) {
  Writer w = {s, file};
  Selection *selection = &w.selection;
  for (int f = 0; f < count; f++) {
    const GridField *field = &fields[f];
    NACRE_APPEND(selection->recipes, selection->recipe_count) = field->recipe;
    NACRE_APPEND(selection->formed, selection->count) = (Formed){
        field->name, field->long_name, field->units, 1, {{f, field->r_power, field->sine_power}}};
  }
  write_rows(&w, shell_borrow_transform(s), first_radius, rows);
  shell_selection_destroy(selection);
}

// As many of the quantities as the transform has room for. Any one fits.
static Selection select_some(const Shell *s, const Quantity *quantities, int count, bool linear) {
  Selection selection = {0};
  for (int k = 0; k < count; k++) {
    const Selection before = selection;
    shell_select(&selection, s->physics, &quantities[k], linear);
    if (k && (selection.column_count > s->layout.sphere.spectral_fields ||
              selection.recipe_count > s->layout.sphere.grid_fields)) {
      selection.count = before.count;
      selection.recipe_count = before.recipe_count;
      selection.column_count = before.column_count;
      break;
    }
  }
  return selection;
}

void shell_write_volumes(Sample *sample, NacreFile *file, Quantities quantities, bool linear) {
  for (int done = 0; done < quantities.count;) {
    Writer w = {
        sample->shell, file,
        select_some(sample->shell, quantities.items + done, quantities.count - done, linear)};
    shell_sample_selection(sample, &w.selection);
    shell_send_sample(sample, &w.selection, write_rows, &w);
    done += w.selection.count;
    shell_selection_destroy(&w.selection);
  }
  shell_write_weights(sample->shell, file);
}
