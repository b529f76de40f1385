// The torques on no-slip walls, the rates at which walls turn, and the work that they do. This term
// only reports, and comes after all that turn a wall.
#include "models/shell/case/ocean.h"
#include "models/shell/linear/mode.h"
#include "models/shell/physics/units.h"
#include "models/shell/step/momentum.h"
#include "models/shell/terms/spin.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>

typedef struct {
  bool no_slip[2], spins[2], librates[2];
  bool tilts;           // Something drives a torque about an equatorial axis.
  double torque_unit;   // In N m, or 0 without an ocean.
  double speed_unit[2]; // Of a wall's equator for unit rate, in metres a year.
} Walls;

// ---- Series.

static void put(Series series, const char *quantity, int wall, const char *suffix,
                const char *meaning, const char *units, double value) {
  NACRE_SCOPED char *name = nacre_format("%s_%s%s", quantity, shell_wall_names[wall], suffix);
  NACRE_SCOPED char *long_name = nacre_format("%s the %s wall", meaning, shell_wall_names[wall]);
  shell_put_series(series, name, long_name, units, value);
}

static void put_wall(const Walls *walls, const WallTurning *turning, int w, Series series) {
  const double *torque = turning->torque, rate = turning->rate;
  const char *units = "rho nu^2 D", *axial = "viscous torque on";
  const bool turns = walls->spins[w] || walls->librates[w], drags = walls->no_slip[w];
  if (drags)
    put(series, "torque", w, "", axial, units, torque[AXIS_Z]);
  if (drags && walls->tilts) {
    put(series, "torque", w, "_x", "torque towards longitude 0 on", units, torque[AXIS_X]);
    put(series, "torque", w, "_y", "torque towards 90 east on", units, torque[AXIS_Y]);
  }
  if (turns)
    put(series, "spin", w, "", "eastward rate of", "nu/D^2", rate);
  if (walls->torque_unit > 0 && drags)
    put(series, "torque", w, "_si", axial, "N m", walls->torque_unit * torque[AXIS_Z]);
  if (walls->torque_unit > 0 && turns)
    put(series, "spin", w, "_si", "eastward speed at the equator of", "m/yr",
        walls->speed_unit[w] * rate);
}

static bool turns_wall(const Physics *physics, const WallWave *wave, int wall) {
  return wave->row == shell_datum(physics, VELOCITY, TOROIDAL, wall);
}

static double libration_rate(const Shell *s, int wall) {
  const Physics *physics = s->physics;
  double complex datum = 0;
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++)
    if (turns_wall(physics, wave, wall) && wave->angular_frequency != 0)
      datum += wave->amplitude * cexp(-I * wave->angular_frequency * s->run->time);
  return creal(datum) / shell_rigid_rotation(AXIS_Z, physics->radius[wall]);
}

static void put_series(const void *data, const Shell *s, Series series) {
  const Walls *walls = data;
  WallTurning turning[2] = {0};
  double libration = 0, spin = 0;
  if (s)
    shell_measure_turning(s, turning);
  for (int w = OUTER; w >= INNER; w--) {
    put_wall(walls, &turning[w], w, series);
    if (!s)
      continue;
    const double per_rate = -turning[w].torque[AXIS_Z] / (4 * M_PI * shell_volume(s->physics));
    libration += per_rate * libration_rate(s, w);
    spin += per_rate * (turning[w].rate - libration_rate(s, w));
  }
  if (walls->librates[INNER] || walls->librates[OUTER])
    shell_put_series(series, "libration_power", "power of librating walls, per volume", "nu^3/D^4",
                     libration);
  if ((walls->spins[INNER] && walls->no_slip[INNER]) || walls->spins[OUTER])
    shell_put_series(series, "spin_power", "power of turning walls, per volume", "nu^3/D^4", spin);
}

// A heavy wall is slower to settle than the flow.
static void plan(const void *data, const Physics *physics, NacrePlan *to) {
  (void)data;
  for (int w = INNER; w <= OUTER; w++) {
    NACRE_SCOPED char *name = nacre_format("spin_%s", shell_wall_names[w]);
    if (shell_wall_inertia(physics, w) > 0)
      nacre_plan_settling(to, name);
  }
}

// ---- Task response.

static double complex torque_of(const Physics *physics, const Mode *wave, int wall, int axis) {
  const ptrdiff_t at = wall ? wave->sector.nr - 1 : 0;
  return shell_torque(physics, wall, axis, 1, 0) * shell_mode_profile(wave, TOROIDAL, 0, 1)[at] +
         shell_torque(physics, wall, axis, 0, 1) * shell_mode_profile(wave, TOROIDAL, 1, 1)[at];
}

static void set(NacreValues *results, const char *quantity, int wall, const char *suffix,
                double value) {
  NACRE_SCOPED char *name = nacre_format("%s_%s%s", quantity, shell_wall_names[wall], suffix);
  nacre_values_set(results, name, value);
}

// The steady part, and the strongest oscillation, of something axisymmetric.
typedef struct {
  double mean;
  double complex wave;
} Signal;

static void add_signal(Signal *signal, const Mode *wave, double complex value) {
  if (wave->value == 0)
    signal->mean += creal(value);
  else if (cabs(value) > cabs(signal->wave))
    signal->wave = value;
}

static void set_signal(NacreValues *results, const char *quantity, int wall, Signal signal,
                       double unit) {
  set(results, quantity, wall, "_mean", signal.mean);
  set(results, quantity, wall, "_amplitude", cabs(signal.wave));
  set(results, quantity, wall, "_phase", carg(signal.wave));
  if (unit == 0)
    return;
  set(results, quantity, wall, "_si_mean", unit * signal.mean);
  set(results, quantity, wall, "_si_amplitude", unit * cabs(signal.wave));
}

static void respond(const void *data, const Physics *physics, int count, const Mode *waves,
                    NacreValues *results) {
  const Walls *walls = data;
  for (int w = OUTER; w >= INNER; w--) {
    Signal torque = {0}, rate = {0};
    double tilting = 0; // A mean square. A wave's profile is twice the coefficient of order 1.
    for (const Mode *wave = waves; wave < waves + count; wave++) {
      if (wave->sector.m == 1)
        tilting += pow(cabs(torque_of(physics, wave, w, AXIS_X)) / 2, 2);
      if (wave->sector.m > 0)
        continue;
      add_signal(&torque, wave, torque_of(physics, wave, w, AXIS_Z));
      add_signal(&rate, wave,
                 shell_mode_profile(wave, TOROIDAL, 0, 1)[w ? wave->sector.nr - 1 : 0] /
                     shell_rigid_rotation(AXIS_Z, physics->radius[w]));
    }
    if (walls->no_slip[w])
      set_signal(results, "torque", w, torque, walls->torque_unit);
    if (walls->no_slip[w] && walls->tilts)
      set(results, "torque", w, "_equatorial", sqrt(tilting));
    if (shell_wall_inertia(physics, w) > 0)
      set_signal(results, "spin", w, rate, walls->speed_unit[w]);
  }
}

static void describe(const NacreCase *c, Physics *physics) {
  Walls walls = {{physics->no_slip[INNER], physics->no_slip[OUTER]}};
  const bool core_turns = physics->core_spin != 0 || shell_wall_inertia(physics, INNER) > 0;
  if (!(walls.no_slip[INNER] || walls.no_slip[OUTER] || core_turns) ||
      physics->fields[VELOCITY].fixed)
    return;
  const Units units = shell_units(c, physics);
  walls.torque_unit = units.energy;
  for (int k = 0; k < physics->source_count; k++)
    walls.tilts |= physics->sources[k].shown.field == VELOCITY;
  for (int w = INNER; w <= OUTER; w++) {
    walls.speed_unit[w] = units.rate * SECONDS_A_YEAR * physics->radius[w] * units.length;
    walls.spins[w] = w == INNER ? core_turns : shell_wall_inertia(physics, w) > 0;
    for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count;
         wave++) {
      walls.tilts |= wave->m == 1 && wave->row == shell_datum(physics, VELOCITY, POLOIDAL, w);
      if (turns_wall(physics, wave, w))
        (wave->angular_frequency == 0 ? walls.spins : walls.librates)[w] = true;
    }
  }
  const Hooks hooks = {nacre_physics_keep(physics, &walls, sizeof walls), .series = put_series,
                       .plan = plan, .respond = respond};
  shell_add_hooks(physics, nacre_physics_keep(physics, &hooks, sizeof hooks));
}

const NacreTerm shell_torques_term = {"torques", .describe = describe};
