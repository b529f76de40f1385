// Darcy flow through a log-normal permeability, and Bayesian inversion for that permeability.
#include "models/darcy/input/raster.h"
#include "models/darcy/output.h"
#include "models/darcy/sample/sampler.h"
#include "models/darcy/solve.h"

static const NacreTask tasks[] = {
    [SOLVE] = {"solve", "Find the pressure in a drawn or supplied permeability field", darcy_solve,
               .saves_progress = true},
    [SAMPLE] = {"sample", "Sample the permeability's posterior, given data from wells"},
    {0}};

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  Problem problem = darcy_problem_read(c);
  if (nacre_case_has(c, "field.file"))
    darcy_raster_check_field(c, &problem.site);
  if (problem.has_prior && problem.survey.permeability.count) {
    Prior *prior = darcy_prior_create(problem.prior, (Rows){0});
    Kriging kriging = darcy_problem_condition(c, &problem, prior);
    darcy_kriging_clear(&kriging);
    darcy_prior_destroy(prior);
  }
  if (problem.task == SOLVE)
    darcy_solve_plan(&problem, ranks, plan);
  else
    darcy_sampler_plan(c, &problem, ranks, plan);
  darcy_problem_clear(&problem);
}

static const char *blow_up_cause(void *self) {
  (void)self;
  return "the permeability varies too much for double precision: lower the prior's variance";
}

const NacreModel nacre_darcy = {
    .name = "darcy",
    .help = "Groundwater flow, and Bayesian inversion of well data for the permeability",
    .keys = darcy_keys,
    .tasks = tasks,
    .check = darcy_check,
    .plan = plan,
    .check_inputs = darcy_sampler_check_start,
    .create = darcy_sampler_create,
    .destroy = darcy_sampler_destroy,
    .start = darcy_sampler_start,
    .save = darcy_sampler_save,
    .load = darcy_sampler_load,
    .step = darcy_sampler_step,
    .done = darcy_sampler_done,
    .diagnose = darcy_sampler_diagnose,
    .snapshot = darcy_sampler_snapshot,
    .finish = darcy_sampler_finish,
    .view = darcy_view,
    .blow_up_cause = blow_up_cause,
};
