#include "models/shell/output/cuts.h"

#include "models/shell/resolution/sizes.h"
#include "models/shell/step/stepper.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

// A point's place as a case gives it, and the number of points that a slice has instead.
static const char *const places[] = {"height", "latitude", "longitude"};
static const char *const counts[] = {"radii", "latitudes", "longitudes"};

enum { SPHERE, EQUATOR, MERIDIAN, ZONAL_MEAN };

// A scheme with fewer stages takes shorter steps, so this keeps both the cadence and the cost.
static int usual_steps(const NacreCase *c, bool plane) {
  enum { STAGES_BETWEEN_LINES = 40, STAGES_BETWEEN_PLANES = 400 };
  return (plane ? STAGES_BETWEEN_PLANES : STAGES_BETWEEN_LINES) / shell_scheme(c)->stages;
}

static double coordinate_of(const Physics *physics, int d, double place) {
  return d == MESH_R ? (1 - place) * physics->radius[INNER] + place * physics->radius[OUTER]
                     : (d == MESH_THETA ? 90 - place : place) / 180 * M_PI;
}

// Rounded, so that a place that was typed reads back as it was.
static double place_of(const Physics *physics, int d, double coordinate) {
  const double degrees = coordinate / M_PI * 180;
  const double place = d == MESH_R       ? coordinate - physics->radius[INNER]
                       : d == MESH_THETA ? 90 - degrees
                                         : degrees;
  return round(place * 1e10) / 1e10;
}

static void select_fields(NacreCase *c, Physics *physics, const char *key, Cut *cut) {
  const Quantities quantities = shell_read_quantities(c, physics, key);
  cut->selection = shell_select_all(physics, quantities, cut->mesh.zonal_mean);
  free(quantities.items);
}

static Cut read_probes(NacreCase *c, Physics *physics, int count) {
  Cut cut = {NULL, nacre_case_number_or(c, "output.probe_every", 0), usual_steps(c, false),
             .mesh = {{count, count, count}, .scattered = true}};
  for (int d = 0; d < 3; d++) {
    cut.mesh.at[d] = nacre_alloc(count, sizeof(double));
    for (int k = 0; k < count; k++)
      cut.mesh.at[d][k] =
          coordinate_of(physics, d, nacre_case_real(c, "output.probes[%d].%s", k, places[d]));
  }
  select_fields(c, physics, "output.probe_fields", &cut);
  return cut;
}

// Sets the number of points along one direction. Returns the place of a single one.
static double read_direction(NacreCase *c, const char *slice, int kind, int d, int *size) {
  NACRE_SCOPED char *place = nacre_format("%s.%s", slice, places[d]);
  NACRE_SCOPED char *count = nacre_format("%s.%s", slice, counts[d]);
  const bool placed = nacre_case_has(c, "%s", place);
  const bool single = placed || d == nacre_least(kind, MESH_PHI);
  if (placed && kind == EQUATOR && d == MESH_THETA)
    nacre_case_refuse(c, place, "the equator has its own: for one circle, give kind: sphere");
  if (placed && kind == ZONAL_MEAN && d == MESH_PHI)
    nacre_case_refuse(c, place, "a zonal mean is over all longitudes: give kind: meridian");
  if (single && nacre_case_has(c, "%s", count))
    nacre_case_refuse(c, count, "this slice has a single %s: remove it", places[d]);
  *size = single ? 1 : (int)nacre_case_number_or(c, count, *size);
  if (d == MESH_THETA && !single && *size % 2)
    nacre_case_refuse(c, count, "must be even, as they are Gauss points in mirrored pairs");
  return nacre_case_number_or(c, place, d == MESH_R ? 0.5 : 0);
}

static Cut read_slice(NacreCase *c, Physics *physics, const char *key, const NacreLayout *layout) {
  NACRE_SCOPED char *every = nacre_format("%s.every", key),
                    *fields = nacre_format("%s.fields", key);
  const int kind = nacre_case_choice(c, "%s.kind", key);
  Cut cut = {nacre_case_text(c, "%s.%s", key, nacre_case_has(c, "%s.name", key) ? "name" : "kind"),
             nacre_case_number_or(c, every, 0), .mesh.zonal_mean = kind == ZONAL_MEAN};
  int *size = cut.mesh.size, dimensions = 0;
  double place[3];
  shell_mesh_sizes(layout, size);
  for (int d = 0; d < 3; d++) {
    place[d] = read_direction(c, key, kind, d, &size[d]);
    dimensions += size[d] > 1;
    cut.guessed[d] = size[d] > 1 && !nacre_case_has(c, "%s.%s", key, counts[d]);
  }
  cut.steps = usual_steps(c, dimensions > 1);
  select_fields(c, physics, fields, &cut);
  if (shell_mesh_points(&cut.mesh) * cut.selection.count > MOST_FRAME_NUMBERS)
    nacre_case_refuse(c, key,
                      "a frame would hold %d fields on %d x %d x %d points, over the limit of 2^25 "
                      "numbers: give fewer fields, radii, latitudes or longitudes",
                      cut.selection.count, size[0], size[1], size[2]);
  if (nacre_case_refused(c))
    return cut;
  cut.mesh = shell_mesh_create(physics, layout->sphere.symmetry, size);
  cut.mesh.zonal_mean = kind == ZONAL_MEAN;
  for (int d = 0; d < 3; d++)
    if (size[d] == 1)
      cut.mesh.at[d][0] = coordinate_of(physics, d, place[d]);
  return cut;
}

static void check_counts(NacreCase *c, int probes, int slices) {
  const char *probe_keys[] = {"output.probe_fields", "output.probe_every"};
  if (probes > MOST_PROBES)
    nacre_case_refuse(c, "output.probes", "a case can have at most %d: use a slice", MOST_PROBES);
  if (slices > MOST_SLICES)
    nacre_case_refuse(c, "output.slices", "a case can have at most %d", MOST_SLICES);
  for (size_t k = 0; k < NACRE_COUNT(probe_keys); k++)
    if (!nacre_case_has(c, "output.probes") && nacre_case_has(c, "%s", probe_keys[k]))
      nacre_case_refuse(c, probe_keys[k], "has no effect without output.probes");
}

Cuts shell_read_cuts(NacreCase *c, Physics *physics) {
  const int probes = nacre_case_length(c, "output.probes");
  const int slices = nacre_case_length(c, "output.slices");
  Cuts cuts = {0};
  check_counts(c, probes, slices);
  if (!probes && !slices)
    return cuts;
  const GridSizes sizes = shell_grid_sizes(c, physics);
  const GridSize size = shell_likely_size(&sizes, true);
  NacreLayout layout = nacre_layout_create((NacreSphere){
      size.of[IN_RADIUS], size.of[IN_DEGREE], (int)nacre_case_integer(c, "grid.symmetry")});
  for (int k = 0; k < slices && !nacre_case_refused(c); k++) {
    NACRE_SCOPED char *key = nacre_format("output.slices[%d]", k);
    const Cut cut = read_slice(c, physics, key, &layout);
    for (int other = 0; other < k; other++)
      if (!strcasecmp(cuts.items[other].name, cut.name))
        nacre_case_refuse(c, key, "another slice is called %s too: give each its own name",
                          cut.name);
    NACRE_APPEND(cuts.items, cuts.count) = cut;
  }
  nacre_layout_destroy(&layout);
  if (probes && !nacre_case_refused(c))
    NACRE_APPEND(cuts.items, cuts.count) = read_probes(c, physics, probes);
  return cuts;
}

void shell_cuts_destroy(Cuts *cuts) {
  for (int k = 0; k < cuts->count; k++) {
    shell_selection_destroy(&cuts->items[k].selection);
    shell_mesh_destroy(&cuts->items[k].mesh);
  }
  free(cuts->items);
}

double shell_frame_bytes(const Cut *cut) {
  return 8.0 * (double)shell_mesh_points(&cut->mesh) * cut->selection.count;
}

void shell_warn_if_coarse(const Shell *s, Cut *cut) {
  int size[3];
  shell_mesh_sizes(&s->layout, size);
  const int needed[] = {2 * size[MESH_R] / 3, s->layout.sphere.lmax + 1, 2 * s->layout.orders - 1};
  for (int d = 0; d < 3; d++)
    if (cut->guessed[d] && cut->mesh.size[d] < needed[d]) {
      nacre_run_log(s->run,
                    "warning: the slice %s has %d %s and the grid now %d, so it misses the finest "
                    "scales: give it `%s`",
                    cut->name, cut->mesh.size[d], counts[d], size[d], counts[d]);
      cut->guessed[d] = false;
    }
}

// ---- In files.

// Adds one direction's coordinates, and any axis that it has to `frame`.
static void add_direction(NacreRecording *recording, const Physics *physics, const Mesh *mesh,
                          int d, NacreArray *frame) {
  const NacreAxis axis = shell_mesh_axis(mesh, d);
  NacreArray label = {axis.name, axis.long_name, axis.units, frame->dimensions, {frame->axes[0]}};
  if (!mesh->scattered) {
    label.dimensions = axis.size > 1;
    label.axes[0] = axis;
  }
  if (!mesh->scattered && axis.size > 1) {
    const NacreArray weights = shell_mesh_weights(mesh, d);
    nacre_recording_add_coordinate(recording, &weights, mesh->weight[d]);
    frame->axes[frame->dimensions++] = axis;
  } else {
    nacre_recording_add_coordinate(recording, &label, axis.values);
  }
  const char *meanings[] = {"height above the inner wall", "latitude", "longitude"};
  const char *units[] = {"D", "degrees_north", "degrees_east"};
  NACRE_SCOPED double *values = nacre_alloc(axis.size, sizeof *values);
  for (int k = 0; k < axis.size; k++)
    values[k] = place_of(physics, d, axis.values[k]);
  nacre_recording_add_coordinate(
      recording, &(NacreArray){places[d], meanings[d], units[d], label.dimensions, {label.axes[0]}},
      values);
}

NacreRecording *shell_record_cut(const Shell *s, const Cut *cut) {
  NacreRecording *recording = nacre_run_record(s->run, cut->name, cut->every, cut->steps);
  const Mesh *mesh = &cut->mesh;
  NacreArray frame = {.dimensions = mesh->scattered,
                      .axes = {{"probe", mesh->size[0], NULL, "probe, in the case's order", "1"}}};
  for (int d = 0; d < 3 - mesh->zonal_mean; d++)
    add_direction(recording, s->physics, mesh, d, &frame);
  for (int q = 0; q < cut->selection.count; q++) {
    frame.name = cut->selection.formed[q].name;
    frame.long_name = cut->selection.formed[q].long_name;
    frame.units = cut->selection.formed[q].units;
    nacre_recording_add_array(recording, &frame);
  }
  nacre_recording_set_number(recording, "symmetry", s->layout.sphere.symmetry);
  return recording;
}
