// A thin shell of ice, whose extra thickness is h and which freezes at the rate F. With a prime for
// the departure from the wall's mean, and n pointing into the ice,
//
//   T' = -pressure h - liquidus C'
//   stefan Pr F = ∂T'/∂n - conduction h + loss
//   ∂C'/∂n = Sc salinity F
//   ∂h/∂t = F + flow ∇²h
#include "models/shell/terms/ice.h"

#include "nacre/text.h"

#include <math.h>

// clang-format off
#define NOT_BELOW_ZERO .range = "[0, inf)"
#define WALL_KEYS(ice)                                                                             \
  {ice ".stefan", NACRE_REAL, "Latent heat over c_p Delta T, which turns thin ice on", POSITIVE,   \
   FLOWS},                                                                                         \
  {ice ".conduction", NACRE_REAL, "Heat that the ice no longer loses, for each unit of thickness", \
   "k Delta T/D^2", FLOWS},                                                                        \
  {ice ".pressure", NACRE_REAL, "Fall of the freezing point with thickness", "Delta T/D", FLOWS},  \
  {ice ".liquidus", NACRE_REAL, "Fall of the freezing point with salinity", "Delta T/Delta C",     \
   NOT_BELOW_ZERO, FLOWS},                                                                         \
  {ice ".salinity", NACRE_REAL, "Salt that freezing rejects", "Delta C", NOT_BELOW_ZERO, FLOWS},   \
  {ice ".flow", NACRE_REAL, "Diffusivity with which the ice flows from thick to thin", "nu",       \
   NOT_BELOW_ZERO, FLOWS},                                                                         \
  {ice ".loss", NACRE_RECORDS, "Extra heat that the ice loses; a mean gives net freezing",         \
   "k Delta T/D", HARMONICS_OR_FORMULA, EVOLVE},                                                   \
  {ice ".loss_map", NACRE_PATH, "A map whose departure from its mean is added to that", EVOLVE},   \
  {ice ".mode", NACRE_CHOICE, "Whether the thickness evolves, is always in balance, or is given",  \
   .choices = "evolving balanced prescribed", .derived = "evolving", FLOWS},                       \
  {ice ".freezing", NACRE_CHOICE,                                                                  \
   "What sets a prescribed shell's freezing: the heat budget, or making up for the ice's flow",    \
   .choices = "heat flow", .derived = "heat", FLOWS},                                              \
  {ice ".thickness", NACRE_RECORDS, "Departure from the mean thickness: prescribed, or at the start", \
   "D", HARMONICS_OR_FORMULA, EVOLVE},                                                             \
  {ice ".thickness_map", NACRE_PATH, "A map whose departure from its mean is added to that", EVOLVE}

static const NacreKey keys[] = {WALL_KEYS("inner.ice"), WALL_KEYS("outer.ice"), {0}};
// clang-format on

// ---- Checks.

static void check_mode(NacreCase *c, const char *ice) {
  NACRE_SCOPED char *mode = nacre_format("%s.mode", ice),
                    *freezing = nacre_format("%s.freezing", ice);
  nacre_case_derive(c, mode, "evolving");
  if (nacre_case_is(c, mode, "prescribed"))
    nacre_case_derive(c, freezing, "heat");
  else
    shell_refuse_any(c, ice, "freezing",
                     "is for a prescribed thickness: set the mode, or remove it");
  if (nacre_case_is(c, freezing, "flow"))
    shell_refuse_any(c, ice, "loss loss_map",
                     "has no effect while the flow sets the freezing: remove it");
  const bool restored = shell_real_or_zero(c, ice, "conduction") > 0 ||
                        shell_real_or_zero(c, ice, "pressure") > 0 ||
                        shell_real_or_zero(c, ice, "flow") > 0;
  if (nacre_case_is(c, mode, "balanced")) {
    shell_refuse_any(
        c, ice, "thickness thickness_map",
        "has no effect on ice that is always in balance: remove it, or change the mode");
    if (!restored)
      nacre_case_refuse(c, mode, "no thickness is in balance without conduction, pressure or flow");
  }
  if (nacre_case_is(c, mode, "evolving") && !restored &&
      (shell_task_is(c, "onset") || nacre_case_has(c, "physics.rayleigh_over_critical")))
    nacre_case_refuse(c, mode,
                      "without conduction, pressure or flow the thickness never decays, so there "
                      "is no onset: give one of them, or set the mode to prescribed");
}

static void check(NacreCase *c) {
  for (int w = INNER; w <= OUTER; w++) {
    NACRE_SCOPED char *ice = nacre_format("%s.ice", shell_wall_names[w]);
    if (!nacre_case_has(c, "%s.stefan", ice)) {
      shell_refuse_any(
          c, ice,
          "conduction pressure liquidus salinity flow loss loss_map mode freezing thickness "
          "thickness_map",
          "needs the ice's stefan number as well");
      continue;
    }
    check_mode(c, ice);
    shell_refuse_any(
        c, shell_wall_names[w], "pattern pattern_map composition_pattern composition_pattern_map",
        "conflicts with the ice, which sets all but the means on this wall: use its loss or "
        "thickness instead");
    if (!shell_has_composition(c))
      shell_refuse_any(c, ice, "liquidus salinity",
                       "has no effect without salt: give physics.rayleigh_composition");
  }
}

// ---- Equations.

// Ice on both walls is one boundary, since each wall's offsets change the other's probes.
typedef struct {
  int count, probes; // The second is for each.
  Ice ice[2];
} Shells;

enum { HEAT_VALUE, HEAT_DERIVATIVE, SALT_VALUE, SALT_DERIVATIVE };

// The factor from a scalar's ∂/∂r to κ(r) ∂/∂n.
static double normal_factor(const Physics *physics, int field, int wall) {
  return (wall == OUTER ? 1 : -1) *
         shell_diffusivity_profile(&physics->fields[field], physics->radius[wall]);
}

static double latent_heat(const Ice *ice, const Physics *physics) {
  return ice->stefan / physics->fields[TEMPERATURE].diffusivity;
}

static double brine(const Ice *ice, const Physics *physics) {
  return ice->salinity / physics->fields[ice->salt].diffusivity;
}

// `a` starts at this shell's first row and column, and its probes are from column `q` on.
static void fill_shell(const Ice *ice, const Physics *physics, int l, NacreMatrix a, int q) {
  const double spreading = ice->flow * l * (l + 1.0) / pow(physics->radius[ice->wall], 2);
  double *thickness = nacre_matrix_row(a, THICKNESS), *freezing = nacre_matrix_row(a, FREEZING);
  double *heat = nacre_matrix_row(a, HEAT_OFFSET), *salt = nacre_matrix_row(a, SALT_OFFSET);

  if (ice->mode == PRESCRIBED) {
    thickness[GIVEN_THICKNESS] = 1;
  } else {
    thickness[FREEZING] = 1;
    thickness[THICKNESS] = -spreading;
  }

  if (ice->freezes_by_flow) {
    freezing[THICKNESS] = spreading;
  } else {
    freezing[FREEZING] = -latent_heat(ice, physics);
    freezing[q + HEAT_DERIVATIVE] = normal_factor(physics, TEMPERATURE, ice->wall);
    freezing[THICKNESS] = -ice->conduction;
  }

  heat[HEAT_OFFSET] = 0;
  heat[q + HEAT_VALUE] = 1;
  heat[THICKNESS] = ice->pressure;
  if (ice->salt < 0)
    return;
  heat[q + SALT_VALUE] = ice->liquidus;

  salt[SALT_OFFSET] = 0;
  salt[q + SALT_DERIVATIVE] = normal_factor(physics, ice->salt, ice->wall);
  salt[FREEZING] = -brine(ice, physics);
}

// Each row starts as "this unknown is what is imposed". The means are left so.
static void equations(const void *data, const Physics *physics, int l, NacreMatrix a) {
  const Shells *shells = data;
  for (int k = 0; k < a.rows; k++)
    nacre_matrix_row(a, k)[k] = -1;
  for (int k = 0; k < shells->count && l > 0; k++) {
    const int first = k * ICE_UNKNOWNS;
    NacreMatrix own = a;
    own.entry = nacre_matrix_row(a, first) + first;
    fill_shell(&shells->ice[k], physics, l, own, a.rows + k * shells->probes - first);
  }
}

static void uniform(const void *rate, double r, double theta, double phi, double *value) {
  (void)r, (void)theta, (void)phi;
  *value = *(const double *)rate;
}

// Net freezing adds to a wall's mean flux of salt. If no wall lets that out again, the salinity is
// measured from the ocean's rising mean.
static void add_net_brine(Physics *physics, const Ice *ice) {
  ScalarWall *walls = physics->fields[ice->salt].wall;
  if (ice->net_freezing == 0 || walls[ice->wall].value != 0)
    return;
  walls[ice->wall].mean += (ice->wall == OUTER ? -1 : 1) * brine(ice, physics) * ice->net_freezing;
  const double rate = -ice->salinity * ice->net_freezing * pow(physics->radius[ice->wall], 2) /
                      shell_volume(physics);
  if (walls[!ice->wall].value == 0)
    nacre_physics_add_source(physics, (NacreSource){ice->salt, uniform,
                                                    nacre_physics_keep(physics, &rate, sizeof rate),
                                                    .spherical = true});
}

// Returns the mean of its list or formula.
static double add_pattern(const NacreCase *c, Physics *physics, const Ice *ice, const char *name,
                          int unknown) {
  const char *key = shell_keep_text(physics, "%s.ice.%s", shell_wall_names[ice->wall], name);
  const int before = physics->pattern_count;
  shell_add_pattern(physics, c,
                    (Pattern){key, shell_keep_text(physics, "%s_map", key), ice->wall,
                              ice->first_imposed + unknown, -1});
  return physics->pattern_count > before
             ? shell_pattern_mean(physics, c, &physics->patterns[before])
             : 0;
}

static Ice read_ice(const NacreCase *c, int wall, int salt) {
  NACRE_SCOPED char *block = nacre_format("%s.ice", shell_wall_names[wall]);
  NACRE_SCOPED char *freezing = nacre_format("%s.freezing", block);
  return (Ice){.wall = wall,
               .mode = nacre_case_choice(c, "%s.mode", block),
               .freezes_by_flow = nacre_case_is(c, freezing, "flow"),
               .salt = salt,
               .stefan = shell_real_or_zero(c, block, "stefan"),
               .conduction = shell_real_or_zero(c, block, "conduction"),
               .pressure = shell_real_or_zero(c, block, "pressure"),
               .liquidus = shell_real_or_zero(c, block, "liquidus"),
               .salinity = shell_real_or_zero(c, block, "salinity"),
               .flow = shell_real_or_zero(c, block, "flow")};
}

// That of degree 1 under a still ocean, roughly.
static double slowest_rate(const Ice *ice, const Physics *physics) {
  return ice->mode != EVOLVING
             ? INFINITY
             : (fabs(ice->conduction) + fabs(ice->pressure)) / latent_heat(ice, physics) +
                   2 * ice->flow / pow(physics->radius[ice->wall], 2);
}

static Boundary add_boundary(Physics *physics, const Shells *shells) {
  WallUnknown unknowns[2][ICE_UNKNOWNS] = {0};
  WallProbe probes[2 * (SALT_DERIVATIVE + 1)];
  double slowest = INFINITY;
  for (int k = 0; k < shells->count; k++) {
    const Ice *ice = &shells->ice[k];
    unknowns[k][THICKNESS] =
        (WallUnknown){ice->mode == EVOLVING, .name = shell_keep_text(physics, "%s_ice_thickness",
                                                                     shell_wall_names[ice->wall])};
    for (int p = 0; p < shells->probes; p++) {
      const int variable = physics->fields[p < SALT_VALUE ? TEMPERATURE : ice->salt].variable;
      probes[k * shells->probes + p] = (WallProbe){variable, ice->wall, p % 2};
      unknowns[k][p < SALT_VALUE ? HEAT_OFFSET : SALT_OFFSET] =
          (WallUnknown){.is_offset = true, .variable = variable, .wall = ice->wall};
    }
    slowest = fmin(slowest, slowest_rate(ice, physics));
  }
  const char *name = shells->count == 2             ? "ice"
                     : shells->ice[0].wall == OUTER ? "outer_ice"
                                                    : "inner_ice";
  return shell_add_boundary(
      physics, (Boundary){name, shells->count * ICE_UNKNOWNS, shells->count * shells->probes,
                          (const WallUnknown *)unknowns, probes, equations, shells,
                          .slowest_rate = isinf(slowest) ? 0 : slowest});
}

static void describe(const NacreCase *c, Physics *physics) {
  const int salt = nacre_physics_field(physics, "composition");
  Shells found = {.probes = 1 + (salt < 0 ? HEAT_DERIVATIVE : SALT_DERIVATIVE)};
  for (int w = OUTER; w >= INNER; w--)
    if (nacre_case_has(c, "%s.ice.stefan", shell_wall_names[w]))
      found.ice[found.count++] = read_ice(c, w, salt);
  if (!found.count)
    return;
  Shells *shells = nacre_physics_keep(physics, &found, sizeof found);
  const Boundary boundary = add_boundary(physics, shells);
  for (int k = 0; k < shells->count; k++) {
    Ice *ice = &shells->ice[k];
    ice->first_unknown = boundary.first_unknown + k * ICE_UNKNOWNS;
    ice->first_imposed = boundary.first_imposed + k * ICE_UNKNOWNS;
    add_pattern(c, physics, ice, "thickness", GIVEN_THICKNESS);
    const double loss = add_pattern(c, physics, ice, "loss", FREEZING);
    ice->net_freezing = fabs(loss) > 1e-13 ? loss / latent_heat(ice, physics) : 0;
    if (salt >= 0)
      add_net_brine(physics, ice);
    shell_add_ice_maps(c, physics, ice);
  }
}

const NacreTerm shell_ice_term = {"ice", keys, check, describe};
