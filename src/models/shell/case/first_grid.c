#include "models/shell/case/first_grid.h"

#include "models/shell/diagnostics/verdict.h"
#include "models/shell/shell.h"
#include "models/shell/terms/terms.h"

#include <math.h>

// The thinnest boundary layer, and the largest wavenumber that matters in the bulk.
typedef struct {
  double layer, wavenumber;
} Scales;

static double conducted_contrast(const Physics *physics, int field) {
  double lowest = INFINITY, highest = -INFINITY;
  for (int i = 0; i <= 8; i++) {
    const double value = nacre_physics_conduction(physics, field, physics->radius[INNER] + i / 8.0);
    lowest = fmin(lowest, value);
    highest = fmax(highest, value);
  }
  return highest - lowest;
}

// With a density maximum it changes sign, and may vanish at mid-depth.
static double mean_buoyancy(const Physics *physics, int field) {
  double sum = 0;
  for (int i = 0; i < 8; i++)
    sum += fabs(shell_buoyancy(physics, field, physics->radius[INNER] + (i + 0.5) / 8));
  return sum / 8;
}

// A force f drives a speed of about f/10 against viscosity, and of √f against inertia.
static double source_power(const Physics *physics, const NacreSource *source) {
  double size = 0;
  for (int k = 0; k < 64; k++) {
    double f[3];
    source->function(source->data, physics->radius[INNER] + (k % 8 + 0.5) / 8,
                     acos(1 - (k + 0.5) / 32), 2 * M_PI * fmod(k * M_SQRT2, 1), f);
    size += (f[0] * f[0] + f[1] * f[1] + f[2] * f[2]) / 64;
  }
  size = sqrt(size);
  return size * fmin(size / 10, sqrt(size));
}

// Heat transport follows the lesser of the rotating and the non-rotating law, with the latter's
// factor raised to suit stress-free walls. Its power sets the Kolmogorov and Batchelor scales.
static Scales estimate_scales(const Physics *physics, const double *stirring) {
  const double ekman = 1 / physics->rotation, *radius = physics->radius;
  double power = 0, least_diffusivity = 1, layer = 0.25;
  for (int f = 0; f < physics->field_count; f++) {
    const Field *field = &physics->fields[f];
    if (!field->advected)
      continue;
    const double rayleigh = mean_buoyancy(physics, f) / field->diffusivity *
                            (conducted_contrast(physics, f) + stirring[f]);
    const double nusselt =
        1 + fmin(0.12 * cbrt(rayleigh), 0.15 * pow(rayleigh, 1.5) * ekman * ekman);
    power += rayleigh * (nusselt - 1) * pow(field->diffusivity, 2);
    least_diffusivity = fmin(least_diffusivity, field->diffusivity);
    layer = fmin(layer, 0.5 / nusselt * sqrt(radius[INNER] / radius[OUTER]));
  }
  for (int k = 0; k < physics->source_count; k++)
    if (physics->sources[k].shown.field == VELOCITY)
      power += source_power(physics, &physics->sources[k].shown);
  for (int w = INNER; w <= OUTER; w++)
    if (physics->no_slip[w]) {
      const WallMotion motion = shell_wall_motion(physics, w);
      layer = fmin(layer, 2 / sqrt(physics->rotation + motion.angular_frequency / 2));
      layer = fmin(layer, 3 * pow(power, -0.25));
      power +=
          pow(motion.speed, 2) * sqrt(physics->rotation) / 4; // What a Stokes layer dissipates.
    }
  double columns = 2.5 * fmax(M_PI, 0.7 * cbrt(physics->rotation));
  return (Scales){layer, fmax(columns, 0.7 * pow(power, 0.25) / sqrt(least_diffusivity))};
}

static void derive_size(NacreCase *c, const char *key, int size, int most) {
  if (nacre_case_has(c, "%s", key))
    return;
  if (size > most)
    nacre_case_refuse(c, NULL,
                      "this physics would need %s = %d, past the limit of %d: lower the Rayleigh "
                      "number or raise the Ekman number",
                      key, size, most);
  else
    nacre_case_derive(c, key, "%d", size);
}

// Chebyshev points have (2/π) nr √δ of them in a layer δ. Whole batches of radii cost least.
void shell_derive_grid(NacreCase *c, const Physics *physics, const double *stirring, int degree) {
  const Scales scales = estimate_scales(physics, stirring);
  double nr = fmax(M_PI_2 * (FEWEST_LAYER_POINTS + 1) / sqrt(scales.layer), scales.wavenumber);
  double degrees = fmax(scales.wavenumber * physics->radius[OUTER], 20);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->size_grid)
      physics->hooks[k]->size_grid(physics->hooks[k]->data, c, physics, &nr, &degrees);
  const int lmax = 4 * (int)fmin(ceil(degrees / 4), 1e8);
  derive_size(c, "grid.nr", 1 + 8 * (int)fmin(ceil(fmax(nr, 24) / 8), 1e8), MOST_NR);
  derive_size(c, "grid.lmax", (int)fmax(lmax, 2 * degree), MOST_LMAX);
}
