#include "models/shell/diagnostics/series.h"

#include "models/shell/diagnostics/balances.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/settling.h"
#include "nacre/text.h"

#include <math.h>

void shell_put_series(Series series, const char *name, const char *long_name, const char *units,
                      double value) {
  if (series.plan)
    nacre_plan_series(series.plan, name, long_name, units);
  else
    nacre_values_set(series.values, name, value);
}

static void put_on_wall(Series series, const char *quantity, int wall, const char *meaning,
                        double value) {
  NACRE_SCOPED char *name = nacre_format("%s_%s", quantity, shell_wall_names[wall]);
  NACRE_SCOPED char *long_name = nacre_format("%s at the %s wall", meaning, shell_wall_names[wall]);
  shell_put_series(series, name, long_name, "1", value);
}

static void put_scalar(Series series, const Physics *physics, const Shell *s, int f,
                       const FieldTotals *t) {
  const Field *field = &physics->fields[f];
  double exchange = 0;
  for (int w = OUTER; w >= INNER; w--) {
    const double size =
        sqrt(t->wall_flux_square[w]) + fabs(t->wall_value[INNER]) + fabs(t->wall_value[OUTER]);
    const double nusselt =
        s ? shell_nusselt(shell_conductor_of(s, f), t->wall_value, t->wall_flux, w, size) : 0;
    if (field->nusselt_name && !isnan(nusselt))
      put_on_wall(series, field->nusselt_name, w, "flux over conducted flux", nusselt);
    put_on_wall(series, field->name, w, "mean value", t->wall_value[w]);
    put_on_wall(series, field->flux_name, w, "mean outward flux", t->wall_flux[w]);
    exchange = fmax(exchange, pow(physics->radius[w], 2) * sqrt(t->wall_flux_square[w]));
  }
  NACRE_SCOPED char *content = nacre_format("%s_volume", field->name);
  NACRE_SCOPED char *rate = nacre_format("%s_exchange", field->name);
  shell_put_series(series, content, "volume mean", "1", t->volume_mean);
  shell_put_series(series, rate,
                   "rms flux through the busier wall, as a rate of change of the volume mean",
                   "nu/D^2", field->diffusivity * exchange / shell_volume(physics));
}

static void put_torque(Series series, const Physics *physics, const ShellTotals *t) {
  double torque = 0;
  for (int w = INNER; w <= OUTER; w++)
    torque += pow(physics->radius[w], 3) * sqrt(fmax(t->stress_square[w], 0));
  if (physics->no_slip[INNER] || physics->no_slip[OUTER])
    shell_put_series(series, "gross_torque", "torque of the walls' rms stress, per volume",
                     "nu^2/D^2", torque / shell_volume(physics));
}

static void list_series(Series series, const Physics *physics, const Shell *s,
                        const Totals *totals) {
  const char *speed = "nu/D", *energy = "nu^2/D^2", *power = "nu^3/D^4";
  const FieldTotals *flow = &totals->fields[VELOCITY];
  const ShellTotals *t = &totals->shell;
  const double kinetic = flow->poloidal_energy + flow->toroidal_energy;
  shell_put_series(series, "kinetic_energy", "volume mean of u^2/2", energy, kinetic);
  shell_put_series(series, "reynolds", "Reynolds number", "1", sqrt(2 * kinetic));
  for (int f = 0; f < physics->field_count; f++)
    if (physics->fields[f].kind == SCALAR)
      put_scalar(series, physics, s, f, &totals->fields[f]);
  if (physics->rotation > 0)
    shell_put_series(series, "rossby", "Rossby number", "1", sqrt(2 * kinetic) / physics->rotation);
  shell_put_series(series, "poloidal_energy", "poloidal kinetic energy", energy,
                   flow->poloidal_energy);
  shell_put_series(series, "toroidal_energy", "toroidal kinetic energy", energy,
                   flow->toroidal_energy);
  shell_put_series(series, "zonal_energy", "kinetic energy of the zonal flow", energy,
                   flow->zonal_energy);
  // Round-off has no level to settle at.
  shell_put_series(series, "nonaxisymmetric_energy", "kinetic energy in the orders above 0", energy,
                   flow->nonaxisymmetric_energy > 1e-24 * kinetic ? flow->nonaxisymmetric_energy
                                                                  : 0);
  for (int k = 0; k < physics->series_count; k++)
    shell_put_series(series, physics->series[k].name, physics->series[k].long_name,
                     physics->series[k].units, totals->series[k]);
  shell_put_series(series, "dissipation", "volume mean of viscous dissipation", power,
                   flow->dissipation);
  shell_put_series(series, "angular_momentum_x", "volume mean of r x u, towards longitude 0", "nu",
                   t->momentum[0]);
  shell_put_series(series, "angular_momentum_y", "volume mean of r x u, towards 90 east", "nu",
                   t->momentum[1]);
  shell_put_series(series, "angular_momentum_z", "volume mean of r x u, along the axis", "nu",
                   t->momentum[2]);
  put_torque(series, physics, t);
  if (physics->no_slip[OUTER])
    shell_put_series(series, "equatorial_flow",
                     "zonal flow on the equator, below the outer Ekman layer", speed,
                     t->equatorial_flow);
  shell_put_series(series, "equatorial_velocity", "zonal flow on the outer wall's equator", speed,
                   t->equatorial_velocity);
  shell_put_series(series, "heat_flux_polar", "outer heat flux poleward of 60 degrees",
                   "k Delta T/D", t->polar_flux);
  shell_put_series(series, "heat_flux_equatorial",
                   "outer heat flux within 10 degrees of the equator", "k Delta T/D",
                   t->equatorial_flux);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->series)
      physics->hooks[k]->series(physics->hooks[k]->data, s, series);
}

void shell_plan_series(const Physics *physics, NacrePlan *plan) {
  Totals blank = shell_totals_create(physics);
  list_series((Series){.plan = plan}, physics, NULL, &blank);
  shell_totals_destroy(&blank);
  shell_plan_settling(physics, plan);
}

void shell_diagnose(void *self, NacreValues *values, double *const *fields) {
  const Shell *s = self;
  list_series((Series){.values = values}, s->physics, s, shell_measure(s, fields));
  if (fields)
    shell_sample_balances(s, fields);
}
