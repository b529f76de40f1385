#include "models/darcy/sample/hamiltonian.h"

#include "models/darcy/dense.h"
#include "nacre/random.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TARGET_PASSED = 0.85, LEAST_ACCEPTED = 0.4;
static const double REACH = 1.5; // About a quarter of an oscillation, after which a chain forgets.
// The weight of the newest Hessians. A mean over many fields suits a curved posterior best.
static const double FRESH = 0.2;

Hamiltonian *darcy_hamiltonian_create(const Likelihood *l) {
  size_t modes = l->problem->prior.modes;
  Hamiltonian *h = nacre_alloc(1, sizeof *h);
  *h = (Hamiltonian){(int)modes,
                     l->problem->survey.pressure.count ? darcy_guide_create(l) : NULL,
                     nacre_alloc(modes * modes, sizeof(double)),
                     REACH,
                     nacre_alloc(modes * modes, sizeof(double)),
                     nacre_alloc(modes, sizeof(double)),
                     nacre_alloc(5 * modes, sizeof(double))};
  return h;
}

void darcy_hamiltonian_destroy(Hamiltonian *h) {
  if (!h)
    return;
  if (h->guide)
    darcy_guide_destroy(h->guide);
  void *arrays[] = {h->hessian, h->axes, h->rates, h->work, h};
  for (size_t a = 0; a < NACRE_COUNT(arrays); a++)
    free(arrays[a]);
}

// Along the axes. The momenta are scaled to be standard normal.
typedef struct {
  double *position, *momentum, *cosine, *sine;
} Motion;

static double energy(const Hamiltonian *h, Motion m) {
  return (dot(h->modes, m.position, m.position) + dot(h->modes, m.momentum, m.momentum)) / 2;
}

static void rotate(const Hamiltonian *h, Motion m) {
  for (int k = 0; k < h->modes; k++) {
    double position = m.position[k];
    m.position[k] = m.cosine[k] * position + m.sine[k] * m.momentum[k];
    m.momentum[k] = m.cosine[k] * m.momentum[k] - m.sine[k] * position;
  }
}

static void kick(const Hamiltonian *h, Motion m, double leap, double *coefficients) {
  int64_t modes = h->modes;
  double *gradient = h->work + 4 * modes;
  darcy_combine(modes, m.position, 1, modes, h->axes, coefficients);
  darcy_guide_gradient(h->guide, coefficients, gradient);
  for (int k = 0; k < modes; k++)
    m.momentum[k] -= leap * h->rates[k] * dot(modes, h->axes + k * modes, gradient);
}

// The leaps vary in size and number, so that no trajectory keeps coming back to its start, and a
// chain can leave a place that is too steep for its usual leap.
double darcy_hamiltonian_propose(Hamiltonian *h, Dice dice, Gait gait, const double *from,
                                 double *to) {
  int64_t modes = h->modes;
  Motion m = {h->work, h->work + modes, h->work + 2 * modes, h->work + 3 * modes};
  uint64_t stream = stream_of(dice, PROPOSAL_NOISE);
  double duration = gait.span * h->duration, leap = fmin(gait.leap, duration);
  double usual = fmin(duration / leap, MOST_LEAPS);
  int leaps = (int)ceil(usual * (0.5 + nacre_random_uniform(dice.seed, stream, modes, dice.step)));
  leap *= 0.4 + 0.8 * nacre_random_uniform(dice.seed, stream, modes + 1, dice.step);
  for (int k = 0; k < modes; k++) {
    m.position[k] = dot(modes, h->axes + k * modes, from);
    m.momentum[k] = nacre_random_normal(dice.seed, stream, k, dice.step);
    m.cosine[k] = cos(h->rates[k] * leap / 2);
    m.sine[k] = sin(h->rates[k] * leap / 2);
  }
  double before = energy(h, m);
  for (int done = 0; done < leaps && isfinite(m.momentum[0]); done++) {
    rotate(h, m);
    if (h->guide)
      kick(h, m, leap, to);
    rotate(h, m);
  }
  darcy_combine(modes, m.position, 1, modes, h->axes, to);
  return before - energy(h, m);
}

void darcy_hamiltonian_prepare(Hamiltonian *h) {
  memcpy(h->axes, h->hessian, sizeof(double) * h->modes * h->modes);
  darcy_eigen(h->modes, h->axes, h->rates);
  for (int k = 0; k < h->modes; k++)
    h->rates[k] = 1 / sqrt(1 + fmax(h->rates[k], 0));
}

static void update_hessian(Hamiltonian *h, const Team *team, const double *coefficients,
                           double fresh) {
  size_t size = (size_t)h->modes * h->modes;
  NACRE_SCOPED double *parts = nacre_alloc(team->count * size, sizeof *parts);
  NACRE_SCOPED double *sum = nacre_alloc(size, sizeof *sum);
  for (size_t c = 0; c < (size_t)team->count; c++)
    darcy_guide_hessian(h->guide, coefficients + c * h->modes, parts + c * size);
  darcy_team_sum(team, size, parts, sum);
  if (isfinite(dot((int64_t)size, sum, sum)))
    for (size_t k = 0; k < size; k++)
      h->hessian[k] += fresh * (sum[k] / team->chains - h->hessian[k]);
}

void darcy_hamiltonian_tune(Hamiltonian *h, const Team *team, const double *coefficients,
                            const double *covariance) {
  if (h->guide)
    update_hessian(h, team, coefficients, covariance ? FRESH : 1);
  darcy_hamiltonian_prepare(h);
  // A trajectory should last long enough to cross the posterior along its slowest axis.
  int64_t modes = h->modes;
  double slowest = 1;
  for (int k = 0; covariance && k < modes; k++) {
    darcy_combine(modes, h->axes + k * modes, 1, modes, covariance, h->work);
    slowest = fmax(slowest, sqrt(dot(modes, h->axes + k * modes, h->work)) / h->rates[k]);
  }
  h->duration = REACH * slowest;
}

static double correction(double successes, double trials, double target) {
  return exp(2 * (successes - target * trials) / (trials + 1));
}

Gait darcy_hamiltonian_adjust(const Hamiltonian *h, Gait gait, double proposed, double passed,
                              double accepted) {
  return (Gait){fmin(gait.leap * correction(passed, proposed, TARGET_PASSED), h->duration),
                fmin(gait.span * correction(accepted, passed, LEAST_ACCEPTED), 1)};
}
