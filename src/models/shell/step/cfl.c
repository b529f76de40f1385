// Advection at the finest scales must stay within the scheme's region of stability.
//
// In radius that bound is far too strict for a well-resolved flow. The fastest plumes are brief and
// narrow, so a ripple is carried out of them and diffuses before it can grow. The bound is
// therefore eased while the finest radial scales are nearly empty. Should ripples grow, they
// tighten it again long before they are large enough to matter.
#include "models/shell/step/cfl.h"

#include "models/shell/diagnostics/settling.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/sources.h"
#include "models/shell/step/stepper.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FINEST = 4 };

// The easing starts when the finest scales hold less than ROUGH of the energy or variance.
static const double ROUGH = 1e-5, EASING_PER_DECADE = 0.7, MOST_EASING = 2.3;

// A forcing is followed as if it were this much faster than it is.
static const double FORCING_MARGIN = 10;

// Sums over a field's modes. A vector's are of its horizontal part.
typedef struct {
  double finest, all, on_walls;
} Squares;

struct Cfl {
  int fields;
  NacreMatrix finest; // From interior values to the last coefficients of their sine series.
  double *coefficients, *wavenumber;
  Squares *watched, *summed;
  double *buoyancy;   // By field: its largest at any radius.
  double steady_rate; // Of the terms whose rates do not depend on the state.
};

static double largest_coefficient(const Shell *s, const NacreCoupling *coupling) {
  double largest = 0;
  for (int i = 0; i < s->layout.sphere.nr; i++)
    for (int l = 1; l <= s->layout.sphere.lmax; l *= 2)
      largest = fmax(largest, fabs(coupling->coefficient(coupling->data, s->physics, l,
                                                         s->operators.radial.r[i])));
  return largest;
}

// Explicit couplings other than buoyancy, and how fast the sources or a steadily moving wall can
// set a fluid at rest moving across 1/2π of the gap.
static double steady_rate(const Shell *s, const double *buoyancy) {
  const Physics *physics = s->physics;
  double rate = 0;
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *coupling = &physics->couplings[k].shown;
    if (coupling->linearisation || coupling->to == VELOCITY || coupling->to == coupling->from)
      continue;
    const double size = largest_coefficient(s, coupling);
    rate = hypot(rate, coupling->from == VELOCITY ? sqrt(size * buoyancy[coupling->to]) : size);
  }
  for (int k = 0; k < physics->source_count; k++) {
    const NacreSource *source = &physics->sources[k].shown;
    const double size = source->spherical ? 0 : 2 * M_PI * shell_source_size(s, k);
    rate =
        hypot(rate, source->field == VELOCITY ? sqrt(size) : cbrt(size * buoyancy[source->field]));
  }
  for (int w = INNER; w <= OUTER; w++) {
    const WallMotion motion = shell_wall_motion(physics, w);
    rate = hypot(rate, motion.angular_frequency == 0 ? 2 * M_PI * motion.speed : 0);
  }
  return rate;
}

Cfl *shell_cfl_create(const Shell *s) {
  const int n = s->layout.rows, count = n < FINEST ? n : FINEST, fields = s->physics->field_count;
  Cfl *cfl = nacre_alloc(1, sizeof *cfl);
  *cfl = (Cfl){fields,
               nacre_matrix_create(count, n),
               shell_alloc_panel(count),
               nacre_alloc(n, sizeof(double)),
               nacre_alloc(fields, sizeof(Squares)),
               nacre_alloc(fields, sizeof(Squares)),
               nacre_alloc(fields, sizeof(double))};
  for (int k = 0; k < count; k++)
    for (int i = 0; i < n; i++) {
      double angle = M_PI * (i + 1) / (n + 1);
      nacre_matrix_row(cfl->finest, k)[i] = sqrt(2.0 / n) * sin(angle) * sin((n - k) * angle);
    }
  for (int f = 0; f < fields; f++)
    for (int i = 0; i < n + 2; i++)
      cfl->buoyancy[f] =
          fmax(cfl->buoyancy[f], fabs(shell_buoyancy(s->physics, f, s->operators.radial.r[i])));
  // In a stable layer gravity waves are the flow itself, and must be followed, not merely stable.
  cfl->steady_rate =
      hypot(steady_rate(s, cfl->buoyancy), 2.5 * shell_buoyancy_frequency(s->physics));
  // A core that slips carries its field round, however slow the fluid is.
  cfl->steady_rate = hypot(cfl->steady_rate, s->layout.sphere.lmax * s->physics->core_spin);
  return cfl;
}

void shell_cfl_destroy(Cfl *cfl) {
  void *parts[] = {cfl->finest.entry,
                   cfl->coefficients,
                   cfl->wavenumber,
                   cfl->watched,
                   cfl->summed,
                   cfl->buoyancy,
                   cfl};
  for (size_t k = 0; k < NACRE_COUNT(parts); k++)
    free(parts[k]);
}

void shell_cfl_forget(Cfl *cfl) {
  memset(cfl->watched, 0, cfl->fields * sizeof *cfl->watched);
}

static void watch(const Shell *s, const NacrePanel *panel, Squares *squares, double weight,
                  const double *interior) {
  Cfl *cfl = s->cfl;
  nacre_matrix_apply(cfl->finest, panel->width, interior, cfl->coefficients);
  squares->finest +=
      weight * nacre_panel_dot(panel, cfl->finest.rows, cfl->coefficients, cfl->coefficients);
  squares->all += weight * nacre_panel_dot(panel, s->layout.rows, interior, interior);
}

void shell_cfl_watch(const Shell *s, const NacrePanel *panel, int field, const double *derivative) {
  const double L = panel->l * (panel->l + 1.0);
  const int variable = s->physics->fields[field].variable;
  Squares *squares = &s->cfl->watched[field];
  if (derivative) {
    watch(s, panel, squares, L, derivative);
    watch(s, panel, squares, L, shell_interior(s, variable + TOROIDAL, panel));
  } else if (panel->l > 0) {
    const double *inner = shell_column(s, variable, panel);
    const double *outer = inner + (ptrdiff_t)(s->layout.rows + 1) * panel->width;
    watch(s, panel, squares, 1, inner + panel->width);
    squares->on_walls +=
        nacre_panel_dot(panel, 1, inner, inner) + nacre_panel_dot(panel, 1, outer, outer);
  }
}

void shell_cfl_set_wavenumbers(const Shell *s) {
  Cfl *cfl = s->cfl;
  MPI_Allreduce(cfl->watched, cfl->summed, cfl->fields * (int)(sizeof(Squares) / sizeof(double)),
                MPI_DOUBLE, MPI_SUM, s->run->comm);
  double roughness = 0;
  for (const Squares *sum = cfl->summed; sum < cfl->summed + cfl->fields; sum++)
    roughness = fmax(roughness, sum->all > 0 ? sum->finest / sum->all : 0);
  double easing = fmin(fmax(1 + EASING_PER_DECADE * log10(ROUGH / roughness), 1), MOST_EASING);
  // A wave two points long would have π over the spacing. Turbulence in a grid that barely resolves
  // it was found to feel 0.7 of that.
  const double *r = s->operators.radial.r;
  for (int i = 0; i < s->layout.rows; i++)
    cfl->wavenumber[i] = 0.7 * 2 * M_PI / (r[i + 2] - r[i]) / easing;
}

const double *shell_radial_wavenumbers(const Shell *s) {
  return s->cfl->wavenumber;
}

// Rotation and buoyancy are explicit too. A scalar's contrast is taken to act across 1/2π of the
// gap. The slowest diffusion is stable, and counts only so that a quiet run stays accurate.
//
// An implicit Coriolis force is stable too, but the step must still follow the waves that buoyancy
// can drive. At a low Prandtl number they are faster than the buoyancy frequency, by up to 1/√Pr.
static double wave_rate(const Shell *s, const double *extremes) {
  const Physics *physics = s->physics;
  double buoyancy = 0, driven = 0, diffusivity = 1;
  for (int f = 0; f < physics->field_count; f++) {
    const Field *field = &physics->fields[f];
    if (field->kind != SCALAR)
      continue;
    // The walls' patterns drive a flow before they show on the grid. Their range is about 3 rms.
    const double *range = extremes + FIELD_EXTREMES + 2 * (ptrdiff_t)f;
    const double contrast = fmax(range[0] + range[1], 3 * sqrt(s->cfl->summed[f].on_walls));
    buoyancy += s->cfl->buoyancy[f] * contrast;
    driven += s->cfl->buoyancy[f] * contrast * fmax(field->diffusivity - 1, 0);
    diffusivity = fmax(diffusivity, field->diffusivity);
  }
  double inertial = 2 * physics->rotation;
  if (shell_solves_for_coriolis(s))
    inertial = fmin(inertial, sqrt(2 * M_PI * driven));
  const double frequency = fmax(inertial, FORCING_MARGIN * shell_forcing_frequency(physics));
  return hypot(hypot(hypot(frequency, sqrt(2 * M_PI * buoyancy)), 200 * diffusivity),
               hypot(s->cfl->steady_rate, extremes[KERNEL_RATE]));
}

double shell_cfl_limit(const Shell *s, const Scheme *scheme, const double *extremes) {
  const int count = FIELD_EXTREMES + 2 * s->physics->field_count;
  NACRE_SCOPED double *most = nacre_alloc(count, sizeof *most);
  for (int k = 0; k < count; k++) // MPI's maximum may drop a NaN.
    most[k] = isnan(extremes[k]) ? INFINITY : extremes[k];
  MPI_Allreduce(MPI_IN_PLACE, most, count, MPI_DOUBLE, MPI_MAX, s->run->comm);
  return 1 / hypot(sqrt(most[ADVECTION_SQUARED]) / scheme->advection_limit,
                   wave_rate(s, most) / scheme->wave_limit);
}
