// All fields but pressure and helicity are linear in the state. So it is the state that is
// averaged, with those two beside it, and the mean is then written as if it were the state.
//
// Each array has a variable's nr rows, and one more for the weight of its samples.
#include "models/shell/output/field_means.h"

#include "models/shell/diagnostics/balances.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/files/mode_array.h"
#include "models/shell/output/synthesis.h"
#include "nacre/text.h"
#include "sphere/redistribute.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  int variable, position; // The latter among the run's averaged arrays.
  NacreArray array;
} Averaged;

struct FieldMeans {
  bool zonal;
  Quantities quantities;
  int count;
  Averaged *averaged;
};

// mean.h5 has the evolved fields already.
static Quantities wanted(Quantities quantities, bool zonal) {
  Quantities kept = {0};
  for (int k = 0; k < quantities.count; k++)
    if (!zonal || !shell_is_evolved(&quantities.items[k]))
      NACRE_APPEND(kept.items, kept.count) = quantities.items[k];
  return kept;
}

// Those that the quantities need. Released with free().
static int *list_variables(const Physics *physics, Quantities quantities, int *count) {
  Selection selection = shell_select_all(physics, quantities, true);
  int *variables = NULL;
  *count = 0;
  for (int v = 0; v < physics->variable_count + DERIVED_SCALARS; v++)
    if (shell_selection_needs(&selection, v))
      NACRE_APPEND(variables, *count) = v;
  shell_selection_destroy(&selection);
  return variables;
}

double shell_field_means_memory(const NacreLayout *layout, const Physics *physics,
                                Quantities quantities, bool zonal) {
  const Quantities kept = wanted(quantities, zonal);
  int count;
  free(list_variables(physics, kept, &count));
  free(kept.items);
  return 16.0 * count * (layout->sphere.nr + 1) *
         (zonal ? NACRE_AVERAGE_COPIES * nacre_layout_degree_count(layout, 0)
                : NACRE_BULKY_COPIES * (double)nacre_layout_modes(layout, 0, 0));
}

// ---- The arrays.

static int rows_of(const Shell *s) {
  return s->layout.sphere.nr + 1;
}

static NacreArray describe(const Shell *s, const char *name, bool zonal) {
  const NacreAxis rows = {"r_and_weight", rows_of(s), NULL, "radius, and then the weight", "1"};
  NacreArray array = shell_mode_array(s, name, "harmonic coefficients", rows);
  if (!zonal)
    return array;
  array.weighted = true;
  array.axes[0] = (NacreAxis){"l", s->layout.sphere.lmax + 1, NULL, "degree", "1"};
  array.box_count = 0;
  FOR_PANELS(panel, s)
    if (panel->m[0] == 0)
      ((NacreBox *)array.boxes)[array.box_count++] = (NacreBox){{panel->l}, {1, rows.size, 2}};
  return array;
}

// The modes of a panel that such an array has.
static NacrePanel part_of(const NacrePanel *panel, bool zonal) {
  NacrePanel part = *panel;
  if (zonal) {
    part.modes = panel->m[0] == 0;
    part.first_mode = panel->degree;
  }
  return part;
}

// As panels, released with free().
static double *unpack(const Shell *s, bool zonal, const double *data) {
  double *panels = shell_alloc_rows(s, rows_of(s));
  FOR_PANELS(panel, s) {
    const NacrePanel part = part_of(panel, zonal);
    shell_unpack_modes(&part, rows_of(s), panel->width, data,
                       shell_rows(s, panels, rows_of(s), panel));
  }
  return panels;
}

static void pack(const Shell *s, const NacrePanel *panel, bool zonal, const double *rows,
                 double *data) {
  const NacrePanel part = part_of(panel, zonal);
  shell_pack_modes(&part, rows_of(s), panel->width, rows, data);
}

static const char *name_of(const Physics *physics, int variable) {
  const int scalar = variable - physics->variable_count;
  return scalar < 0                   ? physics->variables[variable].name
         : scalar == DERIVED_PRESSURE ? "pressure"
                                      : "helicity";
}

FieldMeans *shell_field_means_create(const Shell *s, Quantities quantities, bool zonal) {
  FieldMeans *self = nacre_alloc(1, sizeof *self);
  *self = (FieldMeans){zonal, wanted(quantities, zonal)};
  NACRE_SCOPED int *variables = list_variables(s->physics, self->quantities, &self->count);
  self->averaged = nacre_alloc(self->count, sizeof *self->averaged);
  for (int k = 0; k < self->count; k++) {
    const NacreArray array = describe(
        s, shell_keep_text(s->physics, "field_%s", name_of(s->physics, variables[k])), zonal);
    self->averaged[k] = (Averaged){
        variables[k], (zonal ? nacre_run_average : nacre_run_average_bulky)(s->run, &array), array};
  }
  return self;
}

void shell_field_means_destroy(FieldMeans *self) {
  for (int k = 0; k < self->count; k++)
    shell_free_modes(&self->averaged[k].array);
  free(self->averaged);
  free(self->quantities.items);
  free(self);
}

// ---- Samples.

void shell_sample_field_means(const FieldMeans *self, Sample *present, double *const *buffers) {
  const Shell *s = present->shell;
  const ptrdiff_t nr = s->layout.sphere.nr;
  for (const Averaged *a = self->averaged; a < self->averaged + self->count; a++) {
    const int scalar = a->variable - s->physics->variable_count;
    const double weight = scalar < 0 ? 1 : shell_sample_weight(s);
    if (weight == 0)
      continue;
    shell_sample_variable(present, a->variable);
    const double *panels = scalar < 0 ? s->state[a->variable] : present->derived[scalar];
    NACRE_SCOPED double *rows = shell_alloc_panel(rows_of(s));
    FOR_PANELS(panel, s) {
      if (self->zonal && panel->m[0] != 0)
        continue;
      const ptrdiff_t size = nr * panel->width;
      for (ptrdiff_t at = 0; at < size; at++)
        rows[at] = weight * panels[panel->offset + at];
      memset(rows + size, 0, panel->width * sizeof *rows);
      rows[size] = panel->l == 0 ? weight : 0;
      pack(s, panel, self->zonal, rows, buffers[a->position]);
    }
  }
}

// ---- Another grid.

typedef struct {
  const Shell *before, *after;
  bool zonal;
  NacreMatrix matrix;
} Change;

// The interior is interpolated, and the walls' data and the weight are kept.
static NacreMatrix interpolation(const Shell *before, const Shell *after, int variable) {
  const Physics *physics = after->physics;
  const int old = before->layout.sphere.nr, nr = after->layout.sphere.nr;
  const NacreWalls walls = variable >= physics->variable_count ? nacre_walls_value
                           : physics->variables[variable].is_vorticity
                               ? (NacreWalls){0}
                               : shell_variable_walls(physics, variable);
  const NacreMatrix interior = nacre_radial_derivative(&before->operators.radial, &walls, 0, nr - 2,
                                                       after->operators.radial.r + 1);
  const NacreMatrix matrix = nacre_matrix_create(nr + 1, old + 1);
  for (int i = 1; i < nr - 1; i++)
    memcpy(nacre_matrix_row(matrix, i), nacre_matrix_row(interior, i - 1), old * sizeof(double));
  matrix.entry[0] = nacre_matrix_row(matrix, nr - 1)[old - 1] = nacre_matrix_row(matrix, nr)[old] =
      1;
  free(interior.entry);
  return matrix;
}

static void convert(void *context, const double *old_sum, double *new_sum) {
  const Change *change = context;
  const Shell *before = change->before, *after = change->after;
  const int rows = rows_of(after);
  NACRE_SCOPED double *old = unpack(before, change->zonal, old_sum);
  NACRE_SCOPED double *sent = shell_alloc_rows(before, rows), *got = shell_alloc_rows(after, rows);
  FOR_PANELS(panel, before)
    if (part_of(panel, change->zonal).modes)
      nacre_matrix_apply(change->matrix, panel->width,
                         shell_rows(before, old, rows_of(before), panel),
                         shell_rows(before, sent, rows, panel));
  nacre_redistribute(after->run->comm, &before->layout, sent, &after->layout, got, rows);
  FOR_PANELS(panel, after)
    pack(after, panel, change->zonal, shell_rows(after, got, rows, panel), new_sum);
}

void shell_regrid_field_means(FieldMeans *self, const Shell *s, const Shell *before) {
  for (Averaged *a = self->averaged; a < self->averaged + self->count; a++) {
    Change change = {before, s, self->zonal, interpolation(before, s, a->variable)};
    const NacreArray array = describe(s, a->array.name, self->zonal);
    nacre_run_reshape_average(s->run, a->position, &array, convert, &change);
    shell_free_modes(&a->array);
    a->array = array;
    free(change.matrix.entry);
  }
}

// ---- Files.

// A shell on the same grid, whose state is the mean.
typedef struct {
  Shell shell;
  Sample sample;
  Quantities quantities; // Those that have been sampled.
} Mean;

// Returns the samples' weight, and with any sets `panels`.
static double find_mean(const Shell *s, bool zonal, const double *data, double *panels) {
  const ptrdiff_t nr = s->layout.sphere.nr;
  NACRE_SCOPED double *sums = unpack(s, zonal, data);
  double weight = 0;
  FOR_PANELS(panel, s)
    weight += shell_rows(s, sums, rows_of(s), panel)[nr * panel->width];
  MPI_Allreduce(MPI_IN_PLACE, &weight, 1, MPI_DOUBLE, MPI_SUM, s->run->comm);
  FOR_PANELS(panel, s)
    for (ptrdiff_t at = 0; at < nr * panel->width && weight > 0; at++)
      panels[panel->offset + at] = shell_rows(s, sums, rows_of(s), panel)[at] / weight;
  return weight;
}

// A short window may lack a sample of these. Its last state is then the only one.
static double find_derived_mean(Shell *s, bool zonal, const double *data, int variable,
                                Sample *mean) {
  const int scalar = variable - s->physics->variable_count;
  mean->derived[scalar] = shell_alloc_rows(s, s->layout.sphere.nr);
  if (find_mean(s, zonal, data, mean->derived[scalar]) > 0)
    return 1;
  nacre_run_log(s->run, "the mean %s is that of the last step, as the window has no other sample",
                name_of(s->physics, variable));
  Sample present = {s};
  shell_sample_variable(&present, variable);
  free(mean->derived[scalar]);
  mean->derived[scalar] = present.derived[scalar];
  return 1;
}

static void select_sampled(const FieldMeans *self, const double *weights, Mean *mean) {
  const Physics *physics = mean->shell.physics;
  for (const Quantity *q = self->quantities.items;
       q < self->quantities.items + self->quantities.count; q++) {
    Selection alone = {0};
    shell_select(&alone, physics, q, true);
    bool sampled = true;
    for (int k = 0; k < self->count; k++)
      sampled &= weights[k] > 0 || !shell_selection_needs(&alone, self->averaged[k].variable);
    shell_selection_destroy(&alone);
    if (sampled)
      NACRE_APPEND(mean->quantities.items, mean->quantities.count) = *q;
    else
      nacre_run_log(mean->shell.run, "%s has no %s mean, as the window has no sample of it",
                    q->name, self->zonal ? "zonal" : "three-dimensional");
  }
}

// `data` has the means of these arrays alone.
static void open_mean(const FieldMeans *self, Shell *s, const double *const *data, Mean *mean) {
  const int variables = s->physics->variable_count, nr = s->layout.sphere.nr;
  *mean = (Mean){*s, {&mean->shell}};
  mean->shell.state = nacre_alloc(variables, sizeof *s->state);
  for (int v = 0; v < variables; v++)
    mean->shell.state[v] = shell_alloc_rows(s, nr);
  NACRE_SCOPED double *weights = nacre_alloc(self->count, sizeof *weights);
  for (int k = 0; k < self->count; k++) {
    const int v = self->averaged[k].variable;
    weights[k] = v < variables ? find_mean(s, self->zonal, data[k], mean->shell.state[v])
                               : find_derived_mean(s, self->zonal, data[k], v, &mean->sample);
  }
  select_sampled(self, weights, mean);
}

static void close_mean(Mean *mean) {
  for (int v = 0; v < mean->shell.physics->variable_count; v++)
    free(mean->shell.state[v]);
  free(mean->shell.state);
  shell_sample_forget(&mean->sample);
  free(mean->quantities.items);
}

void shell_write_zonal_means(const FieldMeans *self, Shell *s, const double *const *averaged,
                             NacreFile *file) {
  if (!self->count)
    return;
  Mean mean;
  open_mean(self, s, averaged + self->averaged->position, &mean);
  Mesh mesh =
      shell_mesh_create(s->physics, 1, (int[]){s->layout.sphere.nr, 2 * s->layout.rings, 1});
  mesh.zonal_mean = true;
  Selection selection = shell_select_all(s->physics, mean.quantities, true);
  Synthesis *synthesis = shell_synthesis_create(s, &selection, &mesh);
  NACRE_SCOPED double *planes = NULL;
  shell_synthesise(&mean.sample, 1, &synthesis, &planes);
  for (int q = 0; q < selection.count; q++) {
    const Formed *formed = &selection.formed[q];
    NACRE_SCOPED char *meaning = nacre_format("mean %s", formed->long_name);
    const NacreArray array = {formed->name,
                              meaning,
                              formed->units,
                              2,
                              {shell_mesh_axis(&mesh, MESH_R), shell_mesh_axis(&mesh, MESH_THETA)}};
    nacre_file_write_whole(file, &array, planes ? planes + q * shell_mesh_points(&mesh) : NULL);
  }
  shell_synthesis_destroy(synthesis);
  shell_selection_destroy(&selection);
  shell_mesh_destroy(&mesh);
  close_mean(&mean);
}

void shell_write_volume_means(const FieldMeans *self, Shell *s) {
  const double *const *averaged;
  NacreFile *file =
      self->count ? nacre_run_create_bulky_file(s->run, "mean_3d.h5", &averaged) : NULL;
  if (!file)
    return;
  Mean mean;
  open_mean(self, s, averaged, &mean);
  shell_write_volumes(&mean.sample, file, mean.quantities, true);
  close_mean(&mean);
  nacre_run_publish_with_view(s->run, file);
}
