// Reaction fronts in a steady compressible flow:
//   ρ (∂θ/∂t + u·∇θ) = ∇²θ / Pe + Da ρ² θ (1 − θ)
#include "models/front/evolve.h"
#include "models/front/fields.h"
#include "models/front/speed.h"

#include <math.h>

enum { MOST_POINTS = 1000000 };

static const NacreKey keys[] = {
    {"physics.peclet", NACRE_REAL, "Peclet number: advection over diffusion",
     .range = "[1e-6, 1e9]", .required = true},
    {"physics.damkohler", NACRE_REAL, "Damkohler number: reaction over advection",
     .range = "[1e-6, 1e9]", .required = true},
    {"physics.flow", NACRE_CHOICE, "The steady flow", .choices = "shear cellular file",
     .derived = "file if physics.flow_file is given, and otherwise shear"},
    {"physics.compressibility", NACRE_REAL, "Amplitude of the density's pattern", .range = "[0, 1)",
     .derived = "0, except with a file"},
    {"physics.wavelength", NACRE_REAL,
     "Period along x of the shear flow's density, or of a file's flow", "channel widths",
     "[1e-3, 1e3]", .fallback = "1"},
    {"physics.dense", NACRE_CHOICE, "Where the cellular flow's vortices are densest",
     .choices = "center rim", .derived = "center, for the cellular flow"},
    {"physics.flow_file", NACRE_PATH,
     "Gridded file with one period of x, y, density and stream_function"},
    {"initial.width", NACRE_REAL, "w in theta = (1 - tanh(x / w)) / 2; 0 is a step",
     "channel widths", "[0, 1e6]", .fallback = "0", .tasks = "evolve"},
    {"initial.length", NACRE_REAL,
     "Start from a burnt strip this long about x = 0, with edges of that width", "channel widths",
     "[1e-6, 1e9]", .tasks = "evolve"},
    {"grid.points_per_unit", NACRE_INTEGER, "Points across the channel", .range = "[16, 1e6]",
     .derived = "enough for the reaction zone and the flow's layers; task speed refines it"},
    {"grid.points_per_period", NACRE_INTEGER, "Points along x in one physics.wavelength",
     .range = "[1, 1e9]", .derived = "a square grid, or a finer one for a short period",
     .tasks = "evolve"},
    {"speed.tolerance", NACRE_REAL, "Relative error of the speed at which refining ends",
     .range = "[1e-8, 1e-2]", .derived = "1e-6, unless the grid is given", .tasks = "speed"},
    {"speed.gain", NACRE_BOOLEAN,
     "Also find the speed at a uniform density, and the gain over it in per cent",
     .fallback = "false", .tasks = "speed"},
    {0}};

static const NacreTask tasks[] = {{"evolve", "Step a front in time, in a window that follows it"},
                                  {"speed",
                                   "Find the asymptotic speed directly, from an eigenproblem",
                                   front_speed_compute, .saves_progress = true},
                                  {0}};

static bool evolves(const NacreCase *c) {
  return nacre_case_is(c, "task", "evolve");
}

static void refuse_unless(NacreCase *c, bool applies, const char *key) {
  if (!applies && nacre_case_has(c, "%s", key))
    nacre_case_refuse(c, key, "does not apply to physics.flow = %s: remove it",
                      nacre_case_text(c, "physics.flow"));
}

static void check_flow(NacreCase *c) {
  nacre_case_derive(c, "physics.flow", nacre_case_has(c, "physics.flow_file") ? "file" : "shear");
  FlowKind kind = nacre_case_choice(c, "physics.flow");
  refuse_unless(c, kind == CELLULAR, "physics.dense");
  refuse_unless(c, kind == FROM_FILE, "physics.flow_file");
  refuse_unless(c, kind != FROM_FILE, "physics.compressibility");
  refuse_unless(c, kind != CELLULAR || nacre_case_real(c, "physics.wavelength") == 1,
                "physics.wavelength");
  if (kind == CELLULAR)
    nacre_case_derive(c, "physics.dense", "center");
  if (kind != FROM_FILE)
    nacre_case_derive(c, "physics.compressibility", "0");
  else if (!nacre_case_has(c, "physics.flow_file"))
    nacre_case_refuse(c, "physics.flow_file", "is missing: physics.flow = file needs it");
}

static void require_points(NacreCase *c, const char *key, double fewest) {
  if ((double)nacre_case_integer(c, "%s", key) < fewest)
    nacre_case_refuse(
        c, key,
        "is too coarse for this front, which needs at least %.0f: raise it, or leave it out",
        fewest);
}

static void check_evolve(NacreCase *c, const Flow *flow, const Scales *scales) {
  if (nacre_case_has(c, "initial.from") &&
      (nacre_case_real(c, "initial.width") > 0 || nacre_case_has(c, "initial.length")))
    nacre_case_refuse(c, "initial.from",
                      "conflicts with initial.width and initial.length: give one start");
  nacre_case_derive(c, "grid.points_per_unit", "%.0f", scales->usual);
  require_points(c, "grid.points_per_unit", scales->fewest);
  double rows = front_rows(flow, scales, (double)nacre_case_integer(c, "grid.points_per_unit"));
  nacre_case_derive(c, "grid.points_per_period", "%.0f", rows);
  require_points(c, "grid.points_per_period", front_rows(flow, scales, scales->fewest));
  nacre_case_derive(c, "time.dt_max", "%.2g", front_accurate_step(scales));
}

static void check_speed(NacreCase *c, const Scales *scales) {
  if (!nacre_case_has(c, "grid.points_per_unit"))
    nacre_case_derive(c, "speed.tolerance", "1e-6");
  else if (nacre_case_has(c, "speed.tolerance"))
    nacre_case_refuse(c, "speed.tolerance",
                      "conflicts with grid.points_per_unit: give one of the two");
  else
    require_points(c, "grid.points_per_unit", scales->coarse);
}

static void check_grid(NacreCase *c, const Flow *flow) {
  Scales scales = front_scales(flow);
  if (scales.least_density <= 0)
    nacre_case_refuse(c, "physics.flow_file",
                      "its density is so rough that it falls to %g between the points: smooth it",
                      scales.least_density);
  else if (!(scales.usual <= MOST_POINTS))
    nacre_case_refuse(
        c, "physics.peclet",
        "makes a front so thin that it needs %.3g points per unit, over the limit of %d",
        scales.usual, MOST_POINTS);
  else if (evolves(c))
    check_evolve(c, flow, &scales);
  else
    check_speed(c, &scales);
}

static void check(NacreCase *c) {
  check_flow(c);
  if (nacre_case_refused(c))
    return;
  Flow flow = front_flow(c);
  if (!nacre_case_refused(c))
    check_grid(c, &flow);
  front_flow_clear(&flow);
}

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  Flow flow = front_flow(c);
  Scales scales = front_scales(&flow);
  (evolves(c) ? front_evolve_plan : front_speed_plan)(c, &flow, &scales, ranks, plan);
  front_flow_clear(&flow);
}

const NacreModel nacre_front = {
    .name = "front",
    .help = "Reaction fronts in steady compressible flows",
    .keys = keys,
    .tasks = tasks,
    .check = check,
    .plan = plan,
    .create = front_create,
    .destroy = front_destroy,
    .start = front_begin,
    .save = front_save,
    .load = front_load,
    .step_limit = front_step_limit,
    .step = front_step,
    .diagnose = front_diagnose,
    .snapshot = front_snapshot,
    .unsettled = front_unsettled,
    .finish = front_finish,
    .view = front_view,
    .blow_up_cause = front_blow_up_cause,
};
