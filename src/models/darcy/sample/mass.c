#include "models/darcy/sample/mass.h"

#include "models/darcy/dense.h"
#include "models/darcy/free_all.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An axis with less curvature than this needs no mass.
static const double FLAT = 0.2;

static Frame create_frame(const Mass *m) {
  return (Frame){nacre_alloc((size_t)m->joint * m->joint, sizeof(double)),
                 nacre_alloc(m->count, sizeof(double))};
}

Mass darcy_mass_create(const Problem *p) {
  Mass m = {.ranked = nacre_alloc(p->unknowns.count, sizeof(int))};
  for (int k = 0; k < p->unknowns.count; k++)
    if (!is_scale(&p->unknowns, darcy_ranked_unknown(p, k)))
      m.ranked[m.count++] = darcy_ranked_unknown(p, k);
  int joint = m.joint = (int)nacre_least(m.count, JOINTLY_MOVED);
  m.hessian = nacre_alloc(hessian_size(&m), sizeof(double));
  m.stated = create_frame(&m);
  m.present = m.count < p->unknowns.count ? create_frame(&m) : m.stated;
  m.work = nacre_alloc(joint, sizeof(double));
  darcy_mass_prepare(&m);
  return m;
}

void darcy_mass_clear(Mass *m) {
  if (m->present.axes != m->stated.axes) {
    free(m->present.axes);
    free(m->present.curvatures);
  }
  FREE_ALL(m->ranked, m->hessian, m->stated.axes, m->stated.curvatures, m->work);
}

void darcy_mass_prepare(Mass *m) {
  size_t square = (size_t)m->joint * m->joint;
  Frame f = m->stated;
  memcpy(f.axes, m->hessian, square * sizeof(double));
  memcpy(f.curvatures + m->joint, m->hessian + square, (m->count - m->joint) * sizeof(double));
  darcy_eigen(m->joint, f.axes, f.curvatures);
  for (int k = 0; k < m->count; k++)
    f.curvatures[k] = fmax(f.curvatures[k], 0);
}

// The scaled axes are made orthogonal from the steepest on, so no flat one takes on their
// curvature.
void darcy_mass_scale(Mass *m, const Field *field, const double *unknowns) {
  if (m->present.axes == m->stated.axes)
    return;
  int64_t joint = m->joint, steep = 0;
  double *curvatures = m->present.curvatures;
  darcy_field_scales(field, unknowns, m->count, m->ranked, curvatures);
  for (; steep < joint && m->stated.curvatures[joint - 1 - steep] > FLAT; steep++)
    for (int64_t k = 0; k < joint; k++)
      m->present.axes[steep * joint + k] =
          curvatures[k] * m->stated.axes[(joint - 1 - steep) * joint + k];
  memset(curvatures, 0, joint * sizeof *curvatures);
  darcy_orthogonalise(m->joint, (int)steep, m->present.axes, curvatures);
  for (int64_t k = 0; k < m->count; k++)
    curvatures[k] *= curvatures[k] * m->stated.curvatures[k < joint ? joint - 1 - k : k];
}

// H = JᵀJ, where a row of J is the gradient of a reading over its error, and costs a solve. Many
// wells share the rows, with random signs, which leaves the mean of JᵀJ as it is.
static void find_hessian(const Mass *m, Guide *g, Rng rng, const double *unknowns,
                         Interrupt *interrupt, double *hessian) {
  const Likelihood *l = g->likelihood;
  int64_t wells = (int64_t)l->problem->survey.all.count, joint = m->joint;
  int64_t rows = nacre_least(wells, nacre_most(2 * joint, 128));
  NACRE_SCOPED double *weights = nacre_alloc(wells, sizeof *weights);
  NACRE_SCOPED double *gradient = nacre_alloc(l->problem->unknowns.count, sizeof *gradient);
  NACRE_SCOPED double *leading = nacre_alloc(rows * joint, sizeof *leading);
  NACRE_SCOPED double *scales = nacre_alloc(m->count, sizeof *scales);
  darcy_field_scales(&g->field, unknowns, m->count, m->ranked, scales);
  rng.step++; // Step 0 has the noise of synthetic data.
  darcy_guide_penalty(g, unknowns);
  for (int64_t row = 0; row < rows && !gives_up(interrupt); row++) {
    for (int64_t w = row; w < wells; w += rows)
      weights[w] = copysign(sqrt(l->precisions[w]), rng_uniform(rng, DATA_NOISE, w) - 0.5);
    darcy_guide_pull_back(g, weights, gradient);
    for (int64_t w = row; w < wells; w += rows)
      weights[w] = 0;
    for (int64_t k = 0; k < joint; k++)
      leading[row * joint + k] = gradient[m->ranked[k]] / scales[k];
    for (int64_t k = joint; k < m->count; k++)
      hessian[joint * joint + k - joint] += pow(gradient[m->ranked[k]] / scales[k], 2);
  }
  Matrix jacobian = matrix_of(rows, joint, leading);
  darcy_multiply(1, transpose(jacobian), jacobian, 0, hessian);
}

void darcy_mass_learn(Mass *m, Guide *g, const Team *team, Rng rng, const double *unknowns,
                      double fresh, Interrupt *interrupt) {
  size_t size = hessian_size(m);
  NACRE_SCOPED double *parts = nacre_alloc(team->count * size, sizeof *parts);
  NACRE_SCOPED double *sum = nacre_alloc(size, sizeof *sum);
  for (size_t c = 0; c < (size_t)team->count && !gives_up(interrupt); c++, rng.chain++)
    find_hessian(m, g, rng, unknowns + c * g->likelihood->problem->unknowns.count, interrupt,
                 parts + c * size);
  if (all_give_up(interrupt))
    return;
  darcy_team_sum(team, size, parts, sum);
  if (isfinite(dot((int64_t)size, sum, sum)))
    for (size_t k = 0; k < size; k++)
      m->hessian[k] += fresh * (sum[k] / team->chains - m->hessian[k]);
  darcy_mass_prepare(m);
}

void darcy_mass_to_axes(const Mass *m, const double *vector, double *components) {
  int64_t joint = m->joint;
  for (int k = 0; k < joint; k++)
    m->work[k] = vector[m->ranked[k]];
  for (int k = 0; k < joint; k++)
    components[k] = dot(joint, m->present.axes + k * joint, m->work);
  for (int k = m->joint; k < m->count; k++)
    components[k] = vector[m->ranked[k]];
}

void darcy_mass_from_axes(const Mass *m, const double *components, double *vector) {
  darcy_combine(m->joint, components, 1, m->joint, m->present.axes, m->work);
  for (int k = 0; k < m->count; k++)
    vector[m->ranked[k]] = k < m->joint ? m->work[k] : components[k];
}
