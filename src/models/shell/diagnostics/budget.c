#include "models/shell/diagnostics/budget.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/tide_power.h"
#include "models/shell/step/couplings.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/sources.h"
#include "models/shell/step/stepper.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A panel's part of the volume mean of u·F, given the rates of change that F gives to Y and Z.
static double power_of(const Shell *s, const NacrePanel *panel, const Profiles *p,
                       double *const *tendency) {
  double sum = 0;
  for (int v = POLOIDAL; v <= TOROIDAL; v++)
    for (int i = 0; i < s->layout.rows; i++)
      sum += s->operators.radial.interior_weight[i + 1] *
             shell_dot(panel, p->value[v] + panel->width, tendency[v], i);
  return panel->l * (panel->l + 1.0) * sum / shell_volume(s->physics);
}

static double coupling_power(const Shell *s, const NacrePanel *panel, const Profiles *p,
                             const Profiles *along, int k) {
  const NacreRadial *radial = &s->operators.radial;
  const int from = s->physics->couplings[k].shown.from;
  const double L = panel->l * (panel->l + 1.0), *coefficient = shell_coefficients(s, panel, k);
  const double *w = along->value[POLOIDAL];
  double sum = 0;
  for (int i = 0; i < radial->nr; i++)
    sum += radial->weight[i] * coefficient[i] *
           (from == VELOCITY
                ? L / pow(radial->r[i], 2) * shell_dot(panel, w, p->value[POLOIDAL], i) +
                      shell_dot(panel, along->derivative[POLOIDAL], p->derivative[POLOIDAL], i) +
                      shell_dot(panel, along->value[TOROIDAL], p->value[TOROIDAL], i)
                : shell_dot(panel, w, p->value[s->physics->fields[from].variable], i));
  return L * sum / shell_volume(s->physics);
}

void shell_add_powers_along(const Shell *s, const NacrePanel *panel, const Profiles *profiles,
                            const Profiles *along, double *series) {
  const Physics *physics = s->physics;
  for (int k = 0; k < physics->coupling_count; k++)
    if (physics->couplings[k].power >= 0)
      series[physics->couplings[k].power] += coupling_power(s, panel, profiles, along, k);
  for (int k = 0; k < physics->source_count; k++)
    if (physics->sources[k].power >= 0) {
      NACRE_SCOPED double *y = shell_alloc_panel(s->layout.rows),
                          *z = shell_alloc_panel(s->layout.rows);
      shell_add_source(s, panel, k, s->run->time, (double *[]){y, z});
      series[physics->sources[k].power] += power_of(s, panel, along, (double *[]){y, z});
    }
}

void shell_add_powers(const Shell *s, const NacrePanel *panel, const Profiles *profiles,
                      double *series) {
  shell_add_powers_along(s, panel, profiles, profiles, series);
}

// Collective. The rate of change of the kinetic energy, by the discrete equations. A tide's
// potential flow is left out.
static double energy_change(const Shell *s) {
  const int count = s->physics->variable_count, rows = s->layout.rows;
  const Profiles *profiles = shell_spare_profiles(s, 0), *rates = shell_spare_profiles(s, 1);
  Equation equations[] = {shell_equation_create(&s->operators),
                          shell_equation_create(&s->operators)};
  double change = 0, **tendency = rates->value, *implicit = rates->derivative[count - 1];
  shell_evaluate(s, false);
  FOR_PANELS(panel, s) {
    shell_find_profiles(s, panel, profiles);
    shell_tendency(s, panel, s->run->time, tendency, NULL);
    for (int v = POLOIDAL; v <= TOROIDAL; v++) {
      if (shell_starts_degree(s, panel))
        shell_fill_equation(s->physics, &s->operators, v, panel->l, false, equations[v]);
      nacre_matrix_apply(equations[v].terms, panel->width,
                         v == POLOIDAL ? profiles->value[v] : shell_column(s, v, panel), implicit);
      for (int at = 0; at < rows * panel->width; at++)
        tendency[v][at] += implicit[at];
      shell_add_implicit_sources(s, panel, v, s->run->time, 1, tendency[v]);
    }
    if (shell_has_open_walls(s->physics))
      shell_remove_tide(s, panel, profiles->value[POLOIDAL]);
    change += power_of(s, panel, profiles, tendency);
  }
  for (int v = POLOIDAL; v <= TOROIDAL; v++)
    shell_equation_destroy(&equations[v]);
  MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, s->run->comm);
  return change;
}

double shell_power_imbalance(const Shell *s, const Totals *totals) {
  const FieldTotals *flow = &totals->fields[VELOCITY];
  if (flow->poloidal_energy + flow->toroidal_energy < 1e-20)
    return 0;
  const TidePower tide = shell_has_open_walls(s->physics) ? shell_tide_power(s) : (TidePower){0};
  double net = flow->wall_power + tide.power - flow->dissipation;
  double sizes = fabs(flow->wall_power) + fabs(tide.power);
  for (int k = 0; k < s->physics->series_count; k++)
    if (s->physics->series[k].is_power) {
      net += totals->series[k];
      sizes += fabs(totals->series[k]);
    }
  // A rigid rotation has no budget to speak of, so a little of its energy sets a floor.
  const double floor =
      1e-6 * (flow->poloidal_energy + flow->toroidal_energy) * (1 + s->physics->rotation);
  return fabs(energy_change(s) + tide.energy_change - net) /
         fmax(fmax(flow->dissipation, sizes), floor);
}
