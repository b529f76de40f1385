#include "models/front/scales.h"

#include <math.h>

// Points in the thinnest reaction zone, and in the thinnest layer that the flow's strain makes.
static const double REACTION_POINTS = 2, LAYER_POINTS = 2;
static const double HARMONIC_POINTS = 4, LEAST_DEPTH = 30;
enum { PROBE_POINTS = 32, FEWEST_POINTS = 16 };

// The fastest stretching by the flux, and its fastest shearing.
static void measure_strain(const Medium *m, double *stretch, double *shear) {
  *stretch = *shear = 0;
  for (int64_t i = 0, k = 0; i < m->rows; i++)
    for (int64_t j = 0; j < m->columns; j++, k++) {
      int64_t after = (i + 1) % m->rows * m->columns + j, above = k - j + (j + 1) % m->columns;
      double u_x = (m->flux_x[after] - m->flux_x[k]) / m->dx;
      double u_y = (m->flux_x[above] - m->flux_x[k]) / m->dy;
      double v_x = (m->flux_y[after] - m->flux_y[k]) / m->dx;
      *stretch = fmax(*stretch, sqrt(fmax(0, u_x * u_x + u_y * v_x)));
      *shear = fmax(*shear, fmax(fabs(u_y), fabs(v_x)));
    }
}

Scales front_scales(const Flow *flow) {
  int64_t highest[2], probe[2];
  front_flow_harmonics(flow, highest);
  for (int axis = 0; axis < 2; axis++)
    probe[axis] = (int64_t)fmax(PROBE_POINTS, HARMONIC_POINTS * (double)highest[axis]);
  Medium m = front_medium(flow, probe[0], probe[1]);
  Scales s = {.least_density = INFINITY};
  double mean_square = 0, stretch, shear;
  for (int64_t k = 0; k < m.rows * m.columns; k++) {
    s.least_density = fmin(s.least_density, m.density[k]);
    s.most_density = fmax(s.most_density, m.density[k]);
    s.most_speed = fmax(s.most_speed, hypot(m.flux_x[k], m.flux_y[k]) / m.density[k]);
    mean_square += m.density[k] * m.density[k] / (double)(m.rows * m.columns);
  }
  measure_strain(&m, &stretch, &shear);
  front_medium_clear(&m);

  double steepness = sqrt(flow->peclet * flow->damkohler);
  s.rate = flow->damkohler * s.most_density;
  s.decay = steepness * sqrt(mean_square);
  // A slow reaction feels only the effective diffusivity, which in cells is near √(D ψ).
  double diffusivity = 1 / (flow->peclet * s.least_density);
  double eddies = flow->kind == CELLULAR ? sqrt(diffusivity * s.most_speed) : INFINITY;
  s.speed = fmin(s.most_speed + 2 * sqrt(s.rate * diffusivity),
                 2 * sqrt(s.rate * (diffusivity + eddies)));
  double layers = fmax(sqrt(flow->peclet * stretch), 2 * cbrt(flow->peclet * shear));
  double for_flow = fmax(LAYER_POINTS * layers,
                         fmax(2 * FEWEST_POINTS, 2 * HARMONIC_POINTS * (double)highest[1]));
  double for_reaction = REACTION_POINTS * steepness * s.most_density;
  s.needed =
      fmax(for_reaction, fmax(LAYER_POINTS * layers, 2 * HARMONIC_POINTS * (double)highest[1]));
  s.fewest = ceil(fmax(for_flow, for_reaction) / 2);
  s.usual = 8 * ceil(s.fewest / 4);
  // A shear flow's mode is a ridge along the fastest stream, and nearly uniform in its gauge.
  double ridge = pow(flow->peclet * s.decay, 0.25);
  s.coarse = 8 * ceil(fmax(for_flow / 2, flow->kind == SHEAR ? 4 * ridge : for_reaction / 5) / 8);
  s.period_rows = front_flow_is_parallel(flow)
                      ? 1
                      : fmax(FEWEST_POINTS, 2 * HARMONIC_POINTS * (double)highest[0]);
  s.coarse_rows =
      fmax(s.period_rows, flow->period * (flow->kind == SHEAR ? 1.5 * ridge : s.coarse));
  return s;
}

double front_rows(const Flow *flow, const Scales *scales, double columns) {
  double rows = columns * fmax(flow->period, scales->period_rows / scales->usual);
  return fmax(ceil(scales->period_rows / 2), ceil(rows * (1 - 1e-12)));
}

double front_mode_rows(const Flow *flow, const Scales *scales, double columns) {
  return front_flow_is_parallel(flow)
             ? 1
             : ceil(scales->coarse_rows * columns / scales->coarse * (1 - 1e-12));
}

// The tail grows at up to 2 r + k u, and RK4's relative error in a rate μ is (μ dt)⁴ / 120.
double front_accurate_step(const Scales *scales) {
  return 0.2 / (2 * scales->rate + scales->decay * scales->most_speed);
}

// The start falls as exp(−2x / width), and what it has at x weighs on the front as exp(decay x).
double front_start_depth(const Scales *scales, double width) {
  double fading = 1 - scales->decay * width / 2;
  return fading > LEAST_DEPTH / DEEPEST ? LEAST_DEPTH / fading : DEEPEST;
}

// A pulled front feels its tail as far as that has diffused, which is to a depth of order √(r t).
double front_depth(const Scales *scales, double start_depth, double time) {
  return fmin(DEEPEST, start_depth + 6 * sqrt(scales->rate * time));
}

// Ahead, the tail decays no slower than rate / speed. Behind, the rest burns at the slowest rate.
double front_window_length(const Flow *flow, const Scales *scales, double depth, double time) {
  double slowest = flow->damkohler * scales->least_density;
  double diffused = 2 * sqrt(depth * time / (flow->peclet * scales->least_density));
  return 2 + fmin((depth / scales->rate + LEAST_DEPTH / slowest) * scales->speed,
                  2 * (scales->speed * time + diffused));
}
