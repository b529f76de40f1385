#include "models/darcy/sample/hamiltonian.h"

#include "models/darcy/dense.h"

#include <math.h>
#include <stdlib.h>

static const double TARGET_PASSED = 0.85, LEAST_ACCEPTED = 0.4;
static const double REACH = 1.5; // About a quarter of an oscillation, after which a chain forgets.

Hamiltonian *darcy_hamiltonian_create(const Likelihood *l, Grid guide) {
  Hamiltonian *h = nacre_alloc(1, sizeof *h);
  *h = (Hamiltonian){&l->field,
                     l->problem->noisy ? darcy_guide_create(l, guide) : NULL,
                     darcy_mass_create(l->problem),
                     REACH,
                     1,
                     nacre_alloc(7 * (size_t)l->problem->unknowns.count, sizeof(double))};
  return h;
}

void darcy_hamiltonian_destroy(Hamiltonian *h) {
  if (!h)
    return;
  darcy_guide_destroy(h->guide);
  darcy_mass_clear(&h->mass);
  free(h->work);
  free(h);
}

// Along the axes. The momenta are scaled to be standard normal.
typedef struct {
  int64_t count;
  double *position, *momentum, *rate, *cosine, *sine; // The prior turns each at its rate.
} Motion;

static double energy(Motion m) {
  return (dot(m.count, m.position, m.position) + dot(m.count, m.momentum, m.momentum)) / 2;
}

static void rotate(Motion m) {
  double *restrict position = m.position, *restrict momentum = m.momentum;
  for (int64_t k = 0; k < m.count; k++) {
    double before = position[k];
    position[k] = m.cosine[k] * before + m.sine[k] * momentum[k];
    momentum[k] = m.cosine[k] * momentum[k] - m.sine[k] * before;
  }
}

static void kick(const Hamiltonian *h, Motion m, double leap, double *unknowns) {
  double *along_axes = h->work + 5 * m.count, *gradient = along_axes + m.count;
  darcy_mass_from_axes(&h->mass, m.position, unknowns);
  darcy_guide_gradient(h->guide, unknowns, gradient);
  darcy_mass_to_axes(&h->mass, gradient, along_axes);
  for (int64_t k = 0; k < m.count; k++)
    m.momentum[k] -= leap * h->weight * m.rate[k] * along_axes[k];
}

// The leaps vary in size and number, so that no trajectory keeps coming back to its start, and a
// chain can leave a place that is too steep for its usual leap.
double darcy_hamiltonian_propose(Hamiltonian *h, Rng rng, Leapfrog leapfrog, const double *from,
                                 double *to, Interrupt *interrupt) {
  int64_t count = h->mass.count;
  Motion m = {count,
              h->work,
              h->work + count,
              h->work + 2 * count,
              h->work + 3 * count,
              h->work + 4 * count};
  double duration = leapfrog.span * h->duration, leap = fmin(leapfrog.leap, duration);
  double usual = fmin(duration / leap, MOST_LEAPS);
  int leaps = (int)ceil(usual * (0.5 + rng_uniform(rng, PROPOSAL_NOISE, count)));
  leap *= 0.4 + 0.8 * rng_uniform(rng, PROPOSAL_NOISE, count + 1);
  darcy_mass_scale(&h->mass, h->field, from);
  darcy_mass_to_axes(&h->mass, from, m.position);
  for (int k = 0; k < count; k++) {
    m.momentum[k] = rng_normal(rng, PROPOSAL_NOISE, k);
    m.rate[k] = 1 / sqrt(1 + h->weight * h->mass.present.curvatures[k]);
    m.cosine[k] = cos(m.rate[k] * leap / 2);
    m.sine[k] = sin(m.rate[k] * leap / 2);
  }
  double before = energy(m);
  for (int done = 0; done < leaps && isfinite(m.momentum[0]) && !gives_up(interrupt); done++) {
    rotate(m);
    if (h->guide)
      kick(h, m, leap, to);
    rotate(m);
  }
  darcy_mass_from_axes(&h->mass, m.position, to);
  return before - energy(m);
}

// A trajectory should last long enough to cross the posterior along its slowest axis.
void darcy_hamiltonian_time(Hamiltonian *h, const double *covariance) {
  int64_t joint = h->mass.joint;
  double slowest = 1;
  for (int k = 0; covariance && k < joint; k++) {
    const double *axis = h->mass.stated.axes + k * joint;
    darcy_combine(joint, axis, 1, joint, covariance, h->work);
    double variance = dot(joint, axis, h->work);
    slowest = fmax(slowest, sqrt(fmin(variance, 1) + variance * h->mass.stated.curvatures[k]));
  }
  h->duration = REACH * slowest;
}

// Failures grow about as the cube of the leap, or of the span.
static double correction(double successes, double trials, double target) {
  return cbrt(((1 - target) * trials + 0.5) / (trials - successes + 0.5));
}

Leapfrog darcy_hamiltonian_adjust(const Hamiltonian *h, Leapfrog leapfrog, double proposed,
                                  double passed, double accepted) {
  return (Leapfrog){fmin(leapfrog.leap * correction(passed, proposed, TARGET_PASSED), h->duration),
                    fmin(leapfrog.span * correction(accepted, passed, LEAST_ACCEPTED), 1)};
}
