#include "models/shell/magnetic/keys.h"

#include "models/shell/magnetic/magnetic.h"
#include "models/shell/terms/given_flow.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

// clang-format off
#define WALLS "insulating pseudo_vacuum perfect_conductor"
#define COMPONENTS(unit)                                                                           \
  {"x", NACRE_REAL, "Towards longitude 0 on the equator", unit},                                   \
  {"y", NACRE_REAL, "Towards 90 degrees east", unit},                                              \
  {"z", NACRE_REAL, "Along the axis", unit},                                                       \
  {"phase", NACRE_REAL, "Its phase at time 0", "rad"}

static const NacreKey external_field[] = {
  COMPONENTS(NULL),
  {"frequency", NACRE_REAL, "Makes it oscillate as cos(frequency t + phase)", "Omega", "[0, inf)"},
  {"angular_frequency", NACRE_REAL, "In place of frequency, as without rotation", "nu/D^2",
   "[0, inf)"},
  {0}};

static const NacreKey external_field_si[] = {
  COMPONENTS("nT"),
  {"period", NACRE_REAL, "Makes it oscillate as cos(2 pi t/period + phase)", "s", POSITIVE},
  {0}};

// The first two turn the field on, and the others need it.
const NacreKey shell_magnetic_keys[] = {
  {"physics.magnetic_prandtl", NACRE_REAL,
   "Viscosity over magnetic diffusivity, which turns the magnetic field on",
   .range = "[1e-30, 1e30]", FLOWS},
  {"ocean.conductivity", NACRE_REAL, "Electrical conductivity, in place of magnetic_prandtl", "S/m",
   "[1e-15, 1e15]", FORCED},
  {"physics.conductivity", NACRE_FORMULA, "A factor on the electrical conductivity, by radius",
   .variables = OF_RADIUS, FLOWS},
  {"physics.kinematic", NACRE_BOOLEAN, "Leaves out the Lorentz force",
   .derived = "false, unless the flow is given", FLOWS},
  {"physics.external_field", NACRE_RECORDS, "Uniform magnetic fields from outside",
   .fields = external_field, FLOWS},
  {"ocean.external_field", NACRE_RECORDS, "Uniform magnetic fields from outside, in SI units",
   .fields = external_field_si, FORCED},
  {"inner.magnetic", NACRE_CHOICE, "Condition on the magnetic field",
   .choices = WALLS " conducting", .derived = "insulating", FLOWS},
  {"outer.magnetic", NACRE_CHOICE, "Condition on the magnetic field", .choices = WALLS,
   .derived = "insulating", FLOWS},
  {"inner.conductivity", NACRE_REAL, "That of a conducting core, over the fluid's",
   .range = "[1e-12, 1e12]", .derived = "1", FLOWS},
  {"grid.core_modes", NACRE_INTEGER, "Radial modes in a conducting core", .range = "[2, 256]",
   .derived = "16, or more for a thin skin", FLOWS},
  {"outer.surface_height", NACRE_REAL,
   "Of the surface above the outer wall, for Gauss coefficients and induction", "D", "[0, inf)",
   FORCED},
  {"ocean.surface_height", NACRE_REAL, "The same in SI units", "m", "[0, inf)", .derived = "ocean.ice.thickness, or 0",
   FORCED},
  {"output.altitude", NACRE_REAL, "Of the magnetic maps, above that surface", "D", "[0, inf)", EVOLVE},
  {"output.altitude_si", NACRE_REAL, "The same for an ocean", "m", "[0, inf)", EVOLVE},
  VECTOR_KEYS("initial.magnetic", "A magnetic field added at the start", NULL),
  {"initial.magnetic_noise", NACRE_REAL, "Rms at mid-depth of a random large-scale field",
   .range = "[0, inf)", .derived = "0.001 if there is no other field, or else 0", EVOLVE},
  {0}};
// clang-format on

static bool has(const NacreCase *c, const char *key) {
  return nacre_case_has(c, "%s", key);
}

bool shell_has_magnetic_field(const NacreCase *c) {
  return has(c, shell_magnetic_keys[0].name) || has(c, shell_magnetic_keys[1].name);
}

// Each key in SI units, and the one that it stands in for.
static void check_ocean(NacreCase *c) {
  const char *pairs[][2] = {{"ocean.conductivity", "physics.magnetic_prandtl"},
                            {"ocean.external_field", "physics.external_field"},
                            {"ocean.surface_height", "outer.surface_height"},
                            {"output.altitude_si", "output.altitude"}};
  for (size_t k = 0; k < NACRE_COUNT(pairs); k++) {
    const char *key = pairs[k][0];
    if (has(c, key) && has(c, pairs[k][1]))
      nacre_case_refuse(c, key, "conflicts with %s: give only one", pairs[k][1]);
    if (has(c, key) &&
        !(has(c, "ocean.depth") && has(c, "ocean.rotation_rate") && shell_rotates(c)))
      nacre_case_refuse(c, key, "needs ocean.depth, ocean.rotation_rate and a finite Ekman number");
  }
}

// Where the fluid slips across the field on a perfect conductor, the two have different emfs, and a
// sheet of current would flow. It has field through it only if that is steady and external.
static void check_conductors(NacreCase *c) {
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    NACRE_SCOPED char *key = nacre_format("%s.magnetic", wall);
    const bool threaded = nacre_case_is(c, key, "perfect_conductor") && shell_lists_steady_field(c);
    if (!threaded && !nacre_case_is(c, key, "conducting"))
      continue;
    const char *reason = threaded ? ", since a steady external field passes through it" : "";
    NACRE_SCOPED char *motion = shell_first_key(
        c, wall, threaded ? TIDE_KEYS " spin inertia libration.amplitude" : TIDE_KEYS);
    if (threaded && !shell_has_no_slip(c, w))
      nacre_case_refuse(c, key, "needs %s.velocity to be no_slip%s", wall, reason);
    if (motion)
      nacre_case_refuse(c, key, "cannot go with %s%s", motion, reason);
  }
}

static void check_core(NacreCase *c) {
  const char *own[] = {"inner.conductivity", "grid.core_modes"};
  const bool conducts = nacre_case_is(c, "inner.magnetic", "conducting");
  for (size_t k = 0; k < NACRE_COUNT(own); k++)
    if (has(c, own[k]) && !conducts)
      nacre_case_refuse(c, own[k], "has no effect unless inner.magnetic is conducting");
  if (conducts)
    nacre_case_derive(c, "inner.conductivity", "1");
  if (conducts && has(c, "inner.inertia") && !shell_has_no_slip(c, INNER) &&
      nacre_case_boolean(c, "physics.kinematic"))
    nacre_case_refuse(
        c, "inner.inertia",
        "has no effect, since neither a stress_free wall nor a kinematic field exerts a torque");
}

void shell_check_magnetic(NacreCase *c) {
  if (!shell_has_magnetic_field(c)) {
    shell_refuse_all(c, shell_magnetic_keys,
                     "has no effect without a magnetic field: give physics.magnetic_prandtl, or "
                     "ocean.conductivity");
    return;
  }
  const bool given_flow = shell_flow_is_given(c);
  nacre_case_derive(c, "physics.kinematic", "%s", given_flow ? "true" : "false");
  if (given_flow && !nacre_case_boolean(c, "physics.kinematic"))
    nacre_case_refuse(c, "physics.kinematic",
                      "no force can act on a flow that is given: remove it");
  nacre_case_derive(c, "inner.magnetic", "insulating");
  nacre_case_derive(c, "outer.magnetic", "insulating");
  check_ocean(c);
  check_core(c);
  check_conductors(c);
  shell_check_external_fields(c);
}
