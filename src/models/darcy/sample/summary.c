#include "models/darcy/sample/summary.h"

#include "models/darcy/dense.h"
#include "models/darcy/free_all.h"
#include "models/darcy/sample/left_out.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Of all the chains' draws: those that are solved for, unless the goal needs more, and those that
// are examined closely.
enum { SOLVED = 1000, EXAMINED = 32 };
// Few wells leave the problem far from linear, and cost little, so more draws are examined.
enum { WELLS_EXAMINED = 2048, MOST_EXAMINED = 256 };

// Sums of differences from a typical value, and of their squares, for each of the group's chains.
typedef struct {
  int64_t size, count;
  double *typical, *sums;
} Sums;

static Sums create_sums(const Team *team, int64_t size, const double *typical) {
  double *copy = nacre_alloc(size, sizeof *copy);
  return (Sums){size, 0, typical ? memcpy(copy, typical, size * sizeof *copy) : copy,
                nacre_alloc(2 * size * team->count, sizeof(double))};
}

static void add(Sums *s, int chain, const double *values) {
  double *sums = s->sums + 2 * s->size * chain, *squares = sums + s->size;
  for (int64_t k = 0; k < s->size; k++) {
    double difference = values[k] - s->typical[k];
    sums[k] += difference;
    squares[k] += difference * difference;
  }
  s->count += !chain;
}

// It uses up the sums.
static Spread spread_of(Sums *s, const Team *team) {
  Spread spread = {nacre_alloc(2 * s->size, sizeof(double))};
  spread.deviation = spread.mean + s->size;
  darcy_team_sum_rows(team, 2 * s->size, s->sums, spread.mean);
  double count = (double)(s->count * team->chains);
  for (int64_t k = 0; k < s->size; k++) {
    double offset = spread.mean[k] / count;
    spread.deviation[k] =
        sqrt(fmax(spread.deviation[k] - count * offset * offset, 0) / (count - 1));
    spread.mean[k] = s->typical[k] + offset;
  }
  free(s->typical);
  free(s->sums);
  return spread;
}

static const char *const PARAMETER_NAMES[PARAMETERS] = {
    "prior_mean", "prior_variance", "prior_length_x", "prior_length_y", "left_head",
    "right_head", "bottom_head",    "top_head",       "recharge"};

// In the places of LENGTH and ANISOTROPY stand the two lengths, each of which changes with both.
static bool is_reported(const Unknowns *u, int k) {
  return k == LENGTH || k == ANISOTROPY ? u->place[LENGTH] || u->place[ANISOTROPY] : u->place[k];
}

char *darcy_scalar_names(const Problem *p) {
  char *names = NULL;
  for (int k = 0; k < PARAMETERS; k++)
    if (is_reported(&p->unknowns, k))
      nacre_append(&names, "%s ", PARAMETER_NAMES[k]);
  NACRE_SCOPED char *predictions = darcy_prediction_names(p);
  nacre_append(&names, "%s", predictions);
  return names;
}

// Heads and recharge that vary are given at the middle. Returns how many values there are.
static int set_parameters(const Problem *p, const double *vector, double *values) {
  const Unknowns *u = &p->unknowns;
  Covariance c = p->prior.covariance;
  double stretch[2], middle[] = {from_unit(&p->site, X, 0.5), from_unit(&p->site, Y, 0.5)};
  darcy_stretch(u, vector, stretch);
  double all[PARAMETERS] = {[MEAN] = p->prior.mean + shift_of(u, vector, MEAN),
                            [VARIANCE] = c.variance * exp(shift_of(u, vector, VARIANCE)),
                            [LENGTH] = c.length_x * exp(stretch[X]),
                            [ANISOTROPY] = c.length_y * exp(stretch[Y]),
                            [RECHARGE] = nacre_formula_value(p->site.recharge, middle) +
                                         shift_of(u, vector, RECHARGE)};
  for (int side = 0; side < SIDES; side++)
    all[SIDE_HEAD + side] =
        darcy_side_value(&p->site, side, 0.5) + shift_of(u, vector, SIDE_HEAD + side);
  int count = 0;
  for (int k = 0; k < PARAMETERS; k++)
    if (is_reported(u, k))
      values[count++] = all[k];
  return count;
}

typedef struct {
  Sampler *sampler;
  Predictor predictor;
  Guide *guide; // NULL unless wells are left out by linearising.
  Interrupt interrupt;
  int64_t examined; // Draws of each chain.
  Sums ln_k, head, readings, left_out, left_out_variance;
  double *heads, *work;
  Energy *energies; // For each chain.
  Path *paths;      // For each chain and examined draw.
} Pass;

static void solve(Pass *pass) {
  Likelihood *l = pass->sampler->likelihood;
  darcy_likelihood_solve(l);
  darcy_flow_own_heads(l->fine.flow, 0, pass->heads);
}

static void examine(Pass *pass, int chain, int64_t number, const double *draw) {
  Sampler *s = pass->sampler;
  size_t paths = s->problem.paths.count;
  memcpy(pass->paths + (chain * pass->examined + number) * paths, pass->predictor.paths,
         paths * sizeof(Path));
  Energy energy = darcy_energy(s->likelihood->fine.flow);
  pass->energies[chain].dissipation += energy.dissipation;
  pass->energies[chain].gap += energy.gap;
  if (!pass->guide)
    return;
  double *variances = pass->work + s->problem.survey.all.count;
  darcy_left_out_linearised(pass->guide, draw, s->likelihood->readings, pass->work, variances,
                            &pass->interrupt);
  add(&pass->left_out, chain, pass->work);
  add(&pass->left_out_variance, chain, variances);
}

static Pass begin_pass(Sampler *s, const double *mean, int64_t solved) {
  const Problem *p = &s->problem;
  const Team *team = &s->team;
  Likelihood *l = s->likelihood;
  int64_t cells = row_count(l->own) * p->grid.nx, wells = (int64_t)p->survey.all.count;
  l->fine.flow->tests = p->site.tests;
  int64_t examined = nacre_most(
      EXAMINED, nacre_least(p->noisy ? WELLS_EXAMINED / (int64_t)p->noisy : 0, MOST_EXAMINED));
  Pass pass = {s,
               darcy_predictor_create(p, l->fine.flow),
               .interrupt = interrupt_for(s->run),
               .examined = nacre_least((examined - 1) / team->chains + 1, solved),
               .heads = nacre_alloc(cells, sizeof(double)),
               .work = nacre_alloc(2 * wells, sizeof(double)),
               .energies = nacre_alloc(team->count, sizeof(Energy))};
  pass.paths = nacre_alloc(team->count * pass.examined * p->paths.count, sizeof(Path));
  if (p->noisy && p->noisy <= MOST_LINEARISED)
    pass.guide = darcy_guide_create(l, s->hamiltonian ? s->hamiltonian->guide->grid
                                                      : darcy_guide_first_grid(p));
  darcy_likelihood_set(l, mean);
  solve(&pass);
  pass.ln_k = create_sums(team, cells, own_field(l));
  pass.head = create_sums(team, cells, pass.heads);
  pass.readings = create_sums(team, wells, l->readings);
  pass.left_out = create_sums(team, wells, l->readings);
  pass.left_out_variance = create_sums(team, wells, NULL);
  return pass;
}

// The variance is that within a linearisation, and that between them.
static Spread end_left_out(Pass *pass, const Spread *readings) {
  const Sampler *s = pass->sampler;
  Spread spread = spread_of(&pass->left_out, &s->team);
  NACRE_SCOPED double *within = spread_of(&pass->left_out_variance, &s->team).mean;
  for (size_t w = 0; w < s->problem.survey.all.count; w++)
    if (pass->guide && !pass->interrupt.ended)
      spread.deviation[w] = sqrt(within[w] + pow(spread.deviation[w], 2));
    else
      darcy_left_out_by_moments(&s->problem.survey.all.items[w], readings->mean[w],
                                readings->deviation[w], &spread.mean[w], &spread.deviation[w]);
  return spread;
}

static void end_pass(Pass *pass, Summary *summary) {
  const Sampler *s = pass->sampler;
  const Team *team = &s->team;
  summary->ln_k = spread_of(&pass->ln_k, team);
  summary->head = spread_of(&pass->head, team);
  summary->readings = spread_of(&pass->readings, team);
  summary->left_out = end_left_out(pass, &summary->readings);
  darcy_team_sum(team, 2, (double *)pass->energies, (double *)&summary->energy);
  size_t paths = pass->examined * s->problem.paths.count;
  summary->paths = nacre_alloc(team->chains * paths, sizeof(Path));
  summary->path_draws = pass->interrupt.ended ? 1 : (int)(team->chains * pass->examined);
  darcy_team_gather(team, paths * sizeof(Path) / sizeof(double), (double *)pass->paths,
                    (double *)summary->paths);
  darcy_predictor_clear(&pass->predictor);
  darcy_guide_destroy(pass->guide);
  FREE_ALL(pass->heads, pass->work, pass->energies, pass->paths);
}

static void add_solved(Pass *pass, Draws *scalars, int chain, int64_t number, const double *draw) {
  Sampler *s = pass->sampler;
  solve(pass);
  add(&pass->head, chain, pass->heads);
  add(&pass->readings, chain, s->likelihood->readings);
  double *values = draw_of(scalars, chain, number);
  values += set_parameters(&s->problem, s->likelihood->field.conditioned, values);
  darcy_predict(&pass->predictor, values);
  scalars->count = number + 1;
  int64_t apart = scalars->room / pass->examined;
  if (number % apart == 0 && number / apart < pass->examined)
    examine(pass, chain, number / apart, draw);
}

Summary darcy_summary_create(Sampler *s, const double *mean) {
  const Draws *d = &s->draws;
  int64_t kept = d->count - first_draw(d, darcy_sampler_burn_in(s));
  double wanted = fmax(fmax(SOLVED, 2.5 * s->goal.effective_samples) / s->team.chains, 2);
  int64_t apart = (int64_t)ceil((double)kept / wanted), solved = (kept + apart - 1) / apart;
  Pass pass = begin_pass(s, mean, solved);
  int scalars = set_parameters(&s->problem, mean, (double[PARAMETERS]){0}) +
                darcy_prediction_count(&s->problem);
  Summary summary = {.scalars = darcy_draws_create(s->team.count, scalars, solved, 0)};
  for (int64_t age = 0; age < kept; age++) {
    for (int c = 0; c < s->team.count; c++) {
      const double *draw = draw_of(d, c, d->count - 1 - age);
      darcy_likelihood_set(s->likelihood, draw);
      add(&pass.ln_k, c, own_field(s->likelihood));
      if (age % apart == 0)
        add_solved(&pass, &summary.scalars, c, age / apart, draw);
    }
    if ((age % apart == 0 || age == kept - 1) && all_give_up(&pass.interrupt)) {
      nacre_run_log(s->run, "to stop at once, maps and predictions use %lld draws of each chain",
                    (long long)age + 1);
      break;
    }
  }
  end_pass(&pass, &summary);
  return summary;
}

void darcy_summary_clear(Summary *s) {
  FREE_ALL(s->ln_k.mean, s->head.mean, s->readings.mean, s->left_out.mean, s->scalars.values,
           s->paths);
}

double darcy_summary_bytes(const Problem *p, int chains, int64_t rows) {
  double linearised = p->noisy <= MOST_LINEARISED ? (double)p->noisy : 0;
  return sizeof(double) *
         ((2.0 * chains + 4) *
              (2.0 * (double)(rows * p->grid.nx) + 3.0 * (double)p->survey.all.count) +
          linearised * (p->unknowns.count + linearised) + 2.0 * SOLVED * darcy_prediction_count(p));
}
