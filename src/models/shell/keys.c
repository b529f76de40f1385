#include "models/shell/check.h"
#include "models/shell/scheme.h"

#define TEXT(number) #number
#define BETWEEN(low, high) "[" TEXT(low) ", " TEXT(high) "]"

static const NacreKey term[] = {
    {"l", NACRE_INTEGER, "Degree", .range = BETWEEN(0, MOST_LMAX), .required = true},
    {"m", NACRE_INTEGER, "Order", .range = BETWEEN(0, MOST_LMAX), .required = true},
    {"amplitude", NACRE_REAL, "Factor of the Schmidt semi-normalised P_l^m(cos theta) cos(m phi)",
     .required = true},
    {0}};

#define EVOLVE .tasks = "evolve"
#define POSITIVE .range = "(0, inf)"

// clang-format off
#define WALL_KEYS(wall, value)                                                                     \
  {wall ".velocity", NACRE_CHOICE, "Condition on the flow along the wall",                         \
   .choices = "no_slip stress_free", .fallback = "no_slip", EVOLVE},                               \
  {wall ".temperature", NACRE_REAL, "Fixed temperature", "Delta T",                                \
   .derived = value ", unless there is a heat_flux", EVOLVE},                                      \
  {wall ".heat_flux", NACRE_REAL, "Fixed outward flux, -dT/dr", "Delta T/D", EVOLVE},              \
  {wall ".pattern", NACRE_RECORDS, "Harmonics added to the temperature or heat flux",              \
   .fields = term, EVOLVE},                                                                        \
  {wall ".pattern_map", NACRE_PATH,                                                                \
   "HDF5 file of latitude, longitude and pattern, added to the temperature or heat flux", EVOLVE}, \
  {wall ".composition", NACRE_REAL, "Fixed composition", "Delta C",                                \
   .derived = value ", unless there is a composition_flux", EVOLVE},                               \
  {wall ".composition_flux", NACRE_REAL, "Fixed outward flux, -dC/dr", "Delta C/D", EVOLVE},       \
  {wall ".composition_pattern", NACRE_RECORDS, "Harmonics added to the composition or its flux",   \
   .fields = term, EVOLVE},                                                                        \
  {wall ".composition_pattern_map", NACRE_PATH, "A map added to the composition or its flux",      \
   EVOLVE},                                                                                        \
  {wall ".libration.amplitude", NACRE_REAL, "Angle of a no-slip wall's swing in longitude", "rad", \
   EVOLVE},                                                                                        \
  {wall ".libration.frequency", NACRE_REAL, "Frequency of that swing", "Omega", POSITIVE, EVOLVE}

const NacreKey shell_keys[] = {
  {"physics.radius_ratio", NACRE_REAL, "Inner radius over outer radius", .range = "(0, 1)",
   .required = true, EVOLVE},
  {"physics.ekman", NACRE_REAL, "Ekman number nu/(Omega D^2), or .inf for no rotation",
   .range = "(0, inf]", EVOLVE},
  {"physics.ekman_2omega", NACRE_REAL, "Ekman number nu/(2 Omega D^2), in place of ekman",
   .range = "(0, inf]", EVOLVE},
  {"physics.rayleigh", NACRE_REAL, "Rayleigh number, with gravity at the outer wall",
   .required = true, EVOLVE},
  {"physics.prandtl", NACRE_REAL, "Prandtl number", POSITIVE, .fallback = "1", EVOLVE},
  {"physics.gravity", NACRE_CHOICE, "How gravity varies with radius",
   .choices = "linear uniform inverse_square", .fallback = "linear", EVOLVE},
  {"physics.internal_heating", NACRE_REAL, "Uniform heating H, so that conduction has lap T = -H",
   "Delta T/D^2", EVOLVE},
  {"physics.rayleigh_composition", NACRE_REAL,
   "Compositional Rayleigh number, which turns composition on", EVOLVE},
  {"physics.schmidt", NACRE_REAL, "Schmidt number, needed with composition", POSITIVE, EVOLVE},
  {"physics.composition_source", NACRE_REAL, "Uniform source S, so that diffusion has lap C = -S",
   "Delta C/D^2", EVOLVE},
  WALL_KEYS("inner", "1"),
  WALL_KEYS("outer", "0"),
  {"initial.temperature", NACRE_RECORDS, "Harmonics added at the start, times (1-x^2)^3",
   .fields = term, EVOLVE},
  {"initial.composition", NACRE_RECORDS, "The same for composition", .fields = term, EVOLVE},
  {"initial.noise", NACRE_REAL, "Rms at mid-depth of random temperature and composition",
   .range = "[0, inf)", .derived = "0.001, or 0 with listed harmonics or initial.from", EVOLVE},
  {"grid.nr", NACRE_INTEGER, "Radial points, walls included", .range = BETWEEN(5, MOST_NR),
   .derived = "from the physics", EVOLVE},
  {"grid.lmax", NACRE_INTEGER, "Highest degree", .range = BETWEEN(1, MOST_LMAX),
   .derived = "from the physics", EVOLVE},
  {"grid.symmetry", NACRE_INTEGER, "Times that the solution repeats in longitude",
   .range = BETWEEN(1, MOST_LMAX), .fallback = "1", EVOLVE},
  {"precision", NACRE_CHOICE, "Of the transforms: mixed has them in single precision",
   .choices = "double mixed", .fallback = "double", EVOLVE},
  {"time.scheme", NACRE_CHOICE, "Third-order Runge-Kutta, or second-order multistep",
   .choices = SHELL_SCHEMES, .fallback = "ars343", EVOLVE},
  {"time.coriolis", NACRE_CHOICE, "Implicit allows far longer steps in slow flows, but needs memory",
   .choices = "explicit implicit", .fallback = "explicit", EVOLVE},
  {"time.courant", NACRE_REAL, "Factor on the adaptive step: below 1 is more careful",
   .range = "(0, 4]", .fallback = "1", EVOLVE},
  {"ocean.rotation_rate", NACRE_REAL, "Rotation rate", "1/s", POSITIVE},
  {"ocean.depth", NACRE_REAL, "Thickness of the ocean", "m", POSITIVE},
  {"ocean.heat_flux", NACRE_REAL, "Mean heat flux into the ice", "W/m^2", POSITIVE},
  {"ocean.gravity", NACRE_REAL, "Gravity", "m/s^2", POSITIVE},
  {"ocean.viscosity", NACRE_REAL, "Kinematic viscosity", "m^2/s", POSITIVE},
  {"ocean.diffusivity", NACRE_REAL, "Thermal diffusivity", "m^2/s", POSITIVE},
  {"ocean.expansivity", NACRE_REAL, "Thermal expansivity, which must be positive", "1/K"},
  {"ocean.density", NACRE_REAL, "Density", "kg/m^3", POSITIVE},
  {"ocean.heat_capacity", NACRE_REAL, "Specific heat capacity", "J/kg/K", POSITIVE},
  {"ocean.radius", NACRE_REAL, "Radius of the ocean's top, to give its radius ratio", "m", POSITIVE},
  {0}};
// clang-format on
