#include "models/shell/case/keys.h"

#include "models/shell/linear/questions.h"
#include "models/shell/step/scheme.h"
#include "models/shell/terms/terms.h"

const NacreKey shell_harmonic_fields[] = {
    {"l", NACRE_INTEGER, "Degree", .range = BETWEEN(0, MOST_LMAX), .required = true},
    {"m", NACRE_INTEGER, "Order", .range = BETWEEN(0, MOST_LMAX), .required = true},
    {"amplitude", NACRE_REAL, "Factor of the Schmidt semi-normalised P_l^m(cos theta) cos(m phi)",
     .required = true},
    {0}};

#define OFF .fallback = "false", EVOLVE
#define GROWTH .tasks = "growth"
#define ONSET .tasks = "onset"
#define TOLERANCE .range = "[1e-8, 0.01]", .fallback = VALUE_OF(SHELL_TOLERANCE)

// clang-format off
const NacreKey shell_geometry_keys[] = {
  {"physics.radius_ratio", NACRE_REAL, "Inner radius over outer radius", .range = "(0, 1)",
   .derived = "from a complete ocean block", FLOWS},
  {0}};

#define HEIGHT .range = "[0, 1]"
#define LATITUDE "degrees north", "[-90, 90]"
#define LONGITUDE "degrees east", "[-360, 360]"

static const NacreKey probe[] = {
  {"height", NACRE_REAL, "Above the inner wall", "D", HEIGHT, .required = true},
  {"latitude", NACRE_REAL, "Latitude", LATITUDE, .required = true},
  {"longitude", NACRE_REAL, "Longitude", LONGITUDE, .required = true},
  {0}};

static const NacreKey slice[] = {
  {"kind", NACRE_CHOICE, "The plane", .choices = "sphere equator meridian zonal_mean",
   .required = true},
  {"name", NACRE_NAME, "Of its folder", .derived = "its kind"},
  {"height", NACRE_REAL, "Above the inner wall: a sphere's, or else that of a line in the plane",
   "D", HEIGHT, .derived = "0.5 for a sphere"},
  {"latitude", NACRE_REAL, "Of a line in the plane", LATITUDE},
  {"longitude", NACRE_REAL, "A meridian's, or else that of a line in the plane", LONGITUDE,
   .derived = "0 for a meridian"},
  {"fields", NACRE_NAMES, "What it holds", .derived = "output.fields"},
  {"every", NACRE_REAL, "Interval between frames", "model time", POSITIVE,
   .derived = "100 steps for a plane, and 10 for a line; four times that with cnab2"},
  {"radii", NACRE_INTEGER, "Chebyshev points", .range = BETWEEN(5, MOST_NR), .derived = "a snapshot's"},
  {"latitudes", NACRE_INTEGER, "Gauss points, an even number", .range = "[2, 8192]",
   .derived = "a snapshot's"},
  {"longitudes", NACRE_INTEGER, "Points in one sector", .range = "[2, 16384]",
   .derived = "a snapshot's"},
  {0}};

const NacreKey shell_task_keys[] = {
  {"initial.file", NACRE_PATH,
   "Fields by radius, latitude and longitude, such as a snapshot, in place of rest and conduction",
   EVOLVE},
  {"initial.eigenmode.m", NACRE_INTEGER, "Order whose leading linear mode is added at the start",
   .range = BETWEEN(0, MOST_LMAX), .derived = "the critical one, if there is an amplitude", EVOLVE},
  {"initial.eigenmode.amplitude", NACRE_REAL, "That mode's rms temperature and composition",
   .derived = "0.001, if there is an m", EVOLVE},
  {"initial.eigenmode.equator", NACRE_CHOICE, "Symmetries about the equator that it may have",
   .choices = SHELL_EQUATORS, .derived = "both", EVOLVE},
  {"initial.noise", NACRE_REAL, "Rms at mid-depth of random temperature and composition",
   .range = "[0, inf)", .derived = "0.001, or 0 with anything else under initial", EVOLVE},
  {"grid.nr", NACRE_INTEGER, "Radial points, walls included; for growth and onset, the fewest",
   .range = BETWEEN(5, MOST_NR), .derived = "it follows the flow", FLOWS},
  {"grid.lmax", NACRE_INTEGER, "Highest degree; for growth and onset, its least value",
   .range = BETWEEN(1, MOST_LMAX), .derived = "it follows the flow", FLOWS},
  {"grid.nr_max", NACRE_INTEGER, "The run stops if the flow needs more radii than this",
   .range = BETWEEN(5, MOST_NR), .may_change = true, EVOLVE},
  {"grid.lmax_max", NACRE_INTEGER, "The run stops if the flow needs a higher degree than this",
   .range = BETWEEN(1, MOST_LMAX), .may_change = true, EVOLVE},
  {"grid.symmetry", NACRE_INTEGER, "Times that the solution repeats in longitude",
   .range = BETWEEN(1, MOST_LMAX), .fallback = "1", EVOLVE},
  {"precision", NACRE_CHOICE, "Of the transforms: mixed has them in single precision",
   .choices = "double mixed", .fallback = "double", EVOLVE},
  {"time.scheme", NACRE_CHOICE, "Third-order Runge-Kutta, or second-order multistep",
   .choices = SHELL_SCHEMES, .fallback = "ars343", EVOLVE},
  {"time.courant", NACRE_REAL, "Factor on the adaptive step: below 1 is more careful",
   .range = "(0, 4]", .fallback = "1", EVOLVE},
  {"time.accelerate", NACRE_BOOLEAN, "Hurry the mean profile through a fixed flux's transient",
   .derived = "true in a run with no end", EVOLVE},
  {"output.fields", NACRE_NAMES,
   "What snapshots and means hold, of: evolved, all, velocity, vorticity, magnetic_field, current, "
   "components as u_r, B_theta, current_phi, u_s or vorticity_z, a scalar, helicity and pressure",
   .derived = "[evolved]", EVOLVE},
  {"output.mean_3d", NACRE_BOOLEAN, "Average those fields over time alone too, in mean_3d.h5", OFF},
  {"output.probes", NACRE_RECORDS, "Up to 256 places at which to follow the fields", .fields = probe,
   EVOLVE},
  {"output.probe_fields", NACRE_NAMES, "What they record", .derived = "output.fields", EVOLVE},
  {"output.probe_every", NACRE_REAL, "Interval between their samples", "model time", POSITIVE,
   .derived = "10 steps; 40 with cnab2", EVOLVE},
  {"output.slices", NACRE_RECORDS, "Up to 32 planes or lines on which to follow the fields",
   .fields = slice, EVOLVE},
  {"output.force_balance", NACRE_BOOLEAN, "Average each force's rms by degree", OFF},
  {"output.force_margin", NACRE_REAL, "Thickness at each wall that the force balance leaves out",
   "D", .range = "[0, 0.5)", .derived = "min(0.1, 10 sqrt(E)), or 0 between stress-free walls",
   EVOLVE},
  {"output.energy_transfer", NACRE_BOOLEAN,
   "Average each force's power by degree, and the flux of energy through the degrees", OFF},
  {"output.zonal_budget", NACRE_BOOLEAN, "Average each force on the zonal flow", OFF},
  {"output.heat_transport", NACRE_BOOLEAN,
   "Average the transport of heat, and of other scalars, across each latitude", OFF},
  {"output.balance_every", NACRE_INTEGER,
   "These four, and means of pressure and helicity, take one in so many of the averages' samples",
   .range = "[1, 1000]", .derived = "5; 20 with cnab2; 1 under a periodic forcing", EVOLVE},
  {"output.scales", NACRE_BOOLEAN,
   "Give length scales, boundary layers and further numbers for scaling laws", OFF},
  {"growth.m", NACRE_INTEGER, "Order", .range = BETWEEN(0, MOST_LMAX), .required = true, GROWTH},
  {"growth.modes", NACRE_INTEGER, "How many to find, from the fastest growing",
   .range = BETWEEN(1, MOST_MODES), .fallback = "3", GROWTH},
  {"growth.equator", NACRE_CHOICE, "Symmetries about the equator to consider",
   .choices = SHELL_EQUATORS, .fallback = "both", GROWTH},
  {"growth.tolerance", NACRE_REAL, "Largest relative change of an eigenvalue on refining the grid",
   TOLERANCE, GROWTH},
  {"growth.frequency", NACRE_REAL, "Finds the modes nearest to it, in place of the fastest growing",
   "Omega", GROWTH},
  {"growth.angular_frequency", NACRE_REAL, "In place of frequency, as without rotation", "nu/D^2",
   GROWTH},
  {"onset.parameter", NACRE_CHOICE, "The Rayleigh number to find, while the other is fixed",
   .choices = "rayleigh rayleigh_composition", .fallback = "rayleigh", ONSET},
  {"onset.equator", NACRE_CHOICE, "Symmetries about the equator to consider",
   .choices = SHELL_EQUATORS, .fallback = "both", ONSET},
  {"onset.tolerance", NACRE_REAL, "Largest relative change of that number on refining the grid",
   TOLERANCE, ONSET},
  {0}};
// clang-format on
