#include "models/shell/physics.h"

#include <math.h>
#include <string.h>

const ScalarNames shell_scalar_names[MAX_SCALARS] = {
    {"temperature", "rayleigh", "prandtl", "internal_heating", "heat_flux", "pattern",
     "pattern_map", "nusselt"},
    {"composition", "rayleigh_composition", "schmidt", "composition_source", "composition_flux",
     "composition_pattern", "composition_pattern_map", "sherwood"}};

const char *const shell_wall_names[2] = {"inner", "outer"};

static double real_or_zero(const NacreCase *c, const char *block, const char *name) {
  return nacre_case_has(c, "%s.%s", block, name) ? nacre_case_real(c, "%s.%s", block, name) : 0;
}

bool shell_task_is(const NacreCase *c, const char *task) {
  return nacre_case_is(c, "task", task);
}

bool shell_has_composition(const NacreCase *c) {
  return nacre_case_has(c, "physics.rayleigh_composition") ||
         (shell_task_is(c, "onset") && nacre_case_choice(c, "onset.parameter") == 1);
}

bool shell_starts_from_mode(const NacreCase *c) {
  return nacre_case_has(c, "initial.eigenmode.m") ||
         nacre_case_has(c, "initial.eigenmode.amplitude") ||
         nacre_case_has(c, "initial.eigenmode.equator");
}

static int count_scalars(const NacreCase *c) {
  return 1 + shell_has_composition(c);
}

static Scalar read_scalar(const NacreCase *c, const ScalarNames *names) {
  Scalar scalar = {names, 1 / nacre_case_real(c, "physics.%s", names->prandtl)};
  scalar.buoyancy = real_or_zero(c, "physics", names->rayleigh) * scalar.diffusivity;
  scalar.source = real_or_zero(c, "physics", names->source);
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    scalar.fixed_flux[w] = nacre_case_has(c, "%s.%s", wall, names->flux);
    scalar.mean[w] = real_or_zero(c, wall, scalar.fixed_flux[w] ? names->flux : names->field);
    for (int k = 0; k < nacre_case_length(c, "%s.%s", wall, names->pattern); k++)
      if (nacre_case_integer(c, "%s.%s[%d].l", wall, names->pattern, k) == 0)
        scalar.mean[w] += nacre_case_real(c, "%s.%s[%d].amplitude", wall, names->pattern, k);
  }
  return scalar;
}

Physics shell_physics(const NacreCase *c) {
  double ratio = nacre_case_real(c, "physics.radius_ratio");
  Physics physics = {.radius = {ratio / (1 - ratio), 1 / (1 - ratio)}, .scalars = count_scalars(c)};
  physics.rotation = nacre_case_has(c, "physics.ekman")
                         ? 1 / nacre_case_real(c, "physics.ekman")
                         : 0.5 / nacre_case_real(c, "physics.ekman_2omega");
  physics.gravity_power = (int[]){1, 0, -2}[nacre_case_choice(c, "physics.gravity")];
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    physics.no_slip[w] = !strcmp(nacre_case_text(c, "%s.velocity", wall), "no_slip");
    physics.libration_amplitude[w] = real_or_zero(c, wall, "libration.amplitude");
    physics.libration_frequency[w] = real_or_zero(c, wall, "libration.frequency");
  }
  for (int k = 0; k < physics.scalars; k++)
    physics.scalar[k] = read_scalar(c, &shell_scalar_names[k]);
  return physics;
}

static double multiple_of_critical(const NacreCase *c) {
  return real_or_zero(c, "physics", "rayleigh_over_critical");
}

void shell_use_critical(NacreRun *run, Physics *physics, double critical) {
  const double multiple = multiple_of_critical(run->input);
  if (multiple == 0)
    return;
  physics->critical = critical;
  physics->scalar[0].buoyancy = multiple * critical * physics->scalar[0].diffusivity;
  nacre_run_log(run, "Ra = %.9g, which is %g times the critical one.", multiple * critical,
                multiple);
}

void shell_plan_critical(const NacreCase *c, NacrePlan *plan) {
  if (multiple_of_critical(c) == 0)
    return;
  nacre_plan_result(plan, "rayleigh");
  nacre_plan_result(plan, "rayleigh_critical");
}

void shell_report_critical(NacreRun *run, const Physics *physics) {
  if (physics->critical == 0)
    return;
  nacre_values_set(&run->results, "rayleigh", multiple_of_critical(run->input) * physics->critical);
  nacre_values_set(&run->results, "rayleigh_critical", physics->critical);
}

// The fields are counted in equations.h.
NacreSphere shell_sphere(const NacreCase *c) {
  int scalars = count_scalars(c);
  return (NacreSphere){(int)nacre_case_integer(c, "grid.nr"),
                       (int)nacre_case_integer(c, "grid.lmax"),
                       (int)nacre_case_integer(c, "grid.symmetry"),
                       nacre_case_is(c, "precision", "mixed"),
                       .spectral_fields = 5 + scalars,
                       .grid_fields = scalars == 1 ? 7 : 9};
}

bool shell_coriolis_is_implicit(const NacreCase *c) {
  return nacre_case_is(c, "time.coriolis", "implicit");
}

double shell_gravity(const Physics *physics, double r) {
  return pow(r / physics->radius[OUTER], physics->gravity_power);
}

static double radial_moment(const Physics *physics, int power) {
  return (pow(physics->radius[OUTER], power + 1) - pow(physics->radius[INNER], power + 1)) /
         (power + 1);
}

double shell_volume(const Physics *physics) {
  return radial_moment(physics, 2);
}

double shell_balancing_flux(const Physics *physics, const Scalar *scalar, double inner_flux) {
  return (pow(physics->radius[INNER], 2) * inner_flux + scalar->source * shell_volume(physics)) /
         pow(physics->radius[OUTER], 2);
}

// The profile is c₀ + c₁/r - source r²/6. Each wall gives one equation: a₀ c₀ + a₁ c₁ = b.
static void conduction(const Physics *physics, const Scalar *scalar, double c[3]) {
  double a[2][2], b[2], curve = scalar->source / 6;
  for (int w = INNER; w <= OUTER; w++) {
    double wall = physics->radius[w];
    bool flux = scalar->fixed_flux[w];
    a[w][0] = !flux;
    a[w][1] = flux ? 1 / (wall * wall) : 1 / wall;
    b[w] = scalar->mean[w] + curve * (flux ? -2 * wall : wall * wall);
  }
  if (scalar->fixed_flux[INNER] && scalar->fixed_flux[OUTER]) {
    a[OUTER][0] = radial_moment(physics, 2);
    a[OUTER][1] = radial_moment(physics, 1);
    b[OUTER] = curve * radial_moment(physics, 4);
  }
  double determinant = a[0][0] * a[1][1] - a[0][1] * a[1][0];
  c[0] = (b[0] * a[1][1] - b[1] * a[0][1]) / determinant;
  c[1] = (a[0][0] * b[1] - a[1][0] * b[0]) / determinant;
  c[2] = -curve;
}

double shell_conduction(const Physics *physics, const Scalar *scalar, double r) {
  double c[3];
  conduction(physics, scalar, c);
  return c[0] + c[1] / r + c[2] * r * r;
}

double shell_conduction_slope(const Physics *physics, const Scalar *scalar, double r) {
  double c[3];
  conduction(physics, scalar, c);
  return 2 * c[2] * r - c[1] / (r * r);
}

bool shell_is_free(const Physics *physics) {
  return !physics->no_slip[INNER] && !physics->no_slip[OUTER];
}

bool shell_librates(const Physics *physics) {
  return physics->libration_amplitude[INNER] != 0 || physics->libration_amplitude[OUTER] != 0;
}

double shell_wall_rate(const Physics *physics, int wall, double time) {
  double frequency = physics->libration_frequency[wall] * physics->rotation;
  return physics->libration_amplitude[wall] * frequency * sin(frequency * time);
}
