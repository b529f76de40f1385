// The flux of buoyancy through an ocean gives Nu Ra. Each law Nu(Ra) then gives Ra, which is
// compared with the onset of convection and with estimates of where rotation stops mattering.
#include "models/shell/case/ocean.h"

#include "models/shell/case/seawater.h"
#include "models/shell/linear/questions.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static const char *const laws[] = {"nonrotating", "rotating"};

// ---- What drives the ocean.

typedef struct {
  double expansivity;  // Of the water below the stable layer, or of all of it.
  double stable_layer; // Under the ice, in metres.
  double heat, salt;   // Their fluxes of buoyancy.
} Drive;

static double conductivity(const Ocean *o) {
  return o->density * o->heat_capacity * o->diffusivity;
}

static double expansivity_at(const Ocean *o, double depth, double temperature) {
  const double p = shell_ocean_pressure(o, depth);
  return shell_density_curvature(o->salinity, p, temperature) *
         (temperature - shell_density_maximum(o->salinity, p));
}

// Water that freezes below its density maximum conducts the heat, down to where it reaches that
// maximum. The rest is mixed at that temperature, and only pressure gives it an expansivity.
static Drive drive_of(const Ocean *o) {
  const double warming = o->gravity * o->heat_flux / (o->density * o->heat_capacity);
  Drive drive = {.expansivity = o->expansivity,
                 .salt = o->gravity * o->haline_contraction * o->salinity * ICE_DENSITY /
                         o->density * o->ice.freezing_rate};
  if (isnan(o->expansivity)) {
    const double top = shell_ocean_pressure(o, 0), gradient = o->heat_flux / conductivity(o);
    const double freezing = shell_freezing_point(o->salinity, top);
    const double above = shell_density_maximum(o->salinity, top) - freezing;
    const double below =
        shell_density_maximum(o->salinity, shell_ocean_pressure(o, o->depth)) - freezing;
    if (above > 0 && warming * expansivity_at(o, 0, freezing) + drive.salt < 0)
      drive.stable_layer = fmin(above / (gradient + (above - below) / o->depth), o->depth);
    const double layer = drive.stable_layer;
    drive.expansivity = layer < o->depth
                            ? expansivity_at(o, (layer + o->depth) / 2, freezing + gradient * layer)
                            : expansivity_at(o, layer / 2, freezing + gradient * layer / 2);
  }
  drive.heat = warming * drive.expansivity;
  if (drive.heat + drive.salt <= 0 || drive.stable_layer == o->depth)
    drive.stable_layer = o->depth;
  return drive;
}

// ---- The onset of convection.

// Steady convection in a rotating plane layer with stress-free walls, which stands for the poles.
// This is the least ((k² + π²)³ + π² Ta)/k² over wavenumbers k, from the root of a cubic in k².
static double plane_onset(double ekman) {
  double taylor = 4 / (ekman * ekman), pi4 = pow(M_PI, 4);
  return 3 * pi4 * pow(0.5 + cosh(acosh(1 + 2 * taylor / pi4) / 3), 2);
}

// The shell's own is solved for within these radius ratios, and goes as E^(-4/3) below
// ocean.onset_ekman.
static const double LEAST_RATIO = 0.1, MOST_RATIO = 0.95;

static double ekman_of(const Ocean *o, double depth) {
  return o->viscosity / (o->rotation_rate * depth * depth);
}

static bool has_shell_onset(const NacreCase *c, const Ocean *o) {
  return shell_task_is(c, "regime") && !isnan(o->radius) && drive_of(o).stable_layer < o->depth;
}

static NacreCase *onset_case(const NacreCase *c, const Ocean *o) {
  const double layer = drive_of(o).stable_layer;
  NACRE_SCOPED char *yaml = nacre_format(
      "model: shell\ntask: onset\nonset: {equator: both, tolerance: 0.01}\n"
      "physics: {radius_ratio: %.17e, ekman: %.17e, prandtl: %.17e, gravity: uniform}\n"
      "inner: {temperature: 1}\nouter: {temperature: 0}\n",
      fmin(fmax((o->radius - o->depth) / (o->radius - layer), LEAST_RATIO), MOST_RATIO),
      fmax(ekman_of(o, o->depth - layer), nacre_case_real(c, "ocean.onset_ekman")),
      o->viscosity / o->diffusivity);
  return nacre_case_auxiliary(c, yaml);
}

static void plan_shell_onset(const NacreCase *input, const Ocean *o, NacrePlan *plan) {
  NacreCase *c = onset_case(input, o);
  Physics *physics = shell_physics_create(c);
  const OnsetQuestion question = shell_onset_question(c, physics);
  nacre_plan_memory(plan, shell_onset_memory(&question));
  shell_physics_destroy(physics);
  nacre_case_release(c);
}

// Collective. NaN if the run has stopped or failed.
static double find_shell_onset(NacreRun *run, const Ocean *o) {
  NacreCase *c = onset_case(run->input, o);
  Physics *physics = shell_physics_create(c);
  const OnsetQuestion question = shell_onset_question(c, physics);
  nacre_run_log(run, "Finding the shell's own onset, at E = %.3g.", 1 / physics->rotation);
  const Onset onset = shell_find_onset(run, &question);
  const double ekman = ekman_of(o, o->depth - drive_of(o).stable_layer);
  const double critical = onset.critical.rayleigh * pow(ekman * physics->rotation, -4.0 / 3);
  free(onset.points);
  shell_physics_destroy(physics);
  nacre_case_release(c);
  return onset.found ? critical : NAN;
}

// ---- Results.

static void set(NacreValues *values, double value, const char *name, ...) NACRE_PRINTF(3);
static void set(NacreValues *values, double value, const char *name, ...) {
  NACRE_SCOPED char *formatted = NACRE_FORMAT_ARGUMENTS(name);
  if (!isnan(value))
    nacre_values_set(values, formatted, value);
}

static void set_convection(NacreValues *values, const Ocean *o, Drive drive, double shell_onset) {
  const double depth = o->depth - drive.stable_layer, ekman = ekman_of(o, depth);
  const double flux_rayleigh =
      (drive.heat + drive.salt) * pow(depth, 4) / (o->viscosity * pow(o->diffusivity, 2));
  const double rayleigh[] = {pow(flux_rayleigh / 0.07, 0.75),
                             pow(flux_rayleigh / (0.15 * ekman * ekman), 0.4)};
  const NacreValue boundaries[] = {{"onset", plane_onset(ekman)},
                                   {"shell", shell_onset},
                                   {"gastine", 100 * pow(ekman, -12.0 / 7)},
                                   {"rossby", 4 * o->viscosity / o->diffusivity / (ekman * ekman)}};
  for (size_t b = 0; b < NACRE_COUNT(boundaries); b++)
    set(values, boundaries[b].value, "boundary_%s", boundaries[b].name);
  for (int k = 0; k < 2; k++) {
    const double nusselt = flux_rayleigh / rayleigh[k];
    set(values, o->heat_flux * depth / (conductivity(o) * nusselt), "delta_t_%s", laws[k]);
    set(values, rayleigh[k], "rayleigh_%s", laws[k]);
    for (size_t b = 0; b < NACRE_COUNT(boundaries); b++)
      set(values, rayleigh[k] / boundaries[b].value, "%s_over_%s", laws[k], boundaries[b].name);
  }
}

static NacreValues regime(const Ocean *o, double shell_onset) {
  NacreValues values = {0};
  NACRE_SCOPED OceanNumber *numbers = shell_ocean_numbers(o);
  for (const OceanNumber *number = numbers; number->name; number++)
    set(&values, number->value, "%s", number->name);
  set(&values, ekman_of(o, o->depth) / 2, "ekman_2omega");
  if (!isnan(o->ice.thickness))
    set(&values, shell_freezing_point(o->salinity, shell_ocean_pressure(o, 0)), "freezing_point");
  const Drive drive = drive_of(o);
  set(&values, drive.expansivity, "expansivity");
  set(&values, drive.heat + drive.salt, "buoyancy_flux");
  set(&values, drive.stable_layer, "stable_layer");
  if (drive.stable_layer < o->depth) {
    set_convection(&values, o, drive, shell_onset);
  } else {
    set(&values, o->heat_flux * o->depth / conductivity(o), "delta_t_conduction");
    set(&values, sqrt(-drive.heat / o->diffusivity - drive.salt / o->salt_diffusivity),
        "buoyancy_frequency");
  }
  return values;
}

// In a simulation, the ocean's numbers are told from the run's own by a prefix.
static const char *prefix(const NacreCase *c) {
  return shell_task_is(c, "regime") ? "" : "ocean_";
}

void shell_plan_regime(const NacreCase *c, NacrePlan *plan) {
  Ocean ocean;
  if (!shell_read_ocean(c, &ocean))
    return;
  if (has_shell_onset(c, &ocean))
    plan_shell_onset(c, &ocean, plan);
  NacreValues values = regime(&ocean, has_shell_onset(c, &ocean) ? 1 : NAN);
  for (size_t k = 0; k < values.count; k++) {
    NACRE_SCOPED char *name = nacre_format("%s%s", prefix(c), values.items[k].name);
    nacre_plan_result(plan, name);
  }
  nacre_values_clear(&values);
}

static const char *place_of(const NacreValues *values, double rayleigh) {
  const double shell = nacre_values_get(values, "boundary_shell");
  if (rayleigh <= shell)
    return "below the onset of convection in its shell";
  if (rayleigh <= nacre_values_get(values, "boundary_onset"))
    return "below the onset of convection at the poles";
  const char *places[] = {"below both estimates of where rotation stops mattering",
                          "between the two estimates of where rotation stops mattering",
                          "past both estimates of where rotation stops mattering"};
  return places[(rayleigh > nacre_values_get(values, "boundary_rossby")) +
                (rayleigh > nacre_values_get(values, "boundary_gastine"))];
}

static void log_regime(NacreRun *run, const Ocean *o, const NacreValues *values) {
  const double layer = nacre_values_get(values, "stable_layer");
  if (layer == o->depth) {
    nacre_run_log(run, "Heat and salt together make this ocean stable: it does not convect.");
    return;
  }
  if (layer > 0)
    nacre_run_log(run, "The top %.3g m are colder than the density maximum, and stable.", layer);
  for (int k = 0; k < 2; k++) {
    NACRE_SCOPED char *name = nacre_format("rayleigh_%s", laws[k]);
    const double rayleigh = nacre_values_get(values, name);
    nacre_run_log(run, "By the %s law the ocean has Ra = %.2g, %s.", laws[k], rayleigh,
                  place_of(values, rayleigh));
  }
}

void shell_report_regime(NacreRun *run) {
  Ocean ocean;
  if (!shell_read_ocean(run->input, &ocean))
    return;
  NacreValues values =
      regime(&ocean, has_shell_onset(run->input, &ocean) ? find_shell_onset(run, &ocean) : NAN);
  for (size_t k = 0; k < values.count; k++)
    set(&run->results, values.items[k].value, "%s%s", prefix(run->input), values.items[k].name);
  log_regime(run, &ocean, &values);
  nacre_values_clear(&values);
}
