// Advection at the finest scales must stay within the scheme's region of stability.
//
// In radius that bound is far too strict for a well-resolved flow. The fastest plumes are brief and
// narrow, so a ripple is carried out of them and diffuses before it can grow. The bound is
// therefore eased while the finest radial scales are nearly empty. Should ripples grow, they
// tighten it again long before they are large enough to matter.
#include "models/shell/pace.h"

#include <math.h>
#include <stdlib.h>

enum { FINEST = 4, QUANTITIES = 1 + MAX_SCALARS };

// The easing starts when the finest scales hold less than ROUGH of the energy or variance.
static const double ROUGH = 1e-5, EASING_PER_DECADE = 0.7, MOST_EASING = 2.3;

// Sums over modes, for the horizontal flow and then each scalar.
typedef struct {
  double finest[QUANTITIES], all[QUANTITIES], on_walls[QUANTITIES];
} Squares;

struct Pace {
  NacreMatrix finest; // From interior values to the last coefficients of their sine series.
  double *coefficients;
  Squares watched, summed;
};

Pace *shell_pace_create(const Shell *s) {
  const int n = s->layout.rows, count = n < FINEST ? n : FINEST;
  Pace *pace = nacre_alloc(1, sizeof *pace);
  pace->finest = nacre_matrix_create(count, n);
  pace->coefficients = nacre_alloc((size_t)count * NACRE_PANEL_WIDTH, sizeof(double));
  for (int k = 0; k < count; k++)
    for (int i = 0; i < n; i++) {
      double angle = M_PI * (i + 1) / (n + 1);
      nacre_matrix_row(pace->finest, k)[i] = sqrt(2.0 / n) * sin(angle) * sin((n - k) * angle);
    }
  return pace;
}

void shell_pace_destroy(Pace *pace) {
  free(pace->finest.entry);
  free(pace->coefficients);
  free(pace);
}

static void watch(const Shell *s, const NacrePanel *panel, int quantity, double weight,
                  const double *interior) {
  Pace *pace = s->pace;
  nacre_matrix_apply(pace->finest, panel->width, interior, pace->coefficients);
  pace->watched.finest[quantity] +=
      weight * nacre_panel_dot(panel, pace->finest.rows, pace->coefficients, pace->coefficients);
  pace->watched.all[quantity] +=
      weight * nacre_panel_dot(panel, s->layout.rows, interior, interior);
}

void shell_pace_watch(const Shell *s, const NacrePanel *panel, const double *w_slope) {
  const double L = panel->l * (panel->l + 1.0);
  watch(s, panel, 0, L, w_slope);
  watch(s, panel, 0, L, s->state[TOROIDAL] + panel->offset + panel->width);
  for (int k = 0; k < s->physics.scalars && panel->l > 0; k++) {
    const double *inner = s->state[SCALARS + k] + panel->offset;
    const double *outer = inner + (ptrdiff_t)(s->layout.rows + 1) * panel->width;
    watch(s, panel, 1 + k, 1, inner + panel->width);
    s->pace->watched.on_walls[1 + k] +=
        nacre_panel_dot(panel, 1, inner, inner) + nacre_panel_dot(panel, 1, outer, outer);
  }
}

void shell_pace_prepare(Shell *s) {
  Squares *sum = &s->pace->summed;
  MPI_Allreduce(&s->pace->watched, sum, sizeof *sum / sizeof(double), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
  double roughness = 0;
  for (int q = 0; q < QUANTITIES; q++)
    roughness = fmax(roughness, sum->all[q] > 0 ? sum->finest[q] / sum->all[q] : 0);
  double easing = fmin(fmax(1 + EASING_PER_DECADE * log10(ROUGH / roughness), 1), MOST_EASING);
  // A wave two points long would have π over the spacing. Turbulence in a grid that barely resolves
  // it was found to feel 0.7 of that.
  const double *r = s->operators.radial.r;
  for (int i = 0; i < s->layout.rows; i++)
    s->wavenumber[i] = 0.7 * 2 * M_PI / (r[i + 2] - r[i]) / easing;
}

void shell_pace_forget(Pace *pace) {
  pace->watched = (Squares){0};
}

// Rotation and buoyancy are explicit too. A scalar's contrast is taken to act across 1/2π of the
// gap. The slowest diffusion is stable, and counts only so that a quiet run stays accurate.
//
// An implicit Coriolis force is stable too, but the step must still follow the waves that buoyancy
// can drive. At a low Prandtl number they are faster than the buoyancy frequency, by up to 1/√Pr.
static double wave_rate(const Shell *s, const Extremes *extremes) {
  const Physics *physics = &s->physics;
  double gravity = fmax(1, shell_gravity(physics, physics->radius[INNER]));
  double buoyancy = 0, driven = 0, diffusivity = 1, libration = 0;
  for (int k = 0; k < physics->scalars; k++) {
    // The walls' patterns drive a flow before they show on the grid. Their range is about 3 rms.
    double contrast = fmax(extremes->highest[k] + extremes->minus_lowest[k],
                           3 * sqrt(s->pace->summed.on_walls[1 + k]));
    buoyancy += fabs(physics->scalar[k].buoyancy) * contrast;
    driven +=
        fabs(physics->scalar[k].buoyancy) * contrast * fmax(physics->scalar[k].diffusivity - 1, 0);
    diffusivity = fmax(diffusivity, physics->scalar[k].diffusivity);
  }
  for (int w = INNER; w <= OUTER; w++)
    libration = fmax(libration, physics->libration_frequency[w]);
  double inertial = 2 * physics->rotation;
  if (s->coriolis)
    inertial = fmin(inertial, sqrt(2 * M_PI * gravity * driven));
  double frequency = fmax(inertial, physics->rotation * (10 * libration));
  return hypot(hypot(frequency, sqrt(2 * M_PI * gravity * buoyancy)), 200 * diffusivity);
}

double shell_pace_limit(const Shell *s, Extremes extremes) {
  if (isnan(extremes.rate_squared)) // MPI's maximum may drop a NaN.
    extremes.rate_squared = INFINITY;
  MPI_Allreduce(MPI_IN_PLACE, &extremes, sizeof extremes / sizeof(double), MPI_DOUBLE, MPI_MAX,
                s->run->comm);
  return s->courant / hypot(sqrt(extremes.rate_squared) / s->scheme->advection_limit,
                            wave_rate(s, &extremes) / s->scheme->wave_limit);
}
