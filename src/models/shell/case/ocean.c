#include "models/shell/case/ocean.h"

#include "models/shell/terms/terms.h"

#include <math.h>
#include <stdlib.h>

// clang-format off
#define OCEANS .tasks = "evolve regime"
const NacreKey shell_ocean_keys[] = {
  {"ocean.rotation_rate", NACRE_REAL, "Rotation rate", "1/s", POSITIVE, OCEANS},
  {"ocean.depth", NACRE_REAL, "Thickness of the ocean", "m", POSITIVE, OCEANS},
  {"ocean.heat_flux", NACRE_REAL, "Mean heat flux into the ice", "W/m^2", POSITIVE, OCEANS},
  {"ocean.gravity", NACRE_REAL, "Gravity", "m/s^2", POSITIVE, OCEANS},
  {"ocean.viscosity", NACRE_REAL, "Kinematic viscosity", "m^2/s", POSITIVE, OCEANS},
  {"ocean.diffusivity", NACRE_REAL, "Thermal diffusivity", "m^2/s", POSITIVE, OCEANS},
  {"ocean.expansivity", NACRE_REAL, "Thermal expansivity, which must be positive", "1/K", OCEANS},
  {"ocean.density", NACRE_REAL, "Density", "kg/m^3", POSITIVE, OCEANS},
  {"ocean.heat_capacity", NACRE_REAL, "Specific heat capacity", "J/kg/K", POSITIVE, OCEANS},
  {"ocean.radius", NACRE_REAL, "Radius of the ocean's top, to give its radius ratio", "m", POSITIVE,
   OCEANS},
  {0}};
// clang-format on

// A simulation needs only the first three, for its units.
enum {
  ROTATION,
  DEPTH,
  FLUX,
  GRAVITY,
  VISCOSITY,
  DIFFUSIVITY,
  EXPANSIVITY,
  DENSITY,
  CAPACITY,
  KEYS
};
static const char *const keys[KEYS] = {
    "ocean.rotation_rate", "ocean.depth",     "ocean.heat_flux",
    "ocean.gravity",       "ocean.viscosity", "ocean.diffusivity",
    "ocean.expansivity",   "ocean.density",   "ocean.heat_capacity"};

// ν/D = Ω D E
IceUnits shell_ice_units(const NacreCase *c, double rotation) {
  if (!nacre_case_has(c, "%s", keys[DEPTH]))
    return (IceUnits){0};
  const double depth = nacre_case_real(c, "%s", keys[DEPTH]), year = 365.25 * 86400;
  return (IceUnits){depth / 1000,
                    1000 * year * nacre_case_real(c, "%s", keys[ROTATION]) * depth / rotation};
}

void shell_check_ocean(NacreCase *c) {
  int needed = shell_task_is(c, "regime") || nacre_case_has(c, "ocean.radius") ? KEYS : 0;
  for (int k = 0; k < KEYS; k++)
    if (nacre_case_has(c, "%s", keys[k]) && needed < KEYS)
      needed = k < GRAVITY ? GRAVITY : KEYS;
  if (needed && shell_task_is(c, "evolve") && !shell_rotates(c))
    nacre_case_refuse(c, "ocean.depth",
                      "speeds in m/s come from the Rossby number, so need rotation");
  for (int k = 0; k < needed; k++)
    if (!nacre_case_has(c, "%s", keys[k]))
      nacre_case_refuse(c, NULL, "%s is missing: %s", keys[k],
                        k < GRAVITY ? "an ocean needs its rotation_rate, depth and heat_flux"
                                    : "the regime needs all the ocean's properties");
  if (nacre_case_refused(c) || needed < KEYS)
    return;
  if (nacre_case_real(c, "%s", keys[EXPANSIVITY]) <= 0)
    nacre_case_refuse(
        c, keys[EXPANSIVITY],
        "must be positive: with a negative expansivity, as in cold fresh water, "
        "heating from below is stable and the scaling laws of convection do not apply");
  if (nacre_case_has(c, "ocean.radius") &&
      nacre_case_real(c, "ocean.radius") <= nacre_case_real(c, "%s", keys[DEPTH]))
    nacre_case_refuse(c, "ocean.radius", "must exceed ocean.depth; both are in metres");
}

// The two scaling laws, and the two estimates of where rotation stops mattering.
static const char *const laws[] = {"nonrotating", "rotating"};
static const char *const boundaries[] = {"rossby", "gastine"};

static void set_result(NacreValues *values, const char *a, const char *b, double value) {
  char *name = nacre_format("%s%s", a, b);
  nacre_values_set(values, name, value);
  free(name);
}

// Steady convection in a rotating plane layer with stress-free walls, which stands for the poles.
// This is the least ((k² + π²)³ + π² Ta)/k² over wavenumbers k, from the root of a cubic in k².
static double onset(double ekman) {
  double taylor = 4 / (ekman * ekman), pi4 = pow(M_PI, 4);
  return 3 * pi4 * pow(0.5 + cosh(acosh(1 + 2 * taylor / pi4) / 3), 2);
}

// Nu Ra is known from the heat flux. Each law Nu(Ra) then gives Ra, and so the contrast.
static NacreValues regime(const NacreCase *c) {
  NacreValues values = {0};
  if (!nacre_case_has(c, "%s", keys[GRAVITY]))
    return values;
  double x[KEYS];
  for (int k = 0; k < KEYS; k++)
    x[k] = nacre_case_real(c, "%s", keys[k]);
  double ekman = x[VISCOSITY] / (x[ROTATION] * x[DEPTH] * x[DEPTH]);
  double prandtl = x[VISCOSITY] / x[DIFFUSIVITY];
  double per_kelvin =
      x[EXPANSIVITY] * x[GRAVITY] * pow(x[DEPTH], 3) / (x[VISCOSITY] * x[DIFFUSIVITY]);
  double flux_rayleigh =
      per_kelvin * x[FLUX] * x[DEPTH] / (x[DENSITY] * x[CAPACITY] * x[DIFFUSIVITY]);
  double rayleigh[] = {pow(flux_rayleigh / 0.07, 0.75),
                       pow(flux_rayleigh / (0.15 * ekman * ekman), 0.4)};
  double boundary[] = {4 * prandtl / (ekman * ekman), 100 * pow(ekman, -12.0 / 7)};

  nacre_values_set(&values, "ekman", ekman);
  nacre_values_set(&values, "ekman_2omega", ekman / 2);
  nacre_values_set(&values, "prandtl", prandtl);
  if (nacre_case_has(c, "ocean.radius"))
    nacre_values_set(&values, "radius_ratio", 1 - x[DEPTH] / nacre_case_real(c, "ocean.radius"));
  nacre_values_set(&values, "boundary_onset", onset(ekman));
  for (int k = 0; k < 2; k++) {
    set_result(&values, "delta_t_", laws[k], rayleigh[k] / per_kelvin);
    set_result(&values, "rayleigh_", laws[k], rayleigh[k]);
    set_result(&values, laws[k], "_over_onset", rayleigh[k] / onset(ekman));
    set_result(&values, "boundary_", boundaries[k], boundary[k]);
  }
  for (int k = 0; k < 4; k++) {
    char *name = nacre_format("%s_over_", laws[k / 2]);
    set_result(&values, name, boundaries[k % 2], rayleigh[k / 2] / boundary[k % 2]);
    free(name);
  }
  return values;
}

// In a simulation, the ocean's numbers are told from the run's own by a prefix.
static char *result_name(const NacreCase *c, const char *name) {
  return nacre_format("%s%s", shell_task_is(c, "regime") ? "" : "ocean_", name);
}

void shell_plan_regime(const NacreCase *c, NacrePlan *plan) {
  NacreValues values = regime(c);
  for (size_t k = 0; k < values.count; k++) {
    char *name = result_name(c, values.items[k].name);
    nacre_plan_result(plan, name);
    free(name);
  }
  nacre_values_clear(&values);
}

void shell_report_regime(NacreRun *run) {
  NacreValues values = regime(run->input);
  for (size_t k = 0; k < values.count; k++) {
    char *name = result_name(run->input, values.items[k].name);
    nacre_values_set(&run->results, name, values.items[k].value);
    free(name);
  }
  for (int k = 0; k < 2 && values.count; k++) {
    char *name = nacre_format("rayleigh_%s", laws[k]);
    double rayleigh = nacre_values_get(&values, name);
    int passed = (rayleigh > nacre_values_get(&values, "boundary_rossby")) +
                 (rayleigh > nacre_values_get(&values, "boundary_gastine"));
    const char *places[] = {"below both estimates of where rotation stops mattering",
                            "between the two estimates of where rotation stops mattering",
                            "past both estimates of where rotation stops mattering"};
    bool convects = rayleigh > nacre_values_get(&values, "boundary_onset");
    nacre_run_log(run, "By the %s law the ocean has Ra = %.2g, %s.", laws[k], rayleigh,
                  convects ? places[passed] : "below the onset of convection at the poles");
    free(name);
  }
  nacre_values_clear(&values);
}
