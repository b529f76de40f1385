#include "models/darcy/sample/proposal.h"

#include "core/text.h"
#include "models/darcy/dense.h"
#include "nacre/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_TUNING = 32 };
static const double TARGET_ACCEPTANCE = 0.25;
// The weight of the newest Hessians. A mean over many fields suits a curved posterior best.
static const double FRESH = 0.3;

Proposal darcy_proposal_create(const Likelihood *l) {
  const NacreCase *c = l->run->input;
  size_t modes = l->problem->prior.modes;
  if (nacre_case_has(c, "sampler.block"))
    return (Proposal){(int)modes, (int)nacre_case_integer(c, "sampler.block"),
                      nacre_case_real(c, "sampler.step")};
  return (Proposal){(int)modes, .curvature = darcy_curvature_create(l),
                    .hessian = nacre_alloc(modes * modes, sizeof(double)),
                    .map = nacre_alloc(2 * modes * modes, sizeof(double)),
                    .inputs = nacre_alloc(2 * modes, sizeof(double))};
}

void darcy_proposal_clear(Proposal *p) {
  if (p->curvature)
    darcy_curvature_destroy(p->curvature);
  free(p->hessian);
  free(p->map);
  free(p->inputs);
}

void darcy_propose(Proposal *p, uint64_t seed, int chain, int64_t step, const double *from,
                   double *to) {
  uint64_t stream = (uint64_t)STREAMS * chain + PROPOSAL_NOISE;
  memcpy(p->block ? to : p->inputs, from, p->modes * sizeof *from);
  if (p->block) {
    int64_t first = step % ((p->modes + p->block - 1) / p->block) * p->block;
    for (int64_t k = first; k < least(first + p->block, p->modes); k++)
      to[k] = sqrt(1 - p->step * p->step) * from[k] +
              p->step * nacre_random_normal(seed, stream, k, step);
    return;
  }
  for (int k = 0; k < p->modes; k++)
    p->inputs[p->modes + k] = nacre_random_normal(seed, stream, k, step);
  darcy_combine(2L * p->modes, p->inputs, 1, p->modes, p->map, to);
}

// At 32, 48, 64, 96, 128 and so on.
int64_t darcy_proposal_last_tuned(const Proposal *p, int64_t step) {
  int64_t power = step & -step;
  if (p->block || step < FIRST_TUNING || (step != power && step != 3 * power))
    return -1;
  return step == FIRST_TUNING ? 0 : step == power ? step / 4 * 3 : 2 * power;
}

void darcy_proposal_prepare(Proposal *p) {
  size_t modes = p->modes, size = modes * modes;
  NACRE_SCOPED double *vectors = nacre_alloc(size, sizeof(double));
  NACRE_SCOPED double *scaled = nacre_alloc(size, sizeof(double));
  NACRE_SCOPED double *values = nacre_alloc(modes, sizeof(double));
  memcpy(vectors, p->hessian, size * sizeof(double));
  darcy_eigen(p->modes, vectors, values);
  p->step = fmin(p->step, sqrt(1 + fmax(values[modes - 1], 0))); // Where every β is 1.
  for (int noise = 0; noise < 2; noise++) {
    for (size_t k = 0; k < modes; k++) {
      double beta = fmin(1, p->step / sqrt(1 + fmax(values[k], 0)));
      double factor = noise ? beta : sqrt(1 - beta * beta);
      for (size_t m = 0; m < modes; m++)
        scaled[k * modes + m] = factor * vectors[k * modes + m];
    }
    darcy_multiply(1, transpose(matrix_of(p->modes, p->modes, vectors)),
                   matrix_of(p->modes, p->modes, scaled), 0, p->map + noise * size);
  }
}

void darcy_proposal_tune(Proposal *p, const Team *team, const double *coefficients,
                         double acceptance) {
  size_t size = (size_t)p->modes * p->modes;
  NACRE_SCOPED double *parts = nacre_alloc(team->count * size, sizeof *parts);
  NACRE_SCOPED double *sum = nacre_alloc(size, sizeof *sum);
  for (size_t c = 0; c < (size_t)team->count; c++)
    darcy_curvature_at(p->curvature, coefficients + c * p->modes, parts + c * size);
  darcy_team_sum(team, size, parts, sum);
  double fresh = isnan(acceptance) ? 1 : FRESH;
  if (isfinite(dot((int64_t)size, sum, sum)))
    for (size_t k = 0; k < size; k++)
      p->hessian[k] += fresh * (sum[k] / team->chains - p->hessian[k]);
  // For a random walk, the logarithm of the acceptance goes as the step to a power from 1 to 2.
  double ratio = log(TARGET_ACCEPTANCE) / log(fmin(fmax(acceptance, 1e-4), 0.85));
  p->step = isnan(acceptance) ? 0.5 : p->step * pow(ratio, 0.6);
  darcy_proposal_prepare(p);
}
