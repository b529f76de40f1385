#include "models/shell/step/sources.h"

#include "models/shell/step/nonlinear.h"
#include "models/shell/step/project.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Most sources have only a few harmonics, so a panel that is mere round-off is not kept.
struct Sources {
  size_t count;
  double **panels; // [source][part][panel]: the interior rows, or NULL.
  double *largest;
};

static double **kept(const Sources *self, const Shell *s, int source, int part,
                     const NacrePanel *panel) {
  return self->panels + (2 * (size_t)source + part) * s->layout.panel_count +
         (panel - s->layout.panels);
}

static void keep(const Shell *s, const NacrePanel *panel, const double *values, double negligible,
                 double **place) {
  const int size = s->layout.rows * panel->width;
  for (int at = 0; at < size && !*place; at++)
    if (fabs(values[at]) > negligible)
      *place = memcpy(nacre_alloc(size, sizeof *values), values, size * sizeof *values);
}

static void add_spherical(Sources *self, const Shell *s, int number) {
  const NacreSource *source = &s->physics->sources[number].shown;
  NACRE_SCOPED double *values = nacre_alloc(s->layout.rows, sizeof *values);
  for (int i = 0; i < s->layout.rows; i++) {
    source->function(source->data, s->operators.radial.r[i + 1], 0, 0, &values[i]);
    self->largest[number] =
        fmax(self->largest[number], isnan(values[i]) ? INFINITY : fabs(values[i]));
  }
  FOR_PANELS(panel, s)
    if (panel->l == 0) {
      double *rows = *kept(self, s, number, 0, panel) = shell_alloc_panel(s->layout.rows);
      for (ptrdiff_t i = 0; i < s->layout.rows; i++)
        rows[i * panel->width] = values[i];
    }
}

static void add_projected(Sources *self, const Shell *s, int number) {
  const NacreSource *source = &s->physics->sources[number].shown;
  const Field *field = &s->physics->fields[source->field];
  const int components = shell_components(field), rows = s->layout.rows;
  NacreTransform *transform = shell_project(s, source->function, source->data, components, INTERIOR,
                                            &self->largest[number]);
  const double negligible = 10 * nacre_layout_tolerance(&s->layout) * self->largest[number];
  NACRE_SCOPED double *work = shell_alloc_panel(3 * rows);
  double *const parts[] = {work, work + (ptrdiff_t)rows * NACRE_PANEL_WIDTH,
                           work + (ptrdiff_t)2 * rows * NACRE_PANEL_WIDTH};
  FOR_PANELS(panel, s) {
    nacre_transform_get(transform, panel, components, parts);
    // A magnetic field's source is an emf, whose second curl drives the toroidal potential.
    const bool emf = field->kind == SOLENOIDAL && !field->stepped_as_vorticity;
    if (field->kind == SOLENOIDAL) {
      shell_take_curls(s, panel, parts, NULL);
      keep(s, panel, parts[RETURN_CURL], negligible, kept(self, s, number, !emf, panel));
    }
    keep(s, panel, parts[RETURN_RADIAL], negligible, kept(self, s, number, emf, panel));
  }
}

Sources *shell_sources_create(const Shell *s) {
  const Physics *physics = s->physics;
  Sources *self = nacre_alloc(1, sizeof *self);
  self->count = 2 * (size_t)physics->source_count * s->layout.panel_count;
  self->panels = nacre_alloc(self->count, sizeof *self->panels);
  self->largest = nacre_alloc(physics->source_count, sizeof *self->largest);
  for (int k = 0; k < physics->source_count; k++) {
    (physics->sources[k].shown.spherical ? add_spherical : add_projected)(self, s, k);
    if (isinf(self->largest[k]))
      nacre_case_refuse(s->run->input, NULL, "the %s is not finite at every point of the grid",
                        physics->sources[k].term);
  }
  return self;
}

void shell_sources_destroy(Sources *self) {
  for (size_t k = 0; k < self->count; k++)
    free(self->panels[k]);
  free(self->panels);
  free(self->largest);
  free(self);
}

int shell_source_fields(const Physics *physics) {
  int fields = 0;
  for (const Source *s = physics->sources; s < physics->sources + physics->source_count; s++)
    fields += s->shown.spherical ? 0 : shell_parts(&physics->fields[s->shown.field]);
  return fields;
}

double shell_source_size(const Shell *s, int source) {
  return s->sources->largest[source];
}

static void add_part(const Shell *s, const NacrePanel *panel, int source, int part, double time,
                     double weight, double *restrict sum) {
  const NacreSource *given = &s->physics->sources[source].shown;
  const double *restrict values = *kept(s->sources, s, source, part, panel);
  if (!values)
    return;
  const double factor = weight * cos(given->angular_frequency * time + given->phase);
  for (int at = 0, size = s->layout.rows * panel->width; at < size; at++)
    sum[at] += factor * values[at];
}

void shell_add_source(const Shell *s, const NacrePanel *panel, int source, double time,
                      double *const *tendency) {
  const int parts = shell_parts(&s->physics->fields[s->physics->sources[source].shown.field]);
  for (int part = 0; part < parts; part++)
    add_part(s, panel, source, part, time, 1, tendency[part]);
}

void shell_add_implicit_sources(const Shell *s, const NacrePanel *panel, int variable, double time,
                                double weight, double *sum) {
  for (int k = 0; k < s->physics->source_count && variable <= TOROIDAL; k++)
    if (shell_is_implicit_source(&s->physics->sources[k].shown))
      add_part(s, panel, k, variable, time, weight, sum);
}
