// The emf u × B and the Lorentz force J × B/(E Pm) on the grid, and the rate that limits the step.
#include "models/shell/magnetic/magnetic.h"
#include "simd/vector.h"

#include <math.h>

// Left to itself, a field decays. The step follows that as it does a scalar's diffusion, for so
// many diffusion times, unless the field is gone before the flow can change.
static const double DECAY_MARGIN = 200, DECAY_TIMES = 50, FASTEST_DECAY = 1e3;

typedef struct {
  Vector r, theta, phi;
} Triple;

NACRE_INLINE Vector load(const double *array, int at) {
  return ((const Vector *)array)[at];
}

NACRE_INLINE Triple load_triple(const double *const *in, int at) {
  return (Triple){load(in[0], at), load(in[1], at), load(in[2], at)};
}

NACRE_INLINE void store_cross(double factor, Triple a, Triple b, double *const *out, int at) {
  ((Vector *)out[0])[at] = factor * (a.theta * b.phi - a.phi * b.theta);
  ((Vector *)out[1])[at] = factor * (a.phi * b.r - a.r * b.phi);
  ((Vector *)out[2])[at] = factor * (a.r * b.theta - a.theta * b.r);
}

// `angles` has the colatitude's three arrays, and then the longitude's.
NACRE_INLINE Triple add_uniform(Triple b, const double v[3], const double *const *angles, int at) {
  const Vector cos_theta = load(angles[1], at), sin_theta = load(angles[2], at);
  const Vector cos_phi = load(angles[4], at), sin_phi = load(angles[5], at);
  const Vector outward = v[0] * cos_phi + v[1] * sin_phi;
  return (Triple){b.r + outward * sin_theta + v[2] * cos_theta,
                  b.theta + outward * cos_theta - v[2] * sin_theta,
                  b.phi + v[1] * cos_phi - v[0] * sin_phi};
}

// An Alfvén wave of speed v has the frequency v k. Where diffusion d overdamps it, all that is left
// is a friction at the rate v²/d. This is the square of a rate that joins the two.
NACRE_INLINE Vector alfven_squared(Vector v2, Vector k, double d) {
  return v2 * v2 * k * k / (v2 + d * d * k * k);
}

NACRE_INLINE void compute(const NacrePoints *points, const double *const *inputs,
                          double *const *outputs, const bool lorentz, const bool external) {
  enum { U = 0, B = 3, J = 6, WAVENUMBER = 9, EMF = 0, RATE = 3, FORCE = 4 };
  const int angles = lorentz ? WAVENUMBER + 2 : J, vectors = points->count / LANES;
  const Magnetic *magnetic = points->data;
  const double eta = magnetic->diffusivity, factor = magnetic->lorentz, damping = eta / 2;
  // The compiler keeps these copies in registers, since no store can change them.
  const double *in[WAVENUMBER + 8];
  double *out[FORCE + 3], uniform[3];
  for (int k = 0; k < angles + 6 * external; k++)
    in[k] = inputs[k];
  for (int k = 0; k < FORCE + 3 * lorentz; k++)
    out[k] = outputs[k];
  if (external)
    shell_external_field(magnetic, points->time, 0, uniform);

  const bool decays = !external && eta <= FASTEST_DECAY && eta * points->time < DECAY_TIMES;
  Vector rate = vector_splat(decays ? DECAY_MARGIN * eta * DECAY_MARGIN * eta : 0);
  for (int at = 0; at < vectors; at++) {
    Triple b = load_triple(in + B, at);
    if (external)
      b = add_uniform(b, uniform, in + angles, at);
    store_cross(1, load_triple(in + U, at), b, out + EMF, at);
    if (!lorentz)
      continue;
    store_cross(factor, load_triple(in + J, at), b, out + FORCE, at);
    rate = vector_max(rate, alfven_squared(factor * b.r * b.r, load(in[WAVENUMBER], at), damping) +
                                alfven_squared(factor * (b.theta * b.theta + b.phi * b.phi),
                                               load(in[WAVENUMBER + 1], at), damping));
  }
  for (int k = 0; k < LANES; k++) // Only the largest counts, so one root serves many points.
    rate[k] = sqrt(rate[k]);
  for (int at = 0; at < vectors; at++)
    ((Vector *)out[RATE])[at] = rate;
}

static void emf_and_force(const NacrePoints *points, const double *const *in, double *const *out) {
  const Magnetic *magnetic = points->data;
  const bool external = shell_has_external_field(magnetic);
  if (magnetic->kinematic && external)
    compute(points, in, out, false, true);
  else if (magnetic->kinematic)
    compute(points, in, out, false, false);
  else if (external)
    compute(points, in, out, true, true);
  else
    compute(points, in, out, true, false);
}

// Currents that close within the walls exert no torque on themselves.
void shell_add_magnetic_kernel(Physics *physics, const Magnetic *magnetic, bool linearised) {
  const int b = magnetic->field;
  NacreKernel kernel = {.inputs = {{NACRE_VALUE, VELOCITY}, {NACRE_VALUE, b}},
                        .outputs = {{NACRE_EMF, b}, {NACRE_RATE}},
                        .compute = emf_and_force,
                        .data = magnetic,
                        .linearised = linearised,
                        .torque_free = !shell_has_external_field(magnetic)};
  NacreInput *next = kernel.inputs + 2;
  if (!magnetic->kinematic) {
    *next++ = (NacreInput){NACRE_CURL, b};
    *next++ = (NacreInput){NACRE_WAVENUMBER};
    kernel.outputs[2] = (NacreOutput){NACRE_FORCE, VELOCITY};
  }
  if (shell_has_external_field(magnetic)) {
    *next++ = (NacreInput){NACRE_COLATITUDE};
    *next = (NacreInput){NACRE_LONGITUDE};
  }
  physics->term = "lorentz"; // Which names the force's power.
  nacre_physics_add_kernel(physics, kernel);
}
