// Temperature, and composition if the case has it:
//
//   ∂T/∂t + u·∇T = ∇·(κ ∇T)/Pr      ∂C/∂t + u·∇C = ∇·(κ_C ∇C)/Sc
#include "models/shell/terms/scalars.h"

#include "nacre/text.h"

#include <string.h>

const ScalarNames shell_scalar_names[2] = {
    {"temperature", "Delta T", "rayleigh", "prandtl", "thermal_diffusivity", "internal_heating",
     "heat_flux", "pattern", "nusselt"},
    {"composition", "Delta C", "rayleigh_composition", "schmidt", "composition_diffusivity",
     "composition_source", "composition_flux", "composition_pattern", "sherwood"}};

// clang-format off
#define WALL_KEYS(wall, value)                                                                     \
  {wall ".temperature", NACRE_REAL, "Fixed temperature", "Delta T",                                \
   .derived = value ", unless there is a heat_flux", FLOWS},                                       \
  {wall ".heat_flux", NACRE_REAL, "Fixed outward flux, -dT/dr", "Delta T/D", FLOWS},               \
  {wall ".pattern", NACRE_RECORDS, "Added to the temperature or heat flux",                        \
   HARMONICS_OR_FORMULA, EVOLVE},                                                                  \
  {wall ".pattern_map", NACRE_PATH,                                                                \
   "A map by latitude and longitude, added to the temperature or heat flux", EVOLVE},              \
  {wall ".composition", NACRE_REAL, "Fixed composition", "Delta C",                                \
   .derived = value ", unless there is a composition_flux", FLOWS},                                \
  {wall ".composition_flux", NACRE_REAL, "Fixed outward flux, -dC/dr", "Delta C/D", FLOWS},        \
  {wall ".composition_pattern", NACRE_RECORDS, "Added to the composition or its flux",             \
   HARMONICS_OR_FORMULA, EVOLVE},                                                                  \
  {wall ".composition_pattern_map", NACRE_PATH, "A map added to the composition or its flux",      \
   EVOLVE}

static const NacreKey keys[] = {
  {"physics.prandtl", NACRE_REAL, "Prandtl number", POSITIVE, .fallback = "1", FLOWS},
  {"physics.thermal_diffusivity", NACRE_FORMULA, "A factor on the thermal diffusivity, by radius",
   .variables = OF_RADIUS, FLOWS},
  {"physics.schmidt", NACRE_REAL, "Schmidt number, needed with composition", POSITIVE, FLOWS},
  {"physics.composition_diffusivity", NACRE_FORMULA, "The same factor for composition",
   .variables = OF_RADIUS, FLOWS},
  WALL_KEYS("inner", "1"),
  WALL_KEYS("outer", "0"),
  {"initial.temperature", NACRE_RECORDS, "Added at the start: harmonics times (1-x^2)^3",
   HARMONICS_OR_FORMULA, EVOLVE},
  {"initial.composition", NACRE_RECORDS, "The same for composition", HARMONICS_OR_FORMULA, EVOLVE},
  {"initial.base_temperature", NACRE_FORMULA, "The temperature at the start, in place of conduction",
   .variables = OF_POSITION, EVOLVE},
  {"initial.base_composition", NACRE_FORMULA, "The same for composition",
   .variables = OF_POSITION, EVOLVE},
  {0}};
// clang-format on

bool shell_has_composition(const NacreCase *c) {
  return nacre_case_has(c, "physics.rayleigh_composition") ||
         nacre_case_is(c, "onset.parameter", "rayleigh_composition");
}

static void check_wall(NacreCase *c, const ScalarNames *names, int w) {
  NACRE_SCOPED char *value = nacre_format("%s.%s", shell_wall_names[w], names->field);
  NACRE_SCOPED char *flux = nacre_format("%s.%s", shell_wall_names[w], names->flux);
  if (!nacre_case_has(c, "%s", flux))
    nacre_case_derive(c, value, "%d", w == INNER);
  else if (nacre_case_has(c, "%s", value))
    nacre_case_refuse(c, flux, "conflicts with %s: a wall fixes the value or the flux", value);
}

static void check(NacreCase *c) {
  const bool composition = shell_has_composition(c);
  if (composition && !nacre_case_has(c, "physics.schmidt"))
    nacre_case_refuse(c,
                      nacre_case_has(c, "physics.rayleigh_composition")
                          ? "physics.rayleigh_composition"
                          : "onset.parameter",
                      "needs physics.schmidt as well");
  for (int w = INNER; w <= OUTER; w++)
    for (int k = THERMAL; k <= composition; k++)
      check_wall(c, &shell_scalar_names[k], w);
  for (const NacreKey *key = shell_keys; key->name && !composition; key++)
    if ((strstr(key->name, "composition") || !strcmp(key->name, "physics.schmidt")) &&
        nacre_case_has(c, "%s", key->name))
      nacre_case_refuse(c, key->name,
                        "has no effect without composition: give physics.rayleigh_composition");
}

static void add_scalar(const NacreCase *c, Physics *physics, const ScalarNames *names) {
  NacreScalar scalar = {names->field,
                        .diffusivity = 1 / nacre_case_real(c, "physics.%s", names->prandtl)};
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    scalar.fixed_flux[w] = nacre_case_has(c, "%s.%s", wall, names->flux);
    scalar.wall[w] = shell_real_or_zero(c, wall, scalar.fixed_flux[w] ? names->flux : names->field);
  }
  Field field = shell_scalar_field(scalar);
  field.units = names->units;
  field.flux_name = names->flux;
  field.nusselt_name = names->nusselt;
  field.takes_noise = true;
  field.initial_key = shell_keep_text(physics, "initial.%s", names->field);
  field.base_key = shell_keep_text(physics, "initial.base_%s", names->field);
  field.profile = shell_formula(physics, c, "physics.%s", names->profile);
  const int number = shell_add_field(physics, field);
  for (int w = INNER; w <= OUTER; w++) {
    const char *key = shell_keep_text(physics, "%s.%s", shell_wall_names[w], names->pattern);
    shell_add_pattern(physics, c,
                      (Pattern){key, shell_keep_text(physics, "%s_map", key), w,
                                shell_datum(physics, number, 0, w), number});
  }
}

static void describe(const NacreCase *c, Physics *physics) {
  for (int k = THERMAL; k <= shell_has_composition(c); k++)
    add_scalar(c, physics, &shell_scalar_names[k]);
}

const NacreTerm shell_scalars_term = {"scalars", keys, check, describe};
