#include "models/darcy/problem.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// Data so many deviations from what is possible or expected are in other units, or mistyped.
static const double ABSURD = 8;

static Grid grid_of(const NacreCase *c) {
  return (Grid){nacre_case_integer(c, "grid.nx"), nacre_case_integer(c, "grid.ny")};
}

static void read_cosines(const NacreCase *c, PriorSettings *s) {
  s->modes = nacre_case_length(c, "prior.cosines");
  s->cosines = nacre_alloc(s->modes, sizeof(Mode));
  for (int k = 0; k < s->modes; k++)
    s->cosines[k] = (Mode){(int)nacre_case_integer(c, "prior.cosines[%d].x", k),
                           (int)nacre_case_integer(c, "prior.cosines[%d].y", k),
                           nacre_case_real(c, "prior.cosines[%d].amplitude", k)};
}

PriorSettings darcy_prior_settings(const NacreCase *c) {
  PriorSettings s = {nacre_case_choice(c, "prior.expansion"), grid_of(c),
                     nacre_case_real(c, "prior.mean"), .subdomains = 1};
  if (s.expansion == COSINES) {
    read_cosines(c, &s);
    return s;
  }
  s.modes = (int)nacre_case_number_or(c, "prior.modes", 0);
  s.covariance =
      (Covariance){nacre_case_real(c, "prior.variance"), nacre_case_real(c, "prior.length_x"),
                   nacre_case_real(c, "prior.length_y")};
  if (s.expansion == MULTISCALE) {
    s.subdomains = (int)nacre_case_integer(c, "prior.subdomains");
    s.averaging_x = nacre_case_real(c, "prior.averaging_x");
    s.averaging_y = nacre_case_real(c, "prior.averaging_y");
  }
  return s;
}

static void add_chequerboard(Wells *wells, Grid grid) {
  for (int64_t j = 0; j < grid.ny; j++)
    for (int64_t i = j % 2; i < grid.nx; i += 2)
      NACRE_APPEND(wells->items, wells->count) =
          (Well){cell_centre(i, grid.nx), cell_centre(j, grid.ny), NAN};
}

static void check_pressures(NacreCase *c, Wells wells) {
  double slack = ABSURD * sqrt(nacre_case_real(c, "observations.noise_variance"));
  for (size_t w = 0; w < wells.count; w++)
    if (fabs(wells.items[w].value - 0.5) > 0.5 + slack)
      darcy_well_refuse(c, PRESSURE_WELLS, &wells.items[w],
                        "the pressure %g is far outside 0 to 1: scale it so that the left side has "
                        "1 and the right side 0",
                        wells.items[w].value);
}

Problem darcy_problem_read(NacreCase *c) {
  Problem p = {nacre_case_choice(c, "task"), grid_of(c), nacre_case_choice(c, "solver"),
               nacre_case_has(c, "prior.expansion"), .survey = darcy_survey_read(c)};
  p.synthetic = p.task == SAMPLE && !nacre_case_has(c, "observations.file");
  if (p.has_prior)
    p.prior = darcy_prior_settings(c);
  if (nacre_case_is(c, "observations.pressure", "chequerboard"))
    add_chequerboard(&p.survey.pressure, p.grid);
  if (p.task == SAMPLE)
    check_pressures(c, p.survey.pressure);
  return p;
}

void darcy_problem_clear(Problem *p) {
  free(p->prior.cosines);
  darcy_survey_clear(&p->survey);
}

Kriging darcy_problem_condition(NacreCase *c, const Problem *p, const Prior *prior) {
  Kriging kriging = {0};
  int modes = p->prior.modes;
  NACRE_SCOPED double *values = nacre_alloc(modes, sizeof *values);
  Wells wells = p->survey.permeability;
  if (wells.count > (size_t)modes)
    darcy_well_refuse(c, PERMEABILITY_WELLS, &wells.items[modes],
                      "there are %zu permeabilities, and the prior's %d modes can honour no more "
                      "than %d: raise prior.modes",
                      wells.count, modes, modes);
  for (size_t w = 0; w < wells.count && !nacre_case_refused(c); w++) {
    const Well *well = &wells.items[w];
    int64_t i = cell_at(well->x, p->grid.nx), j = cell_at(well->y, p->grid.ny);
    double value = isnan(well->value) ? p->prior.mean : well->value;
    darcy_prior_at(prior, i, j, values);
    if (fabs(value - p->prior.mean) > ABSURD * sqrt(dot(modes, values, values)))
      darcy_well_refuse(c, PERMEABILITY_WELLS, well,
                        "ln k = %.4g is over %g prior deviations from prior.mean = %g: check its "
                        "units, and set prior.mean and prior.variance for ln k in those",
                        value, ABSURD, p->prior.mean);
    else if (!darcy_kriging_add(&kriging, prior, i, j, value))
      darcy_well_refuse(c, PERMEABILITY_WELLS, well,
                        "the other permeabilities leave the prior no freedom to meet this one, "
                        "in cell (%lld, %lld): merge wells that are close together, or use a finer "
                        "grid, more modes or shorter lengths",
                        (long long)i, (long long)j);
  }
  return kriging;
}
