#include "models/shell/linear/response_file.h"

#include "models/shell/linear/mode_file.h"
#include "nacre/text.h"

#include <math.h>

double shell_frequency_unit(const Physics *physics) {
  return shell_leading_frequency(physics) / (physics->rotation > 0 ? physics->rotation : 1);
}

static const char *frequency_units(const Physics *physics) {
  return physics->rotation > 0 ? "Omega" : "nu/D^2";
}

static const char *units_of(const char *result) {
  return nacre_word_position("kinetic_energy_mean poloidal_energy_mean toroidal_energy_mean",
                             result) >= 0
             ? "nu^2/D^2"
         : nacre_word_position("dissipation_mean", result) >= 0 ? "nu^3/D^4"
                                                                : "as the result";
}

static void write_curves(NacreFile *file, const Physics *physics, const Scan *scan) {
  const double unit = shell_frequency_unit(physics);
  const int count = scan->count;
  NACRE_SCOPED const Response **points = nacre_alloc(count, sizeof(Response *));
  NACRE_SCOPED double *frequencies = nacre_alloc(count, sizeof *frequencies);
  NACRE_SCOPED double *values = nacre_alloc(count, sizeof *values);
  for (int k = 0; k < count; k++) {
    points[k] = &scan->points[unit > 0 ? k : count - 1 - k];
    frequencies[k] = unit * points[k]->scale;
  }
  const NacreAxis axis = {"frequency", count, frequencies, "frequency of the forcing",
                          frequency_units(physics)};
  for (size_t j = 0; j < scan->points[0].results.count; j++) {
    const char *name = scan->points[0].results.items[j].name;
    for (int k = 0; k < count; k++)
      values[k] = points[k]->results.items[j].value;
    shell_write_list(file, axis, name, name, units_of(name), values);
  }
  for (int k = 0; k < count; k++)
    values[k] = points[k]->error;
  shell_write_list(file, axis, "resolution_error", "change from the grid before", "1", values);
}

static void write_resonances(NacreFile *file, const Physics *physics, const Scan *scan) {
  const double unit = shell_frequency_unit(physics);
  const ptrdiff_t count = scan->resonance_count;
  const NacreAxis axis = {"resonance", count, NULL, "resonance, from the strongest", "1"};
  NACRE_SCOPED double *values = nacre_alloc(3 * count, sizeof *values);
  for (int k = 0; k < count; k++) {
    const Response *point = &scan->points[scan->resonances[k]];
    values[k] = unit * point->scale;
    values[count + k] = fabs(unit) * shell_resonance_width(scan, scan->resonances[k]);
    values[2 * count + k] = shell_point_energy(point);
  }
  shell_write_list(file, axis, "resonance_frequency", "frequency at a peak of the kinetic energy",
                   frequency_units(physics), values);
  shell_write_list(file, axis, "resonance_width", "full width at half its height",
                   frequency_units(physics), values + count);
  shell_write_list(file, axis, "resonance_energy", "its height", "nu^2/D^2", values + 2 * count);
}

void shell_write_response(NacreRun *run, const ResponseQuestion *question, const Response *response,
                          const Scan *scan) {
  const ptrdiff_t count = question->forcings.count;
  const NacreAxis axis = {"wave", count, NULL, "part of the response", "1"};
  NACRE_SCOPED double *values = nacre_alloc(2 * count, sizeof *values);
  for (int k = 0; response->waves && k < count; k++) {
    values[k] = response->waves[k].sector.m;
    values[count + k] = 0 - cimag(response->waves[k].value);
  }
  NacreFile *file = nacre_run_create_file(run, "response.h5");
  shell_write_list(file, axis, "m", "order", "1", values);
  shell_write_list(file, axis, "angular_frequency", "angular frequency, positive when prograde",
                   "nu/D^2", values + count);
  shell_write_fields(file, &question->forcings.physics, response->grid, axis, response->waves);
  if (scan->count)
    write_curves(file, question->physics, scan);
  if (scan->resonance_count)
    write_resonances(file, question->physics, scan);
  nacre_run_publish_file(run, file);
}
