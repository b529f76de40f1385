#include "models/shell/check.h"
#include "models/shell/linear/questions.h"
#include "models/shell/scheme.h"

#define TEXT(number) #number
#define VALUE_OF(name) TEXT(name)
#define BETWEEN(low, high) "[" TEXT(low) ", " TEXT(high) "]"

static const NacreKey term[] = {
    {"l", NACRE_INTEGER, "Degree", .range = BETWEEN(0, MOST_LMAX), .required = true},
    {"m", NACRE_INTEGER, "Order", .range = BETWEEN(0, MOST_LMAX), .required = true},
    {"amplitude", NACRE_REAL, "Factor of the Schmidt semi-normalised P_l^m(cos theta) cos(m phi)",
     .required = true},
    {0}};

#define EVOLVE .tasks = "evolve"
#define GROWTH .tasks = "growth"
#define ONSET .tasks = "onset"
#define FLOWS .tasks = "evolve growth onset"
#define OCEANS .tasks = "evolve regime"
#define TOLERANCE .range = "[1e-8, 0.01]", .fallback = VALUE_OF(SHELL_TOLERANCE)
#define POSITIVE .range = "(0, inf)"

// clang-format off
#define WALL_KEYS(wall, value)                                                                     \
  {wall ".velocity", NACRE_CHOICE, "Condition on the flow along the wall",                         \
   .choices = "no_slip stress_free", .fallback = "no_slip", FLOWS},                                \
  {wall ".temperature", NACRE_REAL, "Fixed temperature", "Delta T",                                \
   .derived = value ", unless there is a heat_flux", FLOWS},                                       \
  {wall ".heat_flux", NACRE_REAL, "Fixed outward flux, -dT/dr", "Delta T/D", FLOWS},               \
  {wall ".pattern", NACRE_RECORDS, "Harmonics added to the temperature or heat flux",              \
   .fields = term, EVOLVE},                                                                        \
  {wall ".pattern_map", NACRE_PATH,                                                                \
   "HDF5 file of latitude, longitude and pattern, added to the temperature or heat flux", EVOLVE}, \
  {wall ".composition", NACRE_REAL, "Fixed composition", "Delta C",                                \
   .derived = value ", unless there is a composition_flux", FLOWS},                                \
  {wall ".composition_flux", NACRE_REAL, "Fixed outward flux, -dC/dr", "Delta C/D", FLOWS},        \
  {wall ".composition_pattern", NACRE_RECORDS, "Harmonics added to the composition or its flux",   \
   .fields = term, EVOLVE},                                                                        \
  {wall ".composition_pattern_map", NACRE_PATH, "A map added to the composition or its flux",      \
   EVOLVE},                                                                                        \
  {wall ".libration.amplitude", NACRE_REAL, "Angle of a no-slip wall's swing in longitude", "rad", \
   EVOLVE},                                                                                        \
  {wall ".libration.frequency", NACRE_REAL, "Frequency of that swing", "Omega", POSITIVE, EVOLVE}

const NacreKey shell_keys[] = {
  {"physics.radius_ratio", NACRE_REAL, "Inner radius over outer radius", .range = "(0, 1)",
   .required = true, FLOWS},
  {"physics.ekman", NACRE_REAL, "Ekman number nu/(Omega D^2), or .inf for no rotation",
   .range = "(0, inf]", FLOWS},
  {"physics.ekman_2omega", NACRE_REAL, "Ekman number nu/(2 Omega D^2), in place of ekman",
   .range = "(0, inf]", FLOWS},
  {"physics.rayleigh", NACRE_REAL, "Rayleigh number, with gravity at the outer wall", FLOWS},
  {"physics.rayleigh_over_critical", NACRE_REAL,
   "In place of rayleigh: its ratio to the critical one, which is found first", POSITIVE,
   .tasks = "evolve growth"},
  {"physics.prandtl", NACRE_REAL, "Prandtl number", POSITIVE, .fallback = "1", FLOWS},
  {"physics.gravity", NACRE_CHOICE, "How gravity varies with radius",
   .choices = "linear uniform inverse_square", .fallback = "linear", FLOWS},
  {"physics.internal_heating", NACRE_REAL, "Uniform heating H, so that conduction has lap T = -H",
   "Delta T/D^2", FLOWS},
  {"physics.rayleigh_composition", NACRE_REAL,
   "Compositional Rayleigh number, which turns composition on", FLOWS},
  {"physics.schmidt", NACRE_REAL, "Schmidt number, needed with composition", POSITIVE, FLOWS},
  {"physics.composition_source", NACRE_REAL, "Uniform source S, so that diffusion has lap C = -S",
   "Delta C/D^2", FLOWS},
  WALL_KEYS("inner", "1"),
  WALL_KEYS("outer", "0"),
  {"initial.temperature", NACRE_RECORDS, "Harmonics added at the start, times (1-x^2)^3",
   .fields = term, EVOLVE},
  {"initial.composition", NACRE_RECORDS, "The same for composition", .fields = term, EVOLVE},
  {"initial.eigenmode.m", NACRE_INTEGER, "Order whose leading linear mode is added at the start",
   .range = BETWEEN(0, MOST_LMAX), .derived = "the critical one, if there is an amplitude", EVOLVE},
  {"initial.eigenmode.amplitude", NACRE_REAL, "That mode's rms temperature and composition",
   .derived = "0.001, if there is an m", EVOLVE},
  {"initial.eigenmode.equator", NACRE_CHOICE, "Symmetries about the equator that it may have",
   .choices = SHELL_EQUATORS, .derived = "both", EVOLVE},
  {"initial.noise", NACRE_REAL, "Rms at mid-depth of random temperature and composition",
   .range = "[0, inf)", .derived = "0.001, or 0 with anything else under initial", EVOLVE},
  {"grid.nr", NACRE_INTEGER, "Radial points, walls included; for growth and onset, the fewest",
   .range = BETWEEN(5, MOST_NR), .derived = "from the physics", FLOWS},
  {"grid.lmax", NACRE_INTEGER, "Highest degree; for growth and onset, its least value",
   .range = BETWEEN(1, MOST_LMAX), .derived = "from the physics", FLOWS},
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
  {"growth.m", NACRE_INTEGER, "Order", .range = BETWEEN(0, MOST_LMAX), .required = true, GROWTH},
  {"growth.modes", NACRE_INTEGER, "How many to find, from the fastest growing",
   .range = BETWEEN(1, MOST_MODES), .fallback = "3", GROWTH},
  {"growth.equator", NACRE_CHOICE, "Symmetries about the equator to consider",
   .choices = SHELL_EQUATORS, .fallback = "both", GROWTH},
  {"growth.tolerance", NACRE_REAL, "Largest relative change of an eigenvalue on refining the grid",
   TOLERANCE, GROWTH},
  {"onset.parameter", NACRE_CHOICE, "The Rayleigh number to find, while the other is fixed",
   .choices = "rayleigh rayleigh_composition", .fallback = "rayleigh", ONSET},
  {"onset.equator", NACRE_CHOICE, "Symmetries about the equator to consider",
   .choices = SHELL_EQUATORS, .fallback = "both", ONSET},
  {"onset.tolerance", NACRE_REAL, "Largest relative change of that number on refining the grid",
   TOLERANCE, ONSET},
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
