// The chains' first state, and their checkpoints.
#include "models/darcy/sample/sampler.h"

#include "models/darcy/output.h"
#include "nacre/random.h"
#include "nacre/text.h"

#include <math.h>

// Synthetic pressures from another build of the program differ by round-off.
static const double SAME_DATA = 1e-8;

// An array with a row for each chain. Every rank of a group reads it, and the first writes it.
static NacreArray by_chain(const Sampler *s, const char *name, const char *long_name,
                           NacreAxis columns, NacreBox *box) {
  *box = (NacreBox){{s->team.first}, {s->team.count, columns.size}};
  return (NacreArray){name, long_name, "1", 2, {darcy_team_axis(&s->team), columns}, 1, box};
}

static NacreArray coefficients_array(const Sampler *s, NacreBox *box) {
  return by_chain(s, "coefficients", "Present coefficients, before conditioning",
                  darcy_mode_axis(s->problem.prior.modes), box);
}

static NacreArray tallies_array(const Sampler *s, NacreBox *box) {
  return by_chain(
      s, "tallies",
      "Minus the coarse and fine log-likelihoods; proposals that passed the first stage and "
      "both, now and at the last tuning; a trajectory's leap and span",
      (NacreAxis){"tally", TALLY_SIZE, NULL, "Number of the tally", "1"}, box);
}

static NacreArray hessian_array(const Sampler *s) {
  static const NacreAxis other = {"other_mode", 0, NULL, "Number of the mode", "1"};
  NacreArray array = {"hessian",
                      "Mean curvature of the likelihood",
                      "1",
                      2,
                      {darcy_mode_axis(s->problem.prior.modes), other}};
  array.axes[1].size = array.axes[0].size;
  return array;
}

static void start_from(Sampler *s, NacreFile *from) {
  NacreBox box;
  NacreArray array = coefficients_array(s, &box);
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(from, array.name, shape);
  if (shape[0] < s->team.chains || shape[1] != s->problem.prior.modes)
    nacre_case_refuse(s->run->input, "initial.from",
                      "has %lld chains of %lld modes: it needs this case's modes, and at least its "
                      "chains",
                      (long long)shape[0], (long long)shape[1]);
  else
    nacre_file_read(from, &array, s->coefficients);
}

void darcy_sampler_start(void *self, NacreFile *from, const NacreCase *from_case) {
  (void)from_case;
  Sampler *s = self;
  int modes = s->problem.prior.modes;
  if (from)
    start_from(s, from);
  for (int c = 0; c < s->team.count; c++) {
    double *state = s->coefficients + (size_t)c * modes;
    uint64_t stream = stream_of((Dice){.chain = s->team.first + c}, CHAIN_START);
    for (int k = 0; k < modes && !from; k++)
      state[k] = nacre_random_normal(s->seed, stream, k, 0);
    s->tallies[c].coarse_penalty = darcy_sampler_coarse_penalty(s, state);
    s->tallies[c].fine_penalty = darcy_likelihood_fine(s->likelihood);
    s->tallies[c].gait = FIRST_GAIT;
  }
  darcy_draws_record(&s->draws, 0, s->coefficients);
  if (s->hamiltonian)
    darcy_hamiltonian_tune(s->hamiltonian, &s->team, s->coefficients, NULL);
}

void darcy_sampler_save(void *self, NacreFile *checkpoint) {
  Sampler *s = self;
  darcy_sampler_catch_up(s, s->run->step);
  NacreBox boxes[2];
  NacreArray coefficients = coefficients_array(s, boxes), tallies = tallies_array(s, boxes + 1);
  coefficients.box_count = tallies.box_count = s->team.leads;
  nacre_file_write(checkpoint, &coefficients, s->coefficients);
  nacre_file_write(checkpoint, &tallies, (double *)s->tallies);
  darcy_draws_write(&s->draws, &s->team, &(Kriging){0}, checkpoint, "draws");
  darcy_survey_write(&s->problem.survey, checkpoint);
  NacreValues defined = {0};
  darcy_convergence_report(s->convergence, &defined);
  for (size_t k = 0; k < defined.count; k++)
    nacre_file_set_number(checkpoint, defined.items[k].name, defined.items[k].value);
  nacre_values_clear(&defined);
  if (!s->hamiltonian)
    return;
  NacreArray hessian = hessian_array(s);
  nacre_file_write_whole(checkpoint, &hessian, s->hamiltonian->hessian);
  nacre_file_set_number(checkpoint, "trajectory_duration", s->hamiltonian->duration);
}

static bool has_wells(NacreFile *checkpoint, const char *name, Wells wells) {
  bool same = true;
  for (int k = 0; k < WELL_COLUMNS; k++) {
    NACRE_SCOPED char *full = darcy_well_column_name(name, k);
    int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
    bool stored = nacre_file_shape(checkpoint, full, shape) == 1;
    NACRE_SCOPED double *column = stored ? nacre_file_read_whole(checkpoint, full) : NULL;
    same &= (size_t)shape[0] == wells.count;
    for (size_t w = 0; same && column && w < wells.count; w++)
      same = fabs(column[w] - well_column(wells.items[w], k)) <= SAME_DATA;
  }
  return same;
}

// The case names its files, but does not say what is in them.
static void require_same_data(Sampler *s, NacreFile *checkpoint) {
  NacreCase *c = s->run->input;
  bool same = has_wells(checkpoint, "pressure_well", s->problem.survey.pressure);
  same &= has_wells(checkpoint, "permeability_well", s->problem.survey.permeability);
  if (!same)
    nacre_case_refuse(c,
                      !s->problem.synthetic             ? "observations.file"
                      : nacre_case_has(c, "field.file") ? "field.file"
                                                        : NULL,
                      "the data differ from those that the chains in this folder have used: put "
                      "them back, or give -o a new folder");
}

void darcy_sampler_load(void *self, NacreFile *checkpoint) {
  Sampler *s = self;
  require_same_data(s, checkpoint);
  NacreBox boxes[2];
  NacreArray coefficients = coefficients_array(s, boxes), tallies = tallies_array(s, boxes + 1);
  nacre_file_read(checkpoint, &coefficients, s->coefficients);
  nacre_file_read(checkpoint, &tallies, (double *)s->tallies);
  darcy_draws_read(&s->draws, &s->team, checkpoint, "draws");
  s->convergence =
      (Convergence){nacre_file_number(checkpoint, "psrf"), nacre_file_number(checkpoint, "mpsrf"),
                    nacre_file_number(checkpoint, "effective_samples")};
  if (!s->hamiltonian)
    return;
  NacreArray hessian = hessian_array(s);
  hessian.box_count = 1;
  hessian.boxes = &(NacreBox){.count = {s->hamiltonian->modes, s->hamiltonian->modes}};
  s->hamiltonian->duration = nacre_file_number(checkpoint, "trajectory_duration");
  if (nacre_file_read(checkpoint, &hessian, s->hamiltonian->hessian))
    darcy_hamiltonian_prepare(s->hamiltonian);
}
