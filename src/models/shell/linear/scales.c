#include "models/shell/linear/scales.h"

#include "models/shell/linear/operator.h"
#include "models/shell/physics/conduction.h"
#include "models/shell/terms/terms.h"

#include <math.h>

// Of convection at its onset: cells as wide as the gap, or columns that rotation makes narrow.
static double wavenumber(const Physics *physics) {
  return hypot(2.5, 0.5 * cbrt(physics->rotation));
}

int shell_guess_order(const Physics *physics) {
  const double *radius = physics->radius;
  return (int)fmin(ceil(wavenumber(physics) * (radius[INNER] + 0.2)), MOST_LMAX);
}

bool shell_has_axis(const Physics *physics) {
  return physics->rotation > 0 || shell_hartmann_number(physics) > 0;
}

double shell_viscous_rate(const Physics *physics, int m) {
  return pow(wavenumber(physics), 2) + pow(m / physics->radius[OUTER], 2);
}

double shell_small_rate(const Physics *physics, int m, double complex value) {
  double diffusivity = 1;
  for (const Field *f = physics->fields; f < physics->fields + physics->field_count; f++)
    diffusivity = shell_is_linear_field(f) ? fmin(diffusivity, f->diffusivity) : diffusivity;
  const double viscous = shell_viscous_rate(physics, m);
  double slowest = diffusivity * viscous;
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++)
    slowest = b->slowest_rate > 0 ? fmin(slowest, b->slowest_rate) : slowest;
  return fmin(viscous, slowest + cabs(value));
}

double shell_hartmann_number(const Physics *physics) {
  double largest = 0;
  for (int k = 0; k < physics->linear_count; k++)
    largest = fmax(largest, physics->linear_terms[k]->hartmann);
  return largest;
}

// Far above onset, the fastest cells are so narrow that diffusion starts to slow them.
static double fastest_wavenumber(const Physics *physics) {
  return fmax(wavenumber(physics), pow(M_PI * M_PI / 2 * shell_growth_bound(physics), 0.25));
}

// Radii must resolve columns and Ekman layers, and the curvature around a small core. The first
// grid only ranks the modes, and bears most of the work, so it may be rough on the layers.
Sector shell_sector(const Physics *physics, Sector least, int level) {
  const double *radius = physics->radius, k = fastest_wavenumber(physics);
  const bool layers = physics->no_slip[INNER] || physics->no_slip[OUTER];
  const double inverse_layer = fmax(sqrt(physics->rotation), shell_hartmann_number(physics));
  const double nr = fmax(9 + 2 / sqrt(radius[INNER]) + 0.6 * k,
                         layers ? 2 + (level ? 1.9 : 1.45) * sqrt(inverse_layer) : 0);
  const double degrees = fmax(k * radius[OUTER] - least.m, 0) + 6 + 1.6 * k * sqrt(radius[OUTER]);
  Sector sector = least;
  sector.nr = (int)fmin(ceil(fmax(nr, least.nr) * pow(1.25, level)), 1e8);
  sector.lmax =
      least.m + 1 + 2 * (int)fmin(fmax(degrees, least.lmax - least.m) * pow(1.3, level) / 2, 1e8);
  return sector;
}

// Oscillation thins each field's layer on the walls. Where inertial or gravity waves can travel,
// shear layers cross the gap, and are as thin as the cube root of the Ekman number. In a thin shell
// they mostly run along the walls.
Sector shell_wave_sector(const Physics *physics, Sector least, double frequency) {
  const double *radius = physics->radius, fastest = shell_frequency_bound(physics, -1);
  const bool flows = shell_is_linear_field(&physics->fields[VELOCITY]);
  const bool layers = physics->no_slip[INNER] || physics->no_slip[OUTER];
  double rate = !flows ? 0 : (fabs(frequency) + 2 * physics->rotation) * (layers ? 1 : 0.1);
  for (const Field *f = physics->fields + 1; f < physics->fields + physics->field_count; f++)
    rate = !shell_is_linear_field(f) ? rate : fmax(rate, fabs(frequency) / f->diffusivity);
  const double inverse_layer = fmax(sqrt(rate / 2), flows * shell_hartmann_number(physics));
  const double k = flows && fabs(frequency) < 1.02 * fastest ? cbrt(fastest) : 0;
  const double nr = fmax(9 + 2 / sqrt(radius[INNER]) + 0.6 * k, 5 + 3.1 * sqrt(inverse_layer));
  const double degrees = 8 + (physics->linear_count > 0) * 1.25 * k * pow(radius[OUTER], 0.65);
  Sector sector = least;
  sector.nr = (int)fmin(ceil(fmax(nr, least.nr)), 1e8);
  sector.lmax = (int)fmin(ceil(fmax(least.m + degrees, least.lmax)), 1e8);
  return sector;
}

double shell_memory_budget(double usual_bytes) {
  return fmin(fmax(2.5e8, 2.1 * usual_bytes), SHELL_MOST_BYTES); // A level takes twice the last.
}

// The squared buoyancy frequency of a scalar's conduction across the gap, with the sign that is
// positive where it drives a flow.
typedef struct {
  double lowest, highest, positive_mean;
} Drive;

static Drive drive_of(const Physics *physics, int field) {
  enum { SAMPLES = 65 };
  Drive drive = {0};
  for (int i = 0; i < SAMPLES && physics->fields[field].kind == SCALAR; i++) {
    const double r = physics->radius[INNER] + i / (SAMPLES - 1.0);
    const double value =
        -shell_buoyancy(physics, field, r) * shell_conduction_derivative(physics, field, r);
    drive.lowest = fmin(drive.lowest, value);
    drive.highest = fmax(drive.highest, value);
    drive.positive_mean += fmax(value, 0) / SAMPLES;
  }
  return drive;
}

double shell_guess_rayleigh(const Physics *physics, int scalar) {
  const double diffusivity = physics->fields[TEMPERATURE + scalar].diffusivity;
  Physics unit = *physics;
  unit.rayleigh[scalar] = 1 / diffusivity;
  const Drive drive = drive_of(&unit, TEMPERATURE + scalar);
  if (drive.highest <= -1e-9 * drive.lowest) // An insulating wall leaves round-off.
    return INFINITY;
  const double waves = fmin(1, 2 / (1 + diffusivity));
  return (1700 + 2 * pow(waves * physics->rotation, 4.0 / 3) +
          pow(M_PI * shell_hartmann_number(physics), 2)) /
         drive.positive_mean;
}

double shell_growth_bound(const Physics *physics) {
  double squared = 0;
  for (int f = 0; f < physics->field_count; f++)
    squared += drive_of(physics, f).highest;
  return sqrt(squared);
}

// Every wave is slower than the inertia-gravity limit. A growing one must also draw more from
// buoyancy than it dissipates, and a scalar's response to it falls as the frequency squared.
double shell_frequency_bound(const Physics *physics, double rate) {
  double driven = 0, restored = 0;
  for (int f = 0; f < physics->field_count; f++) {
    const Drive drive = drive_of(physics, f);
    driven += drive.highest * fmax(1, physics->fields[f].diffusivity);
    restored -= drive.lowest;
  }
  double any = hypot(2 * physics->rotation, sqrt(restored));
  for (int k = 0; k < physics->linear_count; k++) {
    const LinearTerm *term = physics->linear_terms[k];
    any += term->frequency ? term->frequency(term->data, physics, fmax(-rate, 0)) : 0;
  }
  return rate < 0 ? any : fmin(any, sqrt(fmax(driven + restored - rate * rate, 0)));
}
