// The walls' axis moves in space. In their frame, with Ω(t) = ẑ/E + δ(t),
//
//   F = u × 2δ - (dδ/dt) × r
//
// The second part is the Poincaré force. Sources have what of it is linear in the wobble, so that
// task response sees that, and a kernel has all the rest.
#include "models/shell/terms/coriolis.h"
#include "models/shell/terms/rigid.h"
#include "models/shell/terms/terms.h"

#include <math.h>

typedef struct {
  double rate[3];         // δ
  double acceleration[3]; // What the sources leave of dδ/dt.
} Motion;

typedef struct Wobble Wobble;
struct Wobble {
  Motion (*motion)(const Wobble *wobble, double time);
  double rotation, angle, frequency; // The last is of the precession or the libration.
};

// dδ/dt gains size × cos(frequency t + phase) along one axis.
static void add_poincare_force(Physics *physics, int axis, double size, double frequency,
                               double phase, int frequency_exponent) {
  double reversed[3] = {0};
  reversed[axis] = -size;
  shell_add_rigid_source(physics, VELOCITY, reversed, frequency, phase, frequency_exponent);
}

static void compute(const NacrePoints *points, const double *const *in, double *const *out) {
  enum { U_R, U_THETA, U_PHI, R, THETA, COS_THETA, SIN_THETA, PHI, COS_PHI, SIN_PHI };
  const Wobble *wobble = points->data;
  const Motion motion = wobble->motion(wobble, points->time);
  const double *rate = motion.rate;
  const double frequency = 2 * sqrt(rate[0] * rate[0] + rate[1] * rate[1] + rate[2] * rate[2]);
  for (int k = 0; k < points->count; k++) {
    double w[3], a[3];
    shell_to_sphere(rate, in[COS_THETA][k], in[SIN_THETA][k], in[COS_PHI][k], in[SIN_PHI][k], w);
    shell_to_sphere(motion.acceleration, in[COS_THETA][k], in[SIN_THETA][k], in[COS_PHI][k],
                    in[SIN_PHI][k], a);
    out[0][k] = 2 * (in[U_THETA][k] * w[2] - in[U_PHI][k] * w[1]);
    out[1][k] = 2 * (in[U_PHI][k] * w[0] - in[U_R][k] * w[2]) - a[2] * in[R][k];
    out[2][k] = 2 * (in[U_R][k] * w[1] - in[U_THETA][k] * w[0]) + a[1] * in[R][k];
    out[3][k] = frequency;
  }
}

static const Wobble *add_kernel(Physics *physics, Wobble wobble) {
  const Wobble *kept = nacre_physics_keep(physics, &wobble, sizeof wobble);
  nacre_physics_add_kernel(
      physics, (NacreKernel){
                   {{NACRE_VALUE, VELOCITY}, {NACRE_RADIUS}, {NACRE_COLATITUDE}, {NACRE_LONGITUDE}},
                   {{NACRE_FORCE, VELOCITY}, {NACRE_RATE}},
                   compute,
                   kept,
                   .linearised = true});
  return kept;
}

static void check_wobble(NacreCase *c, const char *block, const char *key, const char *one,
                         const char *other) {
  shell_require_both(c, block, one, other);
  if (!nacre_case_has(c, "%s", key))
    return;
  shell_require_rotation(c, key);
  if (nacre_case_number_or(c, "grid.symmetry", 1) > 1)
    nacre_case_refuse(c, key, "drives a flow of order 1, so grid.symmetry must be 1");
}

// ---- Precession: δ = Po Ω [ẑ cos α + (x̂ cos Ωt - ŷ sin Ωt) sin α]

// clang-format off
static const NacreKey precession_keys[] = {
  {"physics.precession.poincare", NACRE_REAL, "Rate of precession, negative when retrograde",
   "Omega", FORCED},
  {"physics.precession.angle", NACRE_REAL, "Between the axes of rotation and precession", "rad",
   .range = "[0, 3.1416]", FORCED},
  {0}};
// clang-format on

static void check_precession(NacreCase *c) {
  const char *key = "physics.precession.poincare";
  check_wobble(c, "physics.precession", key, "poincare", "angle");
  if (nacre_case_has(c, "%s", key) && nacre_case_has(c, "physics.latitudinal_libration.amplitude"))
    nacre_case_refuse(c, key, "conflicts with physics.latitudinal_libration: give only one");
  if (nacre_case_has(c, "%s", key) && nacre_case_has(c, "response.frequencies"))
    nacre_case_refuse(c, "response.frequencies",
                      "precession always forces at frequency -1: sweep %s instead", key);
}

static Motion precess(const Wobble *wobble, double time) {
  const double across = wobble->frequency * sin(wobble->angle), turn = wobble->rotation * time;
  return (Motion){
      {across * cos(turn), -across * sin(turn), wobble->frequency * cos(wobble->angle)}};
}

// The part of δ along the axis is steady, and need not be small. A time step has it in the kernel.
static void add_axial_part(const void *data, const Linear *linear, Block row, Block column,
                           Entries out) {
  shell_add_cross_axis(linear, 2 * precess(data, 0).rate[2], row, column, out);
}

static void describe_precession(const NacreCase *c, Physics *physics) {
  const double rotation = physics->rotation;
  const double rate = shell_real_or_zero(c, "physics.precession", "poincare") * rotation;
  const double angle = shell_real_or_zero(c, "physics.precession", "angle");
  if (rate == 0)
    return;
  const LinearTerm axial = {shell_coriolis_ties, add_axial_part,
                            add_kernel(physics, (Wobble){precess, rotation, angle, rate})};
  if (shell_task_is(c, "response")) // An eigenmode to start from is that of the unforced shell.
    shell_add_linear_term(physics, nacre_physics_keep(physics, &axial, sizeof axial));
  add_poincare_force(physics, 0, -rate * rotation * sin(angle), rotation, -M_PI_2, 0);
  add_poincare_force(physics, 1, -rate * rotation * sin(angle), rotation, 0, 0);
}

const NacreTerm shell_precession_term = {"precession", precession_keys, check_precession,
                                         describe_precession};

// ---- Libration in latitude. The walls are tilted about x̂ by β = -amplitude × cos(fΩt), so
//
//   δ = x̂ dβ/dt + Ω [ŷ sin β + ẑ (cos β - 1)]

// clang-format off
static const NacreKey libration_keys[] = {
  {"physics.latitudinal_libration.amplitude", NACRE_REAL,
   "Angle by which both walls swing about the axis through longitude 0", "rad", FORCED},
  {"physics.latitudinal_libration.frequency", NACRE_REAL, "Frequency of that swing", "Omega",
   POSITIVE, FORCED},
  {0}};
// clang-format on

static void check_libration(NacreCase *c) {
  check_wobble(c, "physics.latitudinal_libration", "physics.latitudinal_libration.frequency",
               "amplitude", "frequency");
}

static Motion librate(const Wobble *wobble, double time) {
  const double tilt = -wobble->angle * cos(wobble->frequency * time), spin = wobble->rotation;
  const double rate = wobble->angle * wobble->frequency * sin(wobble->frequency * time);
  return (Motion){{rate, spin * sin(tilt), spin * (cos(tilt) - 1)},
                  {0, spin * rate * (cos(tilt) - 1), -spin * rate * sin(tilt)}};
}

static void describe_libration(const NacreCase *c, Physics *physics) {
  const char *block = "physics.latitudinal_libration";
  const double angle = shell_real_or_zero(c, block, "amplitude"), rotation = physics->rotation;
  const double frequency = shell_real_or_zero(c, block, "frequency") * rotation;
  if (angle == 0)
    return;
  add_kernel(physics, (Wobble){librate, rotation, angle, frequency});
  add_poincare_force(physics, 0, angle * frequency * frequency, frequency, 0, 2);
  add_poincare_force(physics, 1, angle * frequency * rotation, frequency, -M_PI_2, 1);
}

const NacreTerm shell_latitudinal_libration_term = {"latitudinal_libration", libration_keys,
                                                    check_libration, describe_libration};
