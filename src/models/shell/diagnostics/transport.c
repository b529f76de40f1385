#include "models/shell/diagnostics/transport.h"

#include "models/shell/physics/conduction.h"

#include <math.h>

static const double ROUND_OFF = 1e-10;

Conductor shell_conductor(const Physics *physics, int field) {
  const Field *scalar = &physics->fields[field];
  const double inner = nacre_physics_conduction(physics, field, physics->radius[INNER]);
  const double outer = nacre_physics_conduction(physics, field, physics->radius[OUTER]);
  Conductor conductor = {.flux_wall = -1};
  for (int w = OUTER; w >= INNER; w--) {
    const double flux = shell_conducted_flux(physics, field, w);
    conductor.conductance[w] = 1 / (pow(physics->radius[w], 2) * shell_resistance(physics, field));
    const double from_sources = flux - (inner - outer) * conductor.conductance[w];
    if (fabs(from_sources) > ROUND_OFF * (fabs(flux) + fabs(inner) + fabs(outer)))
      conductor.source_flux[w] = from_sources;
    if (scalar->wall[w].value == 0)
      conductor.flux_wall = w;
  }
  return conductor;
}

static double contrast_at_rest(const Conductor *conductor, const double value[2],
                               const double flux[2]) {
  const int w = conductor->flux_wall;
  return w < 0 ? value[INNER] - value[OUTER]
               : (flux[w] - conductor->source_flux[w]) / conductor->conductance[w];
}

double shell_flux_at_rest(const Conductor *conductor, const double value[2], const double flux[2],
                          int wall) {
  return conductor->source_flux[wall] +
         conductor->conductance[wall] * contrast_at_rest(conductor, value, flux);
}

double shell_nusselt(const Conductor *conductor, const double value[2], const double flux[2],
                     int wall, double size) {
  const double at_rest = shell_flux_at_rest(conductor, value, flux, wall);
  const double contrast = value[INNER] - value[OUTER];
  if (!(fabs(at_rest) > ROUND_OFF * size))
    return NAN;
  if (conductor->flux_wall < 0)
    return flux[wall] / at_rest;
  return fabs(contrast) > ROUND_OFF * size
             ? flux[wall] / at_rest * contrast_at_rest(conductor, value, flux) / contrast
             : NAN;
}
