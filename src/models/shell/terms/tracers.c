// Passive scalars: ∂f/∂t + u·∇f = [∇·(κ ∇f) + source]/Sc. With source = Sc, f is an age.
#include "models/shell/terms/heating.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <string.h>

// Each costs as much as composition, so far more would be a mistake.
enum { MOST_TRACERS = 100 };

// clang-format off
#define WALL_KEYS(wall)                                                                            \
  {wall ".value", NACRE_REAL, "Fixed value"},                                                      \
  {wall ".flux", NACRE_REAL, "Fixed outward flux, -df/dr; without either, none"},                  \
  {wall ".pattern", NACRE_RECORDS, "Added to the value or flux", HARMONICS_OR_FORMULA},            \
  {wall ".pattern_map", NACRE_PATH, "A map added to the value or flux"}

static const NacreKey tracer[] = {
  {"name", NACRE_NAME, "Its name in files and results", .required = true},
  {"schmidt", NACRE_REAL, "Viscosity over its diffusivity", POSITIVE, .required = true},
  {"diffusivity", NACRE_FORMULA, "A factor on that diffusivity, by radius", .variables = OF_RADIUS},
  {"source", NACRE_REAL, "So that diffusion has lap f = -source", .variables = OF_POSITION},
  {"initial", NACRE_RECORDS, "At the start: harmonics times (1-x^2)^3", HARMONICS_OR_FORMULA},
  WALL_KEYS("inner"),
  WALL_KEYS("outer"),
  {0}};

static const NacreKey keys[] = {
  {"tracers", NACRE_RECORDS, "Passive scalars, which start at 0", .fields = tracer, EVOLVE},
  {0}};
// clang-format on

// A tracer's name starts those of its series and arrays, which must differ from all others.
static bool is_taken(const char *name) {
  const char *words =
      "velocity temperature composition heat magnetic phase ice nusselt sherwood poloidal toroidal "
      "zonal radial meridional horizontal streamfunction kinetic_energy pressure spin torque u_r r "
      "theta phi l m n s z mode part wall profile spectrum imposed time step dt r_interior datum "
      "control control_number ice_thickness melt_rate melting_front outer_ice inner_ice free_wall "
      "gauss_g gauss_h radial_field southward_field eastward_field viscous_layer temperature_layer "
      "composition_layer";
  const char *endings =
      "_flux _walls _tendency _profile _rms _rms_layer _vorticity _inner _outer _volume _inflow "
      "_convection _convection_r _theta _phi _by_degree _by_order _by_latitude _flow _speed _force "
      "_power _transport _transport_circulation _transport_diffusion _transport_eddies _poloidal "
      "_toroidal _poloidal_boundary _toroidal_boundary _unknown _ice_thickness _melt_rate _si _km "
      "_per_year";
  bool taken = nacre_word_position(words, name) >= 0 || nacre_starts_with(name, "core_");
  for (const char *end = strchr(name, '_'); end; end = strchr(end + 1, '_'))
    taken |= nacre_word_position(endings, end) >= 0;
  return taken;
}

static void check(NacreCase *c) {
  if (nacre_case_length(c, "tracers") > MOST_TRACERS)
    nacre_case_refuse(c, "tracers", "a case can have at most %d", MOST_TRACERS);
  for (int k = 0; k < nacre_case_length(c, "tracers"); k++) {
    NACRE_SCOPED char *name = nacre_format("tracers[%d].name", k);
    if (is_taken(nacre_case_text(c, "%s", name)))
      nacre_case_refuse(c, name, "would clash with Nacre's own names in files: choose another");
    for (int w = INNER; w <= OUTER; w++) {
      NACRE_SCOPED char *flux = nacre_format("tracers[%d].%s.flux", k, shell_wall_names[w]);
      if (nacre_case_has(c, "%s", flux) &&
          nacre_case_has(c, "tracers[%d].%s.value", k, shell_wall_names[w]))
        nacre_case_refuse(c, flux, "conflicts with the value: a wall fixes the value or the flux");
    }
  }
}

static void add_tracer(const NacreCase *c, Physics *physics, const char *key) {
  NacreScalar scalar = {shell_keep_text(physics, "%s", nacre_case_text(c, "%s.name", key)),
                        .diffusivity = 1 / nacre_case_real(c, "%s.schmidt", key)};
  const char *walls[2];
  for (int w = INNER; w <= OUTER; w++) {
    walls[w] = shell_keep_text(physics, "%s.%s", key, shell_wall_names[w]);
    scalar.fixed_flux[w] = !nacre_case_has(c, "%s.value", walls[w]);
    scalar.wall[w] = shell_real_or_zero(c, walls[w], scalar.fixed_flux[w] ? "flux" : "value");
  }
  Field field = shell_scalar_field(scalar);
  field.passive = field.starts_at_zero = true;
  field.initial_key = shell_keep_text(physics, "%s.initial", key);
  field.profile = shell_formula(physics, c, "%s.diffusivity", key);
  const int number = shell_add_field(physics, field);
  shell_add_heating(physics, number, shell_formula(physics, c, "%s.source", key));
  for (int w = INNER; w <= OUTER; w++)
    shell_add_pattern(physics, c,
                      (Pattern){shell_keep_text(physics, "%s.pattern", walls[w]),
                                shell_keep_text(physics, "%s.pattern_map", walls[w]), w,
                                shell_datum(physics, number, 0, w), number});
}

static void describe(const NacreCase *c, Physics *physics) {
  for (int k = 0; k < nacre_case_length(c, "tracers"); k++)
    add_tracer(c, physics, shell_keep_text(physics, "tracers[%d]", k));
}

const NacreTerm shell_tracers_term = {"tracers", keys, check, describe};
