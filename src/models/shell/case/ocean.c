#include "models/shell/case/ocean.h"

#include "models/shell/case/seawater.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

// clang-format off
#define OCEANS .tasks = "evolve regime"
#define UNITS .tasks = "evolve regime response"

const NacreKey shell_ocean_keys[] = {
  {"ocean.rotation_rate", NACRE_REAL, "Rotation rate", "1/s", POSITIVE, UNITS},
  {"ocean.depth", NACRE_REAL, "Thickness of the ocean", "m", POSITIVE, UNITS},
  {"ocean.heat_flux", NACRE_REAL, "Mean heat flux into the ice", "W/m^2", POSITIVE,
   .derived = "what the ice conducts", UNITS},
  {"ocean.density", NACRE_REAL, "Density", "kg/m^3", POSITIVE, UNITS},
  {"ocean.ice.thickness", NACRE_REAL, "Mean thickness of the ice above", "m", POSITIVE, UNITS},
  // Any of those below asks for a complete ocean.
  {"ocean.gravity", NACRE_REAL, "Gravity", "m/s^2", POSITIVE, OCEANS},
  {"ocean.viscosity", NACRE_REAL, "Kinematic viscosity", "m^2/s", POSITIVE, OCEANS},
  {"ocean.diffusivity", NACRE_REAL, "Thermal diffusivity", "m^2/s", POSITIVE, OCEANS},
  {"ocean.expansivity", NACRE_REAL,
   "Thermal expansivity; without it, that of seawater with this salinity under this ice", "1/K",
   OCEANS},
  {"ocean.heat_capacity", NACRE_REAL, "Specific heat capacity", "J/kg/K", POSITIVE, OCEANS},
  {"ocean.radius", NACRE_REAL, "Radius of the ocean's top, to give its radius ratio", "m", POSITIVE,
   OCEANS},
  {"ocean.salinity", NACRE_REAL, "Mean salinity", "g/kg", .range = "[0, 300]", OCEANS},
  {"ocean.haline_contraction", NACRE_REAL,
   "Relative rise of density with salinity; without it, that of seawater", "kg/g", POSITIVE, OCEANS},
  {"ocean.salt_diffusivity", NACRE_REAL,
   "Diffusivity of salt; without it, the thermal one, as for eddies", "m^2/s", POSITIVE, OCEANS},
  {"ocean.ice.surface_temperature", NACRE_REAL, "Mean temperature of the ice's surface", "K",
   .range = "[10, 250]", OCEANS},
  {"ocean.ice.viscosity", NACRE_REAL, "Viscosity of the ice at its melting point", "Pa s", POSITIVE,
   .derived = "1e14", OCEANS},
  {"ocean.ice.freezing_rate", NACRE_REAL, "Net freezing, whose brine drives convection; melting is negative",
   "m/s", .tasks = "regime"},
  {"ocean.onset_ekman", NACRE_REAL,
   "Least Ekman number at which the shell's onset is solved for, and not extrapolated",
   .range = "[1e-6, 0.01]", .fallback = "0.001", .tasks = "regime"},
  {"ocean.sets_physics", NACRE_BOOLEAN, "Whether the simulation's numbers come from this block",
   .derived = "true, without physics.radius_ratio", EVOLVE},
  {0}};
// clang-format on

// ---- Reading.

static double value_or(const NacreCase *c, const char *name, double otherwise) {
  return nacre_case_has(c, "ocean.%s", name) ? nacre_case_real(c, "ocean.%s", name) : otherwise;
}

double shell_ocean_pressure(const Ocean *o, double depth) {
  return o->gravity * (ICE_DENSITY * fmax(o->ice.thickness, 0) + o->density * depth);
}

bool shell_read_ocean(const NacreCase *c, Ocean *o) {
  *o = (Ocean){.rotation_rate = value_or(c, "rotation_rate", NAN),
               .depth = value_or(c, "depth", NAN),
               .radius = value_or(c, "radius", NAN),
               .heat_flux = value_or(c, "heat_flux", NAN),
               .gravity = value_or(c, "gravity", NAN),
               .density = value_or(c, "density", NAN),
               .heat_capacity = value_or(c, "heat_capacity", NAN),
               .viscosity = value_or(c, "viscosity", NAN),
               .diffusivity = value_or(c, "diffusivity", NAN),
               .expansivity = value_or(c, "expansivity", NAN),
               .salinity = value_or(c, "salinity", 0),
               .ice = {value_or(c, "ice.thickness", NAN),
                       value_or(c, "ice.surface_temperature", NAN),
                       value_or(c, "ice.viscosity", NAN), value_or(c, "ice.freezing_rate", 0)}};
  o->salt_diffusivity = value_or(c, "salt_diffusivity", o->diffusivity);
  o->haline_contraction =
      value_or(c, "haline_contraction",
               shell_haline_contraction(o->salinity, shell_ocean_pressure(o, o->depth / 2)));
  return !isnan(o->gravity);
}

// ν/D = Ω D E
IceUnits shell_ice_units(const NacreCase *c, double rotation) {
  const double depth = value_or(c, "depth", 0);
  if (depth == 0)
    return (IceUnits){0};
  return (IceUnits){depth / 1000,
                    1000 * SECONDS_A_YEAR * value_or(c, "rotation_rate", 0) * depth / rotation,
                    value_or(c, "ice.thickness", 0) / 1000};
}

// ---- Checks.

static void require(NacreCase *c, const char *names, const char *reason) {
  NACRE_SCOPED char *list = nacre_copy(names);
  for (char *rest, *name = strtok_r(list, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
    if (!nacre_case_has(c, "ocean.%s", name))
      nacre_case_refuse(c, NULL, "ocean.%s is missing: %s", name, reason);
}

static void check_ice(NacreCase *c, const Ocean *o) {
  if (isnan(o->ice.surface_temperature)) {
    if (!isnan(o->ice.viscosity))
      require(c, "ice.surface_temperature", "the ice's flow depends on it");
    return;
  }
  require(c, "ice.thickness", "the ice needs it beside its surface_temperature");
  nacre_case_derive(c, "ocean.ice.viscosity", "1e14");
  const IceShell ice = {o->ice.thickness, o->ice.surface_temperature,
                        273.15 + shell_freezing_point(o->salinity, shell_ocean_pressure(o, 0))};
  if (o->density <= ICE_DENSITY)
    nacre_case_refuse(c, "ocean.density", "must exceed the ice's, %g kg/m^3", ICE_DENSITY);
  else if (ice.surface >= ice.melting)
    nacre_case_refuse(c, "ocean.ice.surface_temperature", "must be below the melting point, %.1f K",
                      ice.melting);
  else if (!nacre_case_refused(c))
    nacre_case_derive(c, "ocean.heat_flux", "%.6g", shell_ice_heat_flux(ice));
}

static void check_water(NacreCase *c, const Ocean *o) {
  if (!nacre_case_has(c, "ocean.salinity") || isnan(o->ice.thickness))
    require(c, "expansivity", "give it, or else ocean.salinity and ocean.ice.thickness");
  if (o->salinity > MOST_SALINITY || shell_ocean_pressure(o, o->depth / 2) > MOST_PRESSURE)
    require(c, o->salinity > 0 ? "expansivity haline_contraction" : "expansivity",
            "Nacre knows seawater only up to 42 g/kg, and 100 MPa at mid-depth");
  if (nacre_case_has(c, "ocean.haline_contraction") ||
      nacre_case_has(c, "ocean.salt_diffusivity") || nacre_case_has(c, "ocean.ice.freezing_rate"))
    require(c, "salinity", "the ocean's other keys for salt have no effect without it");
  if (o->radius <= o->depth)
    nacre_case_refuse(c, "ocean.radius", "must exceed ocean.depth; both are in metres");
}

// A stored case lists the derived numbers too, so they may be there if they agree.
static void set_physics(NacreCase *c) {
  require(c, "radius", "a simulation needs it, or else physics.radius_ratio and its other numbers");
  Ocean ocean;
  if (nacre_case_refused(c) || !shell_read_ocean(c, &ocean))
    return;
  NACRE_SCOPED OceanNumber *numbers = shell_ocean_numbers(&ocean);
  for (const OceanNumber *number = numbers; number->name; number++) {
    if (!isnan(number->value))
      nacre_case_derive(c, number->key, "%.12g", number->value);
    if (nacre_case_has(c, "%s", number->key) &&
        !(fabs(nacre_case_real(c, "%s", number->key) - number->value) <=
          1e-9 * fabs(number->value)))
      nacre_case_refuse(c, number->key,
                        "is not what the ocean block gives: remove it, or set ocean.sets_physics "
                        "to false and give all the numbers");
  }
  nacre_case_derive(c, "physics.gravity", "uniform");
  for (int w = INNER; w <= OUTER && ocean.salinity > 0; w++) {
    NACRE_SCOPED char *flux = nacre_format("%s.composition_flux", shell_wall_names[w]);
    if (!nacre_case_has(c, "%s.composition", shell_wall_names[w]))
      nacre_case_derive(c, flux, "0");
  }
  if (!nacre_case_has(c, "initial.from")) // The usual noise would be as large as the signal.
    nacre_case_derive(c, "initial.noise", "1e-7");
}

void shell_check_ocean(NacreCase *c) {
  bool any = false, complete = shell_task_is(c, "regime"), detailed = false;
  for (const NacreKey *key = shell_ocean_keys; key->name; key++) {
    detailed |= !strcmp(key->name, "ocean.gravity");
    any |= nacre_case_has(c, "%s", key->name);
    complete |= detailed && nacre_case_has(c, "%s", key->name);
  }
  if (!any && !complete)
    return;
  const char *units = "an ocean needs its rotation_rate, depth and heat_flux";
  require(c, "rotation_rate depth", units);
  if (complete) {
    require(c, "gravity viscosity diffusivity density heat_capacity",
            "the regime needs all the ocean's properties");
    Ocean ocean;
    shell_read_ocean(c, &ocean);
    check_water(c, &ocean);
    check_ice(c, &ocean);
  }
  if (!shell_task_is(c, "response"))
    require(c, "heat_flux", units);
  if (complete && !nacre_case_has(c, "physics.radius_ratio"))
    nacre_case_derive(c, "ocean.sets_physics", "true");
  if (nacre_case_has(c, "ocean.sets_physics") && nacre_case_boolean(c, "ocean.sets_physics"))
    set_physics(c);
  if (!shell_task_is(c, "regime") && !shell_rotates(c))
    nacre_case_refuse(c, "ocean.depth",
                      "speeds in m/s come from the Rossby number, so need rotation");
}
