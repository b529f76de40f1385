#include "models/shell/diagnostics/measure.h"

#include "models/shell/diagnostics/balances.h"
#include "models/shell/diagnostics/forces.h"
#include "models/shell/step/nonlinear.h"

#include <stdlib.h>
#include <string.h>

struct Diagnostics {
  NacreArray arrays[DETAILS];
  TotalWeights *weights;
  DetailSample sample;
  Conductor *conductors; // By field.
  Profiles profiles, spare[SPARE_PROFILES];
  Totals totals;
  Forces *forces;
  const double *const *averaged;
};

Diagnostics *shell_diagnostics_create(const Shell *s) {
  const Physics *physics = s->physics;
  Diagnostics *self = nacre_alloc(1, sizeof *self);
  for (int k = 0; k < DETAILS; k++)
    self->arrays[k] = (k < FORCE_BALANCE ? shell_describe_detail : shell_describe_balance)(s, k);
  self->weights = shell_total_weights_create(s);
  self->sample.chebyshev = nacre_radial_coefficients(s->layout.sphere.nr);
  self->sample.work = shell_alloc_panel(shell_detail_rows(s));
  self->conductors = nacre_alloc(physics->field_count, sizeof *self->conductors);
  for (int f = 0; f < physics->field_count; f++)
    if (physics->fields[f].kind == SCALAR)
      self->conductors[f] = shell_conductor(physics, f);
  self->profiles = shell_profiles_create(s);
  self->totals = shell_totals_create(physics);
  return self;
}

void shell_diagnostics_destroy(Diagnostics *self) {
  for (int k = 0; k < DETAILS; k++)
    free((NacreBox *)self->arrays[k].boxes);
  shell_total_weights_destroy(self->weights);
  shell_profiles_destroy(&self->profiles);
  for (int k = 0; k < SPARE_PROFILES; k++)
    shell_profiles_destroy(&self->spare[k]);
  shell_totals_destroy(&self->totals);
  if (self->forces)
    shell_forces_destroy(self->forces);
  free(self->sample.chebyshev.entry);
  free(self->sample.work);
  free(self->conductors);
  free(self);
}

const NacreArray *shell_detail_array(const Shell *s, int detail) {
  return &s->diagnostics->arrays[detail];
}

const Totals *shell_totals(const Shell *s) {
  return &s->diagnostics->totals;
}

const double *const **shell_averaged_details(const Shell *s) {
  return &s->diagnostics->averaged;
}

const Conductor *shell_conductor_of(const Shell *s, int field) {
  return &s->diagnostics->conductors[field];
}

const Profiles *shell_spare_profiles(const Shell *s, int number) {
  Profiles *spare = &s->diagnostics->spare[number];
  if (!spare->count)
    *spare = shell_profiles_create(s);
  return spare;
}

Forces **shell_kept_forces(const Shell *s) {
  return &s->diagnostics->forces;
}

static int whole_size(const NacreArray *array) {
  return (int)(array->axes[0].size * array->axes[1].size);
}

static void sum_over_ranks(const Shell *s, void *doubles, size_t bytes) {
  MPI_Allreduce(MPI_IN_PLACE, doubles, (int)(bytes / sizeof(double)), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
}

// A kernel's series come from the grid, in the pass that the next step needs anyway.
static void start_totals(const Shell *s, Totals *totals) {
  const Physics *physics = s->physics;
  bool from_grid = false;
  for (int k = 0; k < physics->kernel_count; k++)
    for (int j = 0; j < NACRE_MOST_OUTPUTS; j++)
      from_grid |= physics->kernels[k].series[j] >= 0;
  const double *means = from_grid ? shell_evaluate(s, true)->means : NULL;
  for (int k = 0; k < physics->series_count; k++)
    totals->series[k] = means ? means[k] : 0;
  totals->shell = (ShellTotals){0};
  memset(totals->fields, 0, physics->field_count * sizeof *totals->fields);
}

const Totals *shell_measure(const Shell *s, double *const *details) {
  Diagnostics *self = s->diagnostics;
  const Physics *physics = s->physics;
  Totals *totals = &self->totals;
  const Profiles *p = &self->profiles;
  start_totals(s, totals);
  DetailSample *sample = &self->sample;
  if (details) {
    for (int k = 0; k < ZONAL; k++)
      sample->sums[k] = nacre_alloc(whole_size(&self->arrays[k]), sizeof(double));
    sample->zonal = details[ZONAL];
    sample->maps = details[WALL_FLUX];
  }
  FOR_PANELS(panel, s) {
    shell_find_profiles(s, panel, p);
    shell_add_totals(s, self->weights, panel, p, totals);
    if (details)
      shell_add_details(s, panel, p, sample);
  }
  sum_over_ranks(s, &totals->shell, sizeof totals->shell);
  sum_over_ranks(s, totals->fields, physics->field_count * sizeof *totals->fields);
  sum_over_ranks(s, totals->series, physics->series_count * sizeof *totals->series);
  for (int k = 0; k < ZONAL && details; k++) {
    MPI_Reduce(sample->sums[k], details[k], whole_size(&self->arrays[k]), MPI_DOUBLE, MPI_SUM, 0,
               s->run->comm);
    free(sample->sums[k]);
  }
  return totals;
}
