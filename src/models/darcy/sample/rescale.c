#include "models/darcy/sample/rescale.h"

#include "models/darcy/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

enum { MOVES_EACH = 4, MOST_HELD = 128 };

typedef struct {
  const Mass *mass;
  const Field *field;
  Matrix held; // The axes along which the field is kept.
  double rest; // The sum of the curvatures along the others.
} Rescaler;

static Rescaler create(const Hamiltonian *h) {
  const Mass *m = &h->mass;
  int64_t first = m->joint;
  while (first > 0 && m->joint - first < MOST_HELD &&
         h->weight * m->stated.curvatures[first - 1] > 1)
    first--;
  double rest = total(first, m->stated.curvatures) +
                total(m->count - m->joint, m->stated.curvatures + m->joint);
  return (Rescaler){m, h->field,
                    matrix_of(m->joint - first, m->joint, m->stated.axes + first * m->joint),
                    h->weight * rest};
}

// Sets Cholesky's factor of V A B Vᵀ, for the held axes V and diagonal matrices A and B. Returns
// the logarithm of that product's determinant.
static double factor(Matrix held, const double *a, const double *b, double *product) {
  NACRE_SCOPED double *scaled = nacre_alloc(held.rows * held.columns, sizeof *scaled);
  for (int64_t row = 0; row < held.rows; row++)
    for (int64_t k = 0; k < held.columns; k++)
      scaled[row * held.columns + k] = a[k] * b[k] * held.entry[row * held.columns + k];
  darcy_multiply(1, matrix_of(held.rows, held.columns, scaled), transpose(held), 0, product);
  return darcy_cholesky((int)held.rows, product);
}

// With the scales D before and D' after, moves the coefficients along sqrt(D D') Vᵀ until V D' θ'
// is V D θ. Going back undoes that exactly. Returns the logarithm of the Jacobian.
static double keep_field(const Rescaler *r, const double *from, double *to) {
  const int *places = r->mass->ranked;
  int64_t held = r->held.rows, joint = r->held.columns;
  if (!held)
    return 0;
  NACRE_SCOPED double *before = nacre_alloc(4 * joint + held + held * held, sizeof(double));
  double *after = before + joint, *between = after + joint, *change = between + joint;
  double *along = change + joint, *matrix = along + held;
  darcy_field_scales(r->field, from, (int)joint, places, before);
  darcy_field_scales(r->field, to, (int)joint, places, after);
  for (int64_t k = 0; k < joint; k++) {
    between[k] = sqrt(before[k] * after[k]);
    change[k] = (before[k] - after[k]) * from[places[k]];
  }
  for (int64_t row = 0; row < held; row++)
    along[row] = dot(joint, r->held.entry + row * joint, change);
  double jacobian = factor(r->held, before, between, matrix);
  jacobian -= factor(r->held, after, between, matrix);
  darcy_cholesky_solve((int)held, matrix, along);
  darcy_combine(held, along, 1, joint, r->held.entry, change);
  for (int64_t k = 0; k < joint; k++)
    to[places[k]] += between[k] * change[k];
  return jacobian;
}

// The steps vary in size about that which the curvature allows. Short waves have the amplitude
// sqrt(variance) / length^nu, so where both are unknown, steps that keep it can be much longer.
static void step_scales(const Rescaler *r, Rng rng, uint64_t site, double *to) {
  const Unknowns *u = &r->field->problem->unknowns;
  double size = 0.6 * pow(5, rng_uniform(rng, ACCEPTANCE, site)), held = (double)r->held.rows;
  double slope = 2 * r->field->problem->prior.covariance.smoothness * u->deviation[LENGTH] /
                 u->deviation[VARIANCE];
  if (slope > 0 && isfinite(slope) && rng_uniform(rng, ACCEPTANCE, site + SIDE_HEAD) < 0.5) {
    double step = size * rng_normal(rng, ACCEPTANCE, site + LENGTH) /
                  sqrt(1 + slope * slope + pow(u->deviation[LENGTH], 2) * held / 8);
    to[u->place[LENGTH]] += step;
    to[u->place[VARIANCE]] += slope * step;
    return;
  }
  for (int k = VARIANCE; k <= ANISOTROPY; k++)
    if (u->place[k])
      to[u->place[k]] += size * rng_normal(rng, ACCEPTANCE, site + k) /
                         sqrt(1 + pow(u->deviation[k], 2) * (r->rest + held) / 4);
}

double darcy_rescale(const Hamiltonian *h, Rng rng, double *unknowns, double penalty,
                     Interrupt *interrupt) {
  int count = h->field->problem->unknowns.count;
  Rescaler r = create(h);
  NACRE_SCOPED double *to = nacre_alloc(count, sizeof *to);
  for (int move = 0; move < MOVES_EACH * (count - h->mass.count) && !gives_up(interrupt); move++) {
    uint64_t site = STAGES + (uint64_t)move * PARAMETERS;
    memcpy(to, unknowns, count * sizeof *to);
    step_scales(&r, rng, site, to);
    double gain = keep_field(&r, unknowns, to);
    gain += (dot(count, unknowns, unknowns) - dot(count, to, to)) / 2;
    double next = h->guide ? darcy_guide_penalty(h->guide, to) : 0;
    if (passes(rng, site + PARAMETERS - 1, gain + h->weight * (penalty - next))) {
      memcpy(unknowns, to, count * sizeof *to);
      penalty = next;
    }
  }
  return penalty;
}
