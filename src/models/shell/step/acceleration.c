// As in Anders et al. (2018, 2020), only the mean profile is hurried, towards the state in which
// the same flux crosses every sphere. Here that is done a little at each step, along the slow mode
// itself: a uniform shift of the interior, with a boundary layer on the wall whose value is fixed.
#include "models/shell/step/acceleration.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/physics/conduction.h"
#include "nacre/text.h"

#include <math.h>

// It begins once convection carries as much as this Péclet number does.
static const double LEAST_PECLET = 3;
// It lasts this share of the slow mode's time. That time is meanwhile cut to a share of the time
// since the beginning, so that the content follows the mean flux and not its fluctuations. It
// is never cut below the time that the flow takes to cross the gap, or the two would overshoot in
// turn.
static const double DURATION = 0.5, SHARE = 1.0 / 3, LEAST_STEPS = 20;

// A run that has an end may be meant to show its transient.
static bool is_wanted(const NacreCase *c) {
  if (nacre_case_has(c, "time.accelerate"))
    return nacre_case_boolean(c, "time.accelerate");
  return !nacre_case_has(c, "time.end") && !nacre_case_has(c, "time.steps");
}

// The wall whose value is fixed, if the other's flux is and the scalar drives the flow. Otherwise
// -1.
static int value_wall(const Shell *s, int f) {
  for (int k = 0; k < s->physics->field_count; k++)
    if (s->physics->fields[k].latent_heat !=
        0) // The ice is then the slow store, and moves the wall.
      return -1;
  const Field *field = &s->physics->fields[f];
  const int flux_wall =
      field->nusselt_name && !field->fixed ? shell_conductor_of(s, f)->flux_wall : -1;
  return flux_wall >= 0 && field->wall[!flux_wall].flux == 0 ? !flux_wall : -1;
}

// Low estimates of the laws with rotation and without, solved at a fixed flux. The contrast that is
// left is then still well above onset.
static double least_nusselt(const Physics *physics, double conducted_rayleigh) {
  const double without = pow(0.05 * cbrt(conducted_rayleigh), 0.75);
  const double with = pow(0.03 * pow(conducted_rayleigh, 1.5) / pow(physics->rotation, 2), 0.4);
  return fmax(fmin(without, with), 1);
}

void shell_start_near_balance(Shell *s) {
  const Physics *physics = s->physics;
  const Field *field = &physics->fields[TEMPERATURE];
  const int wall = value_wall(s, TEMPERATURE);
  // Those laws know nothing of a second source of buoyancy, or of other forces.
  if (!is_wanted(s->run->input) || wall < 0 || field->base ||
      physics->rayleigh[COMPOSITIONAL] != 0 ||
      shell_count_fields(physics, SOLENOIDAL, physics->field_count) > 1)
    return;
  const double contrast = nacre_physics_conduction(physics, TEMPERATURE, physics->radius[INNER]) -
                          nacre_physics_conduction(physics, TEMPERATURE, physics->radius[OUTER]);
  const double buoyancy = shell_buoyancy(physics, TEMPERATURE, physics->radius[INNER] + 0.5);
  const double nusselt = least_nusselt(physics, fmax(buoyancy * contrast / field->diffusivity, 0));
  if (nusselt == 1)
    return;
  nacre_run_log(s->run,
                "The start has 1/%.3g of conduction's contrast, as convection will need less.",
                nusselt);
  const double level = nacre_physics_conduction(physics, TEMPERATURE, physics->radius[wall]);
  FOR_PANELS(panel, s)
    for (ptrdiff_t i = 0; i < s->layout.rows && panel->l == 0; i++)
      shell_interior(s, field->variable, panel)[i * panel->width] -=
          (1 - 1 / nusselt) *
          (nacre_physics_conduction(physics, TEMPERATURE, s->operators.radial.r[i + 1]) - level);
}

typedef struct {
  int wall;
  double thickness, time; // Of the boundary layer there, and of the mode's decay.
  double rate;            // At which the content is changing.
} SlowMode;

// Its time is 0 if there is none.
static SlowMode slow_mode(const Shell *s, int f, const FieldTotals *t) {
  const int wall = value_wall(s, f);
  const double steady =
      wall < 0 ? 0
               : shell_flux_at_rest(shell_conductor_of(s, f), t->wall_value, t->wall_flux, wall);
  if (wall < 0 ||
      fabs(steady) <= 1e-10 * (fabs(t->wall_value[wall]) + sqrt(t->wall_flux_square[wall])))
    return (SlowMode){0};
  const double *r = s->operators.radial.r;
  const double thickness =
      fmin(fmax(fabs((t->volume_mean - t->wall_value[wall]) / steady), r[2] - r[0]), 0.5);
  const double leak = s->physics->fields[f].diffusivity * pow(s->physics->radius[wall], 2) /
                      shell_volume(s->physics);
  return (SlowMode){wall, thickness, thickness / leak,
                    (wall == OUTER ? leak : -leak) * (steady - t->wall_flux[wall])};
}

// Adds to the content, along the mode.
static void shift(const Shell *s, int f, SlowMode mode, double amount) {
  const NacreRadial *radial = &s->operators.radial;
  NACRE_SCOPED double *shape = nacre_alloc(radial->nr, sizeof *shape);
  double mean = 0;
  for (int i = 0; i < radial->nr; i++) {
    shape[i] = tanh(fabs(radial->r[i] - s->physics->radius[mode.wall]) / mode.thickness);
    mean += radial->weight[i] * pow(radial->r[i], 2) * shape[i] / shell_volume(s->physics);
  }
  FOR_PANELS(panel, s)
    for (ptrdiff_t i = 0; i < s->layout.rows && panel->l == 0; i++)
      shell_interior(s, s->physics->fields[f].variable, panel)[i * panel->width] +=
          amount / mean * shape[i + 1];
}

static void begin_if_convecting(Shell *s, double time) {
  const Totals *totals = shell_measure(s, NULL);
  const double speed = sqrt(2 * totals->fields[VELOCITY].poloidal_energy);
  for (int f = 0; f < s->physics->field_count; f++)
    if (slow_mode(s, f, &totals->fields[f]).time > 0 &&
        speed > LEAST_PECLET * s->physics->fields[f].diffusivity)
      s->accelerated_since = time;
  if (s->accelerated_since > 0)
    nacre_run_log(s->run, "The mean profile is accelerated from time %g.", time);
}

void shell_accelerate(Shell *s, double time, double dt) {
  bool applies = false;
  for (int f = 0; f < s->physics->field_count; f++)
    applies |= value_wall(s, f) >= 0;
  if (!applies || !is_wanted(s->run->input)) // Nor later, when it would cost the run its averages.
    s->accelerated_since = -1;
  if (s->accelerated_since < 0)
    return;
  if (s->accelerated_since == 0) {
    if (s->run->step % 10 == 1)
      begin_if_convecting(s, time);
    return;
  }
  const Totals *totals = shell_measure(s, NULL);
  const double elapsed = time - s->accelerated_since;
  const double crossing = 1 / sqrt(2 * totals->fields[VELOCITY].poloidal_energy);
  const double shortened = fmax(fmax(SHARE * elapsed, crossing), LEAST_STEPS * dt);
  bool going = false;
  for (int f = 0; f < s->physics->field_count; f++) {
    const SlowMode mode = slow_mode(s, f, &totals->fields[f]);
    if (elapsed >= DURATION * mode.time)
      continue;
    going = true;
    shift(s, f, mode, fmax(mode.time / shortened - 1, 0) * mode.rate * dt);
  }
  nacre_run_restart_averages(s->run);
  if (going)
    return;
  s->accelerated_since = -1;
  nacre_run_log(s->run, "Plain steps follow from time %g.", time);
}
