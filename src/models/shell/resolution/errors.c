// A settled flow's Nusselt and Reynolds numbers follow from its dissipation, of heat and of energy.
// So a grid is wrong by about the share of either that lies in the last quarter of its spectrum.
// doc/resolution.md has the calibration of the factors below.
#include "models/shell/resolution/errors.h"

#include <math.h>
#include <stdlib.h>

// By direction, and then for a scalar and for a vector.
static const double FACTOR[2][2] = {[IN_RADIUS] = {4, 2}, [IN_DEGREE] = {1, 1.75}};
// Where boundary layers hold nearly all the dissipation, a spectrum that has not fallen still
// shows.
static const double FACTOR_OF_HEIGHT = 4;

static const double *spectrum_of(const Shell *s, const double *const *details, int direction,
                                 int field, int *count) {
  const int detail = direction == IN_RADIUS ? BY_CHEBYSHEV : BY_DEGREE;
  *count = (int)shell_detail_array(s, detail)->axes[1].size;
  return details[detail] + (ptrdiff_t)field * *count;
}

// Far below this, a field is at rest, with round-off for a spectrum. A magnetic field may truly be
// faint, and its zero is exact, unless a flow can induce one from a steady field B₀: about Rm B₀.
static double usual_square(const Shell *s, int field, double kinetic_energy) {
  const Field *f = &s->physics->fields[field];
  if (field == VELOCITY || f->kind == SCALAR)
    return 1e-2;
  return (1e-2 + 2 * kinetic_energy) * pow(f->background / f->diffusivity, 2);
}

static double round_off(const Shell *s) {
  return s->layout.sphere.single ? 1e-8 : 1e-16;
}

double shell_faintest_gradient(const Shell *s, int field, double kinetic_energy) {
  return round_off(s) * usual_square(s, field, kinetic_energy);
}

static double energy_of_flow(const Shell *s, const double *const *details) {
  int count;
  const double *spectrum = spectrum_of(s, details, IN_DEGREE, VELOCITY, &count);
  double sum = 0;
  for (int l = 0; l < count; l++)
    sum += spectrum[l];
  return sum;
}

// About what the wavenumbers from `first` on give to a field's mean squared gradient. A vector's
// spectrum by degree is of v²/2, and that in radius of (r v)².
static double gradient(const Shell *s, const double *const *details, int direction, int field,
                       int first) {
  const double r = s->physics->radius[INNER] + 0.5;
  const bool vector = s->physics->fields[field].kind == SOLENOIDAL;
  int count;
  const double *spectrum = spectrum_of(s, details, direction, field, &count);
  double sum = 0;
  for (int k = first; k < count; k++)
    sum += spectrum[k] * (direction == IN_RADIUS ? 4.0 * k * k : k * (k + 1.0)) *
           (direction == IN_RADIUS ? 1 : shell_hyper_factor(&s->physics->fields[field], k));
  return direction == IN_RADIUS ? sum / (vector ? r * r : 1) : sum * (1 + vector) / (r * r);
}

double shell_tail_height(const Shell *s, const double *const *details, int direction, int field,
                         int size) {
  int count;
  const double *spectrum = spectrum_of(s, details, direction, field, &count);
  const int entries = size + (direction == IN_DEGREE), few = entries < 40 ? 2 : entries / 20;
  double peak = 0, last = 0;
  // A scalar's constant part says nothing of resolution.
  for (int k = s->physics->fields[field].kind == SCALAR; k < count; k++) {
    peak = fmax(peak, spectrum[k]);
    last = fmax(last, k < entries - few ? 0 : spectrum[k]);
  }
  return peak > 1e-18 * usual_square(s, field, energy_of_flow(s, details)) ? last / peak : 0;
}

// A spectrum that falls steeply through its last quarter piles nothing up at its end. It may only
// be between two harmonics, so it still counts by half.
static double gradient_in_tail(const Shell *s, const double *const *details, int direction,
                               int field, int size) {
  const int last = size - (direction == IN_RADIUS);
  const double quarter = gradient(s, details, direction, field, 3 * last / 4 + 1);
  if (direction == IN_RADIUS)
    return quarter;
  const double eighth = gradient(s, details, direction, field, 7 * last / 8 + 1);
  return fmin(quarter, fmax(8 * eighth, quarter / 2));
}

double shell_truncation_error(const Shell *s, const double *const *details, int direction,
                              int size) {
  const double energy = energy_of_flow(s, details);
  double worst = 0;
  for (int f = 0, count; f < s->physics->field_count; f++) {
    if (shell_is_idle(&s->physics->fields[f]))
      continue;
    const bool vector = s->physics->fields[f].kind == SOLENOIDAL;
    const double across = gradient(s, details, IN_DEGREE, f, 0);
    const double level = *spectrum_of(s, details, IN_RADIUS, f, &count);
    const double all = across + gradient(s, details, IN_RADIUS, f, 0) + round_off(s) * level +
                       shell_faintest_gradient(s, f, energy);
    worst = fmax(worst, FACTOR[direction][vector] *
                            gradient_in_tail(s, details, direction, f, size) / all);
    if (direction == IN_DEGREE) // Faint noise beside a mean profile is flat, but harmless.
      worst = fmax(worst, FACTOR_OF_HEIGHT * fmin(shell_tail_height(s, details, direction, f, size),
                                                  across / all));
  }
  return worst;
}

const Totals *shell_present_details(const Shell *s, double ***details) {
  *details = nacre_alloc(DETAILS, sizeof **details);
  for (int k = 0; k < DETAILS; k++)
    (*details)[k] = nacre_alloc(nacre_array_local_size(shell_detail_array(s, k)), sizeof(double));
  return shell_measure(s, *details);
}

void shell_free_details(double **details) {
  for (int k = 0; k < DETAILS; k++)
    free(details[k]);
  free(details);
}
