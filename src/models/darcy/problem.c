#include "models/darcy/problem.h"

#include "models/darcy/dense.h"
#include "models/darcy/free_all.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// Data so many deviations from what is possible or expected are in other units, or mistyped.
static const double ABSURD = 8;

static void read_cosines(const NacreCase *c, PriorSettings *s) {
  s->modes = nacre_case_length(c, "prior.cosines");
  s->cosines = nacre_alloc(s->modes, sizeof(Mode));
  for (int k = 0; k < s->modes; k++)
    s->cosines[k] = (Mode){(int)nacre_case_integer(c, "prior.cosines[%d].x", k),
                           (int)nacre_case_integer(c, "prior.cosines[%d].y", k),
                           nacre_case_real(c, "prior.cosines[%d].amplitude", k)};
}

static Covariance read_covariance(const NacreCase *c) {
  double usual = nacre_case_is(c, "prior.covariance", "exponential") ? 0.5 : INFINITY;
  return (Covariance){nacre_case_real(c, "prior.variance"), nacre_case_real(c, "prior.length_x"),
                      nacre_case_real(c, "prior.length_y"),
                      nacre_case_number_or(c, "prior.smoothness", usual),
                      nacre_case_number_or(c, "prior.angle", 0) * M_PI / 180};
}

PriorSettings darcy_prior_settings(const NacreCase *c) {
  PriorSettings s = {nacre_case_choice(c, "prior.expansion"),
                     {nacre_case_integer(c, "grid.nx"), nacre_case_integer(c, "grid.ny")},
                     {darcy_domain_size(c, X), darcy_domain_size(c, Y)},
                     nacre_case_real(c, "prior.mean"),
                     .subdomains = 1};
  if (s.expansion == COSINES) {
    read_cosines(c, &s);
    return s;
  }
  s.modes = (int)nacre_case_number_or(c, "prior.modes", 0);
  s.covariance = read_covariance(c);
  Unknowns u = darcy_unknowns_read(c, 1);
  s.length_spread = hypot(u.deviation[LENGTH], u.deviation[ANISOTROPY] / 2);
  if (s.expansion == MULTISCALE) {
    s.subdomains = (int)nacre_case_integer(c, "prior.subdomains");
    s.averaging_x = nacre_case_real(c, "prior.averaging_x") / s.size[X];
    s.averaging_y = nacre_case_real(c, "prior.averaging_y") / s.size[Y];
  }
  return s;
}

static void check_pressures(NacreCase *c, const Problem *p) {
  const Site *s = &p->site;
  const double *deviation = p->unknowns.deviation;
  double unknown = deviation[RECHARGE] || s->has_sources ? INFINITY : 0;
  for (int side = 0; side < SIDES; side++)
    unknown = fmax(unknown, deviation[SIDE_HEAD + side]);
  for (size_t w = 0; w < p->survey.pressure.count && !nacre_case_refused(c); w++) {
    const Well *well = &p->survey.pressure.items[w];
    double slack = ABSURD * hypot(well->error, unknown);
    if (isnan(well->error))
      darcy_well_refuse(c, well,
                        "this measurement has no error: give its standard deviation in a column "
                        "error, or a variance for all in observations.noise_variance");
    else if (well->value < s->lowest_head - slack || well->value > s->highest_head + slack)
      darcy_well_refuse(c, well,
                        "the head %g is far outside the sides' %g to %g, and nothing else drives a "
                        "flow: scale it to them, or set boundary, recharge and pumps",
                        well->value, s->lowest_head, s->highest_head);
  }
}

static void read_predictions(NacreCase *c, Problem *p) {
  darcy_wells_add_list(c, &p->site, "predictions.heads", HEAD, &p->points);
  darcy_wells_add_list(c, &p->site, "predictions.drawdowns", DRAWDOWN, &p->points);
  darcy_wells_add_list(c, &p->site, "predictions.paths", HEAD, &p->paths);
  for (size_t k = 0; k < p->paths.count; k++) {
    Well start = p->paths.items[k];
    NACRE_SCOPED char *key = nacre_format("predictions.paths[%zu]", k);
    if (!is_active(&p->site, cell_of(&p->site, X, start.x), cell_of(&p->site, Y, start.y)))
      nacre_case_refuse(c, key, "lies in a cell outside the aquifer's outline");
  }
  p->pore_depth = nacre_case_number_or(c, "predictions.porosity", 1) *
                  nacre_case_number_or(c, "predictions.thickness", 1);
}

Problem darcy_problem_read(NacreCase *c) {
  Problem p = {nacre_case_choice(c, "task"), darcy_site_read(c),
               .method = nacre_case_choice(c, "solver"),
               .has_prior = nacre_case_has(c, "prior.expansion")};
  p.grid = p.site.grid;
  p.survey = darcy_survey_read(c, &p.site);
  for (size_t w = 0; w < p.survey.all.count; w++)
    p.noisy += p.survey.all.items[w].error > 0;
  p.synthetic = p.task == SAMPLE && !nacre_case_has(c, "observations.file");
  if (p.has_prior)
    p.prior = darcy_prior_settings(c);
  p.unknowns = darcy_unknowns_read(c, p.prior.modes);
  if (p.task == SAMPLE)
    check_pressures(c, &p);
  read_predictions(c, &p);
  return p;
}

void darcy_problem_clear(Problem *p) {
  FREE_ALL(p->prior.cosines, p->survey.all.items, p->points.items, p->paths.items);
  darcy_site_clear(&p->site);
}

// `row` has what each unknown adds to ln k at the well.
static void condition_on(NacreCase *c, const Problem *p, const Well *well, const double *row,
                         Kriging *kriging) {
  const Unknowns *u = &p->unknowns;
  if (u->place[VARIANCE] || u->place[LENGTH] || u->place[ANISOTROPY])
    darcy_well_refuse(c, well,
                      "this permeability needs an error, as the prior's variance or lengths are "
                      "unknown: give ln_permeability_error, as a column or under observations");
  else if (kriging->count == u->modes)
    darcy_well_refuse(c, well,
                      "the prior's %d modes can honour no more exact permeabilities than that: "
                      "raise prior.modes, or give observations.ln_permeability_error",
                      u->modes);
  else if (!darcy_kriging_add(kriging, row, isnan(well->value) ? 0 : well->value - p->prior.mean))
    darcy_well_refuse(c, well,
                      "the other permeabilities leave the prior no freedom to meet this one: give "
                      "observations.ln_permeability_error, merge wells that are close together, or "
                      "use a finer grid, more modes or shorter lengths");
}

Kriging darcy_problem_condition(NacreCase *c, const Problem *p, const Prior *prior) {
  const Unknowns *u = &p->unknowns;
  Kriging kriging = {.modes = u->count};
  NACRE_SCOPED double *row = nacre_alloc(u->count, sizeof *row);
  set_derivative(u, MEAN, 1, row);
  for (size_t w = 0; w < p->survey.permeability.count && !nacre_case_refused(c); w++) {
    const Well *well = &p->survey.permeability.items[w];
    darcy_prior_at(prior, cell_of(&p->site, X, well->x), cell_of(&p->site, Y, well->y), row);
    double deviation = sqrt(dot(u->count, row, row)) * exp(u->deviation[VARIANCE]);
    if (fabs(well->value - p->prior.mean) > ABSURD * hypot(deviation, well->error))
      darcy_well_refuse(c, well,
                        "ln k = %.4g is over %g prior deviations from prior.mean = %g: check its "
                        "units, and set prior.mean and prior.variance for ln k in those",
                        well->value, ABSURD, p->prior.mean);
    else if (!well->error || p->task == SOLVE)
      condition_on(c, p, well, row, &kriging);
  }
  return kriging;
}

int darcy_ranked_unknown(const Problem *p, int k) {
  int modes = p->unknowns.modes, parts = p->prior.subdomains * p->prior.subdomains;
  if (p->unknowns.count <= JOINTLY_CHECKED)
    return k;
  k -= p->unknowns.count - modes;
  return k < 0 ? p->unknowns.count + k : k % parts * (modes / parts) + k / parts;
}
