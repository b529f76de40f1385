// A phase field φ, which is 0 in water and 1 in ice. With the front's width ε,
//
//   (5/6) St Pr ∂φ/∂t = a ∇²φ - φ(1 - φ) [a (1 - 2φ) + T - T_M]/ε²
//   ∂T/∂t gains St ∂φ/∂t
//   ∂u/∂t gains -φ u/(βε)²
#include "models/shell/terms/melting.h"

#include "models/shell/case/ocean.h"
#include "nacre/text.h"

#include <math.h>

// clang-format off
static const NacreKey keys[] = {
  {"physics.melting.stefan", NACRE_REAL, "Latent heat over c_p Delta T, which turns melting on",
   POSITIVE, FLOWS},
  {"physics.melting.temperature", NACRE_REAL, "Melting point", "Delta T", FLOWS},
  {"physics.melting.width", NACRE_REAL, "Width of the front between water and ice", "D",
   .range = "(0, 0.25]", FLOWS},
  {"physics.melting.surface_tension", NACRE_REAL,
   "The melting point falls by this times the front's width and curvature", "Delta T", POSITIVE,
   .derived = "1", FLOWS},
  {"physics.melting.penalty", NACRE_REAL, "The flow dies away in the ice within this many widths",
   POSITIVE, .derived = "1.51044, with which it sticks at the front to second order", FLOWS},
  {"initial.phase", NACRE_FORMULA,
   "0 in water and 1 in ice; without it, ice is where conduction is below the melting point",
   .variables = OF_POSITION, EVOLVE},
  {"grid.front_radius", NACRE_REAL, "Radius about which the radii gather, with melting", "D",
   POSITIVE, .derived = "the front's at the start", EVOLVE},
  {"grid.front_range", NACRE_REAL, "They are closest within this of it; .inf is plain Chebyshev",
   "D", .range = "[0.02, inf]", .derived = "from the front's width", EVOLVE},
  {0}};
// clang-format on

static void check(NacreCase *c) {
  if (!nacre_case_has(c, "physics.melting.stefan")) {
    shell_refuse_all(c, keys, "has no effect without physics.melting.stefan");
    return;
  }
  shell_require_both(c, "physics.melting", "stefan", "temperature");
  shell_require_both(c, "physics.melting", "stefan", "width");
  nacre_case_derive(c, "physics.melting.surface_tension", "1");
  nacre_case_derive(c, "physics.melting.penalty", "1.51044");
  if (nacre_case_has(c, "outer.ice.stefan"))
    nacre_case_refuse(c, "outer.ice.stefan",
                      "conflicts with physics.melting, which is the same ice: keep one of them");
}

// A decay is stable at this many times the frequency that a wave may have.
static const double DECAY_LIMIT = 1.25;

typedef struct {
  double stefan, temperature, tension;
  double reaction, drag; // 6/(5 St Pr ε²) and 1/(βε)²
  double melt_unit;      // From the volume mean of ∂φ/∂t to a thickness.
  double mm_per_year;
} Rates;

static void compute(const NacrePoints *points, const double *const *in, double *const *out) {
  const Rates m = *(const Rates *)points->data;
  const double *phase = in[0], *t = in[1];
  const int count = points->count;
  for (int c = 0; c < 3; c++) {
    const double *u = in[2 + c];
    double *restrict force = out[c];
    for (int k = 0; k < count; k++)
      force[k] = -m.drag * phase[k] * u[k];
  }
  double *restrict source = out[3], *restrict rate = out[4], *restrict melt = out[5];
  for (int k = 0; k < count; k++) {
    const double mixed = phase[k] * (1 - phase[k]), side = 1 - 2 * phase[k];
    const double drive = m.tension * side + t[k] - m.temperature;
    const double relaxation = m.reaction * (side * drive + (m.stefan - 2 * m.tension) * mixed);
    const double drag = m.drag * phase[k];
    source[k] = -m.reaction * mixed * drive;
    rate[k] = (relaxation > drag ? relaxation : drag) * (1 / DECAY_LIMIT);
    melt[k] = m.melt_unit * source[k];
  }
  for (int k = 0; k < count && m.mm_per_year > 0; k++)
    out[6][k] = m.mm_per_year * melt[k];
}

static void describe(const NacreCase *c, Physics *physics) {
  if (!nacre_case_has(c, "physics.melting.stefan"))
    return;
  Melting m = {.stefan = nacre_case_real(c, "physics.melting.stefan"),
               .temperature = nacre_case_real(c, "physics.melting.temperature"),
               .width = nacre_case_real(c, "physics.melting.width"),
               .surface_tension = nacre_case_real(c, "physics.melting.surface_tension"),
               .penalty = nacre_case_real(c, "physics.melting.penalty")};
  const double mobility = 1.2 * physics->fields[TEMPERATURE].diffusivity / m.stefan;
  Field field = shell_scalar_field(
      (NacreScalar){"phase", "share of ice", mobility * m.surface_tension, {true, true}});
  field.advected = false;
  field.starts_at_zero = true;
  field.base_key = "initial.phase";
  field.latent_heat = m.stefan;
  m.phase = shell_add_field(physics, field);

  const Rates rates = {m.stefan,
                       m.temperature,
                       m.surface_tension,
                       mobility / pow(m.width, 2),
                       pow(m.penalty * m.width, -2),
                       -shell_volume(physics) / pow(physics->radius[OUTER], 2),
                       shell_ice_units(c, physics->rotation).mm_per_year};
  const char *meaning = "ice that melts, over the outer wall's area";
  NacreKernel kernel = {
      .inputs = {{NACRE_VALUE, m.phase}, {NACRE_VALUE, TEMPERATURE}, {NACRE_VALUE, VELOCITY}},
      .outputs = {{NACRE_FORCE},
                  {NACRE_SOURCE, m.phase},
                  {NACRE_RATE},
                  {NACRE_MEAN, 0, "melt_rate", meaning, "nu/D"},
                  {rates.mm_per_year > 0 ? NACRE_MEAN : 0, 0, "melt_rate_mm_per_year", meaning,
                   "mm/yr"}},
      .compute = compute,
      .data = nacre_physics_keep(physics, &rates, sizeof rates)};
  nacre_physics_add_kernel(physics, kernel);
  shell_add_front(c, physics, &m);
}

const NacreTerm shell_melting_term = {"melting", keys, check, describe};
