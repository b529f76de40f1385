// A tide is a radial flow through a wall, which stays where it is:
//
//   u_r = amplitude × P_l^m(cos θ) cos(mφ - ωt + phase) = ∂ξ/∂t
//
// If an isotherm moves with the displacement ξ, the wall's temperature changes by -ξ ∂T/∂r.
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/profiles.h"
#include "models/shell/diagnostics/tide_power.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"
#include "sphere/harmonics.h"

#include <math.h>

// clang-format off
static const NacreKey tide_fields[] = {
  {"l", NACRE_INTEGER, "Degree", .range = BETWEEN(1, MOST_LMAX), .required = true},
  {"m", NACRE_INTEGER, "Order", .range = BETWEEN(0, MOST_LMAX), .required = true},
  {"amplitude", NACRE_REAL, "Factor of the Schmidt semi-normalised P_l^m(cos theta)", "nu/D",
   .required = true},
  {"frequency", NACRE_REAL, "Positive when the wave travels east", "Omega"},
  {"angular_frequency", NACRE_REAL, "In place of frequency, as without rotation", "nu/D^2"},
  {"phase", NACRE_REAL, "Added to m phi - omega t", "rad"},
  {0}};

#define WALL_KEYS(wall)                                                                            \
  {wall ".tide", NACRE_RECORDS, "Waves of radial flow through the wall", .fields = tide_fields,    \
   FORCED},                                                                                        \
  {wall ".eccentricity_tide", NACRE_REAL,                                                          \
   "Height h2 e Omega^2 r^2/g of a synchronous moon's eccentricity tide", "D", FORCED},            \
  {wall ".obliquity_tide", NACRE_REAL, "The same with the obliquity, in radians, for e", "D", FORCED}, \
  {wall ".tide_gradient", NACRE_REAL,                                                              \
   "The wall's temperature falls by this dT/dr times the tide's displacement", "Delta T/D", EVOLVE}

static const NacreKey keys[] = {WALL_KEYS("inner"), WALL_KEYS("outer"), {0}};

// The wall's displacement for unit height, in Schmidt harmonics of degree 2. Longitude 0 faces the
// planet, which at time 0 is nearest, or furthest north.
#define ROOT_3 1.7320508075688772
static const struct {
  const char *name;
  int m, frequency;
  double height;
} named_waves[] = {
  {"eccentricity_tide", 0, 1, -1.5},
  {"eccentricity_tide", 2, 1, 7 * ROOT_3 / 4},
  {"eccentricity_tide", 2, -1, -ROOT_3 / 4},
  {"obliquity_tide", 1, 1, ROOT_3 / 2},
  {"obliquity_tide", 1, -1, ROOT_3 / 2}};
// clang-format on

static void check_harmonic(NacreCase *c, const char *key, int l, int m) {
  const int symmetry = (int)nacre_case_number_or(c, "grid.symmetry", 1);
  if (m > l)
    nacre_case_refuse(c, key, "the order m cannot exceed the degree l");
  else if (m % symmetry)
    nacre_case_refuse(c, key, "has order %d, which is no multiple of grid.symmetry, %d", m,
                      symmetry);
  else if (shell_task_is(c, "evolve") && l > nacre_case_number_or(c, "grid.lmax", INFINITY))
    nacre_case_refuse(c, key, "the grid cannot hold degree %d: raise grid.lmax well above it", l);
}

static void check_wave(NacreCase *c, const char *wall, const char *entry) {
  check_harmonic(c, entry, (int)nacre_case_integer(c, "%s.l", entry),
                 (int)nacre_case_integer(c, "%s.m", entry));
  shell_check_frequency(c, entry);
  if (!nacre_case_has(c, "%s.frequency", entry) &&
      !nacre_case_has(c, "%s.angular_frequency", entry))
    nacre_case_refuse(c, entry, "needs either a frequency or an angular_frequency");
  if (shell_real_or_zero(c, entry, "frequency") == 0 &&
      shell_real_or_zero(c, entry, "angular_frequency") == 0)
    shell_refuse_any(c, wall, "tide_gradient", "a steady tide's displacement would grow for ever");
}

static void check_gradient(NacreCase *c, const char *wall) {
  if (!nacre_case_has(c, "%s.tide_gradient", wall))
    return;
  NACRE_SCOPED char *tide = shell_first_key(c, wall, "eccentricity_tide obliquity_tide");
  if (!tide && !nacre_case_length(c, "%s.tide", wall))
    shell_refuse_any(c, wall, "tide_gradient", "has no effect without a tide");
  shell_refuse_any(c, wall, "heat_flux biot ice.stefan",
                   "conflicts with tide_gradient, which needs the wall's temperature fixed");
}

static void check(NacreCase *c) {
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    check_gradient(c, wall);
    for (int k = 0; k < nacre_case_length(c, "%s.tide", wall); k++) {
      NACRE_SCOPED char *entry = nacre_format("%s.tide[%d]", wall, k);
      check_wave(c, wall, entry);
    }
    for (size_t k = 0; k < NACRE_COUNT(named_waves); k++) {
      NACRE_SCOPED char *key = nacre_format("%s.%s", wall, named_waves[k].name);
      if (!nacre_case_has(c, "%s", key))
        continue;
      check_harmonic(c, key, 2, named_waves[k].m);
      shell_require_rotation(c, key);
    }
  }
}

// `wave` has the amplitude of u_r = l(l+1) W/r².
static void add_wave(const NacreCase *c, Physics *physics, int wall, WallWave wave) {
  const double complex speed = wave.amplitude * nacre_harmonic_from_schmidt(wave.l, wave.m);
  const double gradient = shell_real_or_zero(c, shell_wall_names[wall], "tide_gradient");
  if (speed == 0)
    return;
  wave.row = shell_datum(physics, VELOCITY, POLOIDAL, wall);
  wave.amplitude = speed * pow(physics->radius[wall], 2) / (wave.l * (wave.l + 1.0));
  shell_add_wave(physics, wave);
  if (gradient == 0)
    return;
  wave.row = shell_datum(physics, TEMPERATURE, 0, wall);
  wave.amplitude = gradient * speed / (I * wave.angular_frequency);
  shell_add_wave(physics, wave);
}

// Collective. What the flow through the walls brings of each scalar, as a rate of change of its
// volume mean. The walls' fluxes are only what diffuses.
static double *find_inflows(const Shell *s) {
  const Physics *physics = s->physics;
  double *inflows = nacre_alloc(physics->field_count, sizeof *inflows);
  const Profiles *p = shell_spare_profiles(s, 0);
  FOR_PANELS(panel, s) {
    bool forced = false;
    for (int k = 0; k < physics->wave_count; k++)
      forced |= physics->waves[k].l == panel->l;
    if (!forced)
      continue;
    shell_find_profiles(s, panel, p);
    for (int f = 0; f < physics->field_count; f++) {
      const double *w = p->value[POLOIDAL], *value = p->value[physics->fields[f].variable];
      inflows[f] +=
          panel->l * (panel->l + 1.0) / shell_volume(physics) *
          (shell_dot(panel, w, value, 0) - shell_dot(panel, w, value, s->layout.sphere.nr - 1));
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, inflows, physics->field_count, MPI_DOUBLE, MPI_SUM, s->run->comm);
  return inflows;
}

static void put_series(const void *data, const Shell *s, Series series) {
  const Physics *physics = data;
  shell_put_series(series, "tide_power", "power of the tides, per volume", "nu^3/D^4",
                   s ? shell_tide_power(s).power : 0);
  NACRE_SCOPED double *inflows = s ? find_inflows(s) : NULL;
  for (int f = 0; f < physics->field_count; f++) {
    NACRE_SCOPED char *name = nacre_format("%s_inflow", physics->fields[f].name);
    if (physics->fields[f].advected)
      shell_put_series(series, name,
                       "what the tides carry in, as a rate of change of the volume mean", "nu/D^2",
                       s ? inflows[f] : 0);
  }
}

static void describe(const NacreCase *c, Physics *physics) {
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    for (int k = 0; k < nacre_case_length(c, "%s.tide", wall); k++) {
      NACRE_SCOPED char *entry = nacre_format("%s.tide[%d]", wall, k);
      add_wave(c, physics, w,
               (WallWave){.l = (int)nacre_case_integer(c, "%s.l", entry),
                          (int)nacre_case_integer(c, "%s.m", entry),
                          nacre_case_real(c, "%s.amplitude", entry) *
                              cexp(I * shell_real_or_zero(c, entry, "phase")),
                          shell_given_frequency(c, entry)});
    }
    for (size_t k = 0; k < NACRE_COUNT(named_waves); k++) {
      const double frequency = named_waves[k].frequency * physics->rotation;
      const double height =
          named_waves[k].height * shell_real_or_zero(c, wall, named_waves[k].name);
      add_wave(c, physics, w,
               (WallWave){.l = 2, named_waves[k].m, -I * frequency * height, frequency, 1});
    }
  }
  if (!shell_has_open_walls(physics))
    return;
  const Hooks hooks = {physics, .series = put_series};
  shell_add_hooks(physics, nacre_physics_keep(physics, &hooks, sizeof hooks));
  physics->torqued = true; // The flow through a wall carries angular momentum.
}

const NacreTerm shell_tides_term = {"tides", keys, check, describe};
