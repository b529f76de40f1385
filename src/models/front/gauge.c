// κ solves the local relation κ² / Pe + m κ + Da ρ² = μ ρ, for the strongest flux m and the longest
// wave in the density. Any other smooth κ would be as right, and only slower.
#include "models/front/gauge.h"

#include <complex.h>
#include <math.h>

enum { HALVINGS = 40 };

typedef struct {
  double flux, density;
  double complex wave;
} Sketch;

static double complex phase(const Medium *m, int64_t row) {
  return cexp(2 * M_PI * I * (double)row / (double)m->rows);
}

static Sketch sketch_of(const Medium *m) {
  Sketch sketch = {1e-3, m->mean_density};
  for (int64_t k = 0; k < m->rows * m->columns; k++)
    sketch.flux = fmax(sketch.flux, m->flux_x[k]);
  for (int64_t i = 0; i < m->rows; i++)
    sketch.wave += 2 * (m->row_density[i] - m->mean_density) * conj(phase(m, i)) / (double)m->rows;
  sketch.wave /= fmax(1, cabs(sketch.wave) / (0.999 * sketch.density));
  return sketch;
}

// Returns the mean of κ.
static double fill(Gauge *gauge, const Flow *flow, const Medium *m, Sketch sketch, double growth) {
  double sum = 0;
  for (int64_t i = 0; i < m->rows; i++) {
    double complex wave = sketch.wave * phase(m, i);
    double density = sketch.density + creal(wave);
    double excess = density * (growth - flow->damkohler * density);
    double root = sqrt(sketch.flux * sketch.flux + 4 * excess / flow->peclet);
    sum += gauge[i].decay = 2 * excess / (sketch.flux + root);
    gauge[i].derivative =
        (growth - 2 * flow->damkohler * density) / root * -cimag(wave) * 2 * M_PI / flow->period;
  }
  return sum / (double)m->rows;
}

Gauge *front_gauge(const Flow *flow, const Medium *m, double decay) {
  Gauge *gauge = nacre_alloc(m->rows, sizeof *gauge);
  Sketch sketch = sketch_of(m);
  // Nearer to the fastest reaction than this, κ would have a corner.
  double low = 1.05 * flow->damkohler * (sketch.density + cabs(sketch.wave));
  double high = low + 20 * decay * (sketch.flux + decay / flow->peclet) / sketch.density, mean = 0;
  for (int k = 0; k < HALVINGS; k++) {
    mean = fill(gauge, flow, m, sketch, (low + high) / 2);
    *(mean < decay ? &low : &high) = (low + high) / 2;
  }
  for (int64_t i = 0; i < m->rows; i++) {
    gauge[i].decay *= decay / mean;
    gauge[i].derivative *= decay / mean;
  }
  for (int64_t i = 1; i < m->rows; i++)
    gauge[i].exponent = gauge[i - 1].exponent +
                        m->dx * (decay - (gauge[i - 1].decay + gauge[i].decay) / 2 +
                                 m->dx / 12 * (gauge[i].derivative - gauge[i - 1].derivative));
  return gauge;
}
