#include "models/shell/output/output.h"

#include "models/shell/diagnostics/forces.h"
#include "models/shell/diagnostics/surfaces.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/output/cuts.h"
#include "models/shell/output/field_means.h"
#include "models/shell/output/synthesis.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// What the case asks for.
typedef struct {
  Quantities fields;
  bool mean_3d;
  Cuts cuts;
} Request;

typedef struct Output {
  Request request;
  FieldMeans *zonal, *volume;
  NacreRecording **recordings; // By cut.
  Synthesis **syntheses;       // Likewise. Each is made when the present grid first needs it.
  Sample present;
  int64_t sampled_step;
} Output;

// ---- The case.

static Request read_request(NacreCase *c, Physics *physics) {
  return (Request){shell_read_quantities(c, physics, "output.fields"),
                   nacre_case_boolean(c, "output.mean_3d"), shell_read_cuts(c, physics)};
}

static void release_request(Request *request) {
  free(request->fields.items);
  shell_cuts_destroy(&request->cuts);
}

void shell_check_output(NacreCase *c) {
  if (nacre_case_refused(c) || !shell_task_is(c, "evolve"))
    return;
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  shell_check_field_names(c, physics);
  Request request = read_request(c, physics);
  release_request(&request);
}

void shell_plan_output(NacreCase *c, Physics *physics, NacrePlan *plan) {
  Request request = read_request(c, physics);
  for (const Cut *cut = request.cuts.items; cut < request.cuts.items + request.cuts.count; cut++) {
    NACRE_SCOPED char *bytes = nacre_bytes_text(shell_frame_bytes(cut));
    NACRE_SCOPED char *cadence = cut->every > 0 ? nacre_format("%g in time", cut->every)
                                                : nacre_format("%d steps", cut->steps);
    const int *size = cut->mesh.size;
    if (cut->name)
      nacre_plan_note(plan, "slice %s: %d x %d x %d points, %s every %s", cut->name, size[0],
                      size[1], size[2], bytes, cadence);
    else
      nacre_plan_note(plan, "probes: %d, %s every %s", size[0], bytes, cadence);
  }
  release_request(&request);
}

static bool needs_scalar(const Request *request, const Physics *physics, int scalar) {
  bool needs = false;
  for (const Quantity *q = request->fields.items; q < request->fields.items + request->fields.count;
       q++)
    needs |= q->origin == OF_STATE && q->number == scalar;
  for (int k = 0; k < request->cuts.count; k++)
    needs |=
        shell_selection_needs(&request->cuts.items[k].selection, physics->variable_count + scalar);
  return needs;
}

double shell_output_memory(const NacreCase *c, const NacreLayout *layout) {
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  Request request = read_request((NacreCase *)c, physics); // It has been checked.
  double bytes = shell_field_means_memory(layout, physics, request.fields, true);
  if (request.mean_3d)
    bytes += shell_field_means_memory(layout, physics, request.fields, false);
  double largest_file = 0;
  for (const Cut *cut = request.cuts.items; cut < request.cuts.items + request.cuts.count; cut++) {
    const double file = fmax(NACRE_RECORDING_BYTES, shell_frame_bytes(cut));
    bytes += file + shell_synthesis_memory(layout, &cut->selection, &cut->mesh);
    largest_file = fmax(largest_file, file);
  }
  const int fields =
      needs_scalar(&request, physics, DERIVED_HELICITY) +
      needs_scalar(&request, physics, DERIVED_PRESSURE) * (1 + shell_force_fields(physics));
  release_request(&request);
  return bytes + largest_file + fields * nacre_layout_load(layout, 0).field_bytes;
}

// ---- The run.

Output *shell_output_create(Shell *s) {
  Output *self = nacre_alloc(1, sizeof *self);
  *self = (Output){read_request(s->run->input, s->physics), .present = {s}};
  const Request *request = &self->request;
  self->zonal = shell_field_means_create(s, request->fields, true);
  self->volume =
      shell_field_means_create(s, request->mean_3d ? request->fields : (Quantities){0}, false);
  self->recordings = nacre_alloc(request->cuts.count, sizeof(NacreRecording *));
  self->syntheses = nacre_alloc(request->cuts.count, sizeof(Synthesis *));
  for (int k = 0; k < request->cuts.count; k++)
    self->recordings[k] = shell_record_cut(s, &request->cuts.items[k]);
  return self;
}

static void forget_grid(Output *self) {
  shell_sample_forget(&self->present);
  for (int k = 0; k < self->request.cuts.count; k++) {
    shell_synthesis_destroy(self->syntheses[k]);
    self->syntheses[k] = NULL;
  }
}

void shell_output_destroy(Output *self) {
  forget_grid(self);
  shell_field_means_destroy(self->zonal);
  shell_field_means_destroy(self->volume);
  release_request(&self->request);
  free(self->recordings);
  free(self->syntheses);
  free(self);
}

void shell_regrid_output(const Shell *s, const Shell *before) {
  forget_grid(s->output);
  shell_regrid_field_means(s->output->zonal, s, before);
  shell_regrid_field_means(s->output->volume, s, before);
}

// All that is written at one step shares the pressure and the helicity.
static Sample *present_sample(const Shell *s) {
  Output *self = s->output;
  if (self->sampled_step != s->run->step)
    shell_sample_forget(&self->present);
  self->sampled_step = s->run->step;
  return &self->present;
}

void shell_average_output(const Shell *s, double *const *buffers) {
  shell_sample_field_means(s->output->zonal, present_sample(s), buffers);
  shell_sample_field_means(s->output->volume, present_sample(s), buffers);
}

void shell_record_frames(void *self) {
  const Shell *s = self;
  const Output *output = s->output;
  const Cuts *cuts = &output->request.cuts;
  Synthesis *due[MOST_SLICES + 1];
  double *frames[MOST_SLICES + 1];
  int count = 0;
  for (int k = 0; k < cuts->count; k++) {
    Cut *cut = &cuts->items[k];
    if (!nacre_recording_is_due(output->recordings[k]))
      continue;
    if (!output->syntheses[k]) {
      shell_warn_if_coarse(s, cut);
      output->syntheses[k] = shell_synthesis_create(s, &cut->selection, &cut->mesh);
    }
    shell_sample_selection(present_sample(s), &cut->selection);
    due[count++] = output->syntheses[k];
  }
  shell_synthesise(present_sample(s), count, due, frames);
  for (int k = 0, next = 0; k < cuts->count; k++)
    if (nacre_recording_is_due(output->recordings[k])) {
      nacre_recording_add_frame(output->recordings[k], frames[next]);
      free(frames[next++]);
    }
}

void shell_snapshot(void *self, NacreFile *file) {
  Shell *s = self;
  shell_write_volumes(present_sample(s), file, s->output->request.fields, false);
  for (int k = 0; k < s->physics->hook_count; k++)
    if (s->physics->hooks[k]->snapshot)
      s->physics->hooks[k]->snapshot(s->physics->hooks[k]->data, s, file);
  shell_write_maps(s, file);
}

void shell_finish_output(Shell *s, const double *const *means, NacreFile *file) {
  shell_write_weights(s, file);
  shell_write_zonal_means(s->output->zonal, s, means, file);
  shell_write_volume_means(s->output->volume, s);
}
