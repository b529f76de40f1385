// The chains' first state, and their checkpoints.
#include "models/darcy/sample/sampler.h"

#include "models/darcy/output.h"
#include "nacre/text.h"

#include <math.h>

// An array with a row for each chain. Every rank of a group reads it, and the first writes it.
static NacreArray by_chain(const Sampler *s, const char *name, const char *long_name,
                           NacreAxis columns, NacreBox *box) {
  *box = (NacreBox){{s->team.first}, {s->team.count, columns.size}};
  return (NacreArray){name, long_name, "1", 2, {darcy_team_axis(&s->team), columns}, 1, box};
}

static NacreArray coefficients_array(const Sampler *s, NacreBox *box) {
  return by_chain(s, "coefficients", "Present coefficients, before conditioning",
                  darcy_mode_axis(s->problem.unknowns.count), box);
}

static NacreArray tallies_array(const Sampler *s, NacreBox *box) {
  return by_chain(
      s, "tallies",
      "Minus the coarse and fine log-likelihoods; proposals that passed the first stage and "
      "both, now and at the last tuning; a trajectory's leap and span",
      (NacreAxis){"tally", TALLY_SIZE, NULL, "Number of the tally", "1"}, box);
}

void darcy_sampler_check_start(MPI_Comm comm, NacreCase *c, NacreFile *from,
                               const NacreCase *from_case) {
  (void)comm, (void)from_case;
  if (!from)
    return;
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(from, "coefficients", shape);
  int modes = (int)nacre_case_number_or(c, "prior.modes", nacre_case_length(c, "prior.cosines"));
  if (shape[0] < nacre_case_integer(c, "sampler.chains") ||
      shape[1] != darcy_unknowns_read(c, modes).count)
    nacre_case_refuse(c, "initial.from",
                      "has %lld chains of %lld unknowns: it needs this case's modes and unknown "
                      "parameters, and at least its chains",
                      (long long)shape[0], (long long)shape[1]);
}

void darcy_sampler_start(void *self, NacreFile *from, const NacreCase *from_case) {
  Sampler *s = self;
  int modes = s->problem.unknowns.count;
  NacreBox box;
  NacreArray array = coefficients_array(s, &box);
  darcy_sampler_check_start(s->team.all, s->run->input, from, from_case);
  if (nacre_case_refused(s->run->input) || (from && !nacre_file_read(from, &array, s->states)))
    return;
  for (int c = 0; c < s->team.count; c++) {
    double *state = state_of(s, c);
    for (int k = 0; k < modes && !from; k++)
      state[k] = rng_normal((Rng){s->seed, s->team.first + c}, CHAIN_START, k);
    s->tallies[c].coarse_penalty = darcy_sampler_coarse_penalty(s, state);
    darcy_likelihood_set(s->likelihood, state);
    s->tallies[c].fine_penalty = darcy_likelihood_fine(s->likelihood);
    s->tallies[c].leapfrog = FIRST_LEAPFROG;
  }
  darcy_draws_record(&s->draws, 0, s->states);
  if (s->hamiltonian)
    darcy_sampler_tune(s);
}

static void save_tuning(const Sampler *s, NacreFile *checkpoint) {
  const Hamiltonian *h = s->hamiltonian;
  NacreAxis entries = {"hessian_entry", (int64_t)hessian_size(&h->mass), NULL,
                       "Number of the entry", "1"};
  NacreArray hessian = {"hessian",
                        "Mean curvature of the likelihood: a matrix for the leading unknowns, and "
                        "then the diagonal for the rest",
                        "1",
                        1,
                        {entries}};
  nacre_file_write_whole(checkpoint, &hessian, h->mass.hessian);
  nacre_file_set_number(checkpoint, "trajectory_duration", h->duration);
  nacre_file_set_number(checkpoint, "owes_tuning", s->owes_tuning);
  if (!h->guide)
    return;
  nacre_file_set_number(checkpoint, "guide_nx", (double)h->guide->grid.nx);
  nacre_file_set_number(checkpoint, "guide_ny", (double)h->guide->grid.ny);
  darcy_list_write((List){"pressure_well", s->problem.survey.pressure}, checkpoint, "offset",
                   "What is added to the guide's reading", h->guide->offsets);
}

// Format 1 has the whole matrix, in the order of the modes.
static void load_hessian(Mass *m, NacreFile *checkpoint) {
  bool whole = nacre_file_shape(checkpoint, "hessian", NULL) == 2;
  NACRE_SCOPED double *stored = nacre_file_read_whole(checkpoint, "hessian");
  size_t joint = m->joint, square = joint * joint;
  for (size_t k = 0; stored && k < hessian_size(m); k++) {
    size_t row = k < square ? k / joint : k - square + joint, column = k < square ? k % joint : row;
    m->hessian[k] = stored[whole ? (size_t)m->ranked[row] * m->count + m->ranked[column] : k];
  }
  darcy_mass_prepare(m);
}

// Format 1 has neither offsets nor a guide other than the case's.
static void load_tuning(Sampler *s, NacreFile *checkpoint) {
  Hamiltonian *h = s->hamiltonian;
  load_hessian(&h->mass, checkpoint);
  h->duration = nacre_file_number(checkpoint, "trajectory_duration");
  s->owes_tuning = nacre_file_number(checkpoint, "owes_tuning") == 1;
  double nx = nacre_file_number(checkpoint, "guide_nx"),
         ny = nacre_file_number(checkpoint, "guide_ny");
  if (isnan(nx))
    return;
  darcy_sampler_set_guide(s, (Grid){(int64_t)nx, (int64_t)ny});
  NacreBox box = {.count = {(int64_t)s->problem.survey.pressure.count}};
  if (box.count[0])
    nacre_file_read(checkpoint,
                    &(NacreArray){"pressure_well_offset", .dimensions = 1, .box_count = 1, &box},
                    h->guide->offsets);
}

void darcy_sampler_save(void *self, NacreFile *checkpoint) {
  Sampler *s = self;
  darcy_sampler_catch_up(s, s->run->step);
  NacreBox boxes[2];
  NacreArray coefficients = coefficients_array(s, boxes), tallies = tallies_array(s, boxes + 1);
  coefficients.box_count = tallies.box_count = s->team.leads;
  nacre_file_write(checkpoint, &coefficients, s->states);
  nacre_file_write(checkpoint, &tallies, (double *)s->tallies);
  darcy_draws_write(&s->draws, &s->team, &(Kriging){0}, checkpoint, "draws");
  darcy_survey_write(&s->problem.survey, checkpoint);
  NacreValues defined = {0};
  darcy_convergence_report(s->convergence, &defined);
  for (size_t k = 0; k < defined.count; k++)
    nacre_file_set_number(checkpoint, defined.items[k].name, defined.items[k].value);
  nacre_values_clear(&defined);
  if (s->hamiltonian)
    save_tuning(s, checkpoint);
}

// Folders of format 1 do not know what their input files held.
static bool require_same_data(Sampler *s, NacreFile *checkpoint) {
  NacreCase *c = s->run->input;
  bool same = darcy_survey_matches(&s->problem.survey, checkpoint);
  if (!same)
    nacre_case_refuse(c,
                      !s->problem.synthetic             ? "observations.file"
                      : nacre_case_has(c, "field.file") ? "field.file"
                                                        : NULL,
                      "the data differ from those that the chains in this folder have used: put "
                      "them back, or give -o a new folder");
  return same;
}

void darcy_sampler_load(void *self, NacreFile *checkpoint) {
  Sampler *s = self;
  if (!require_same_data(s, checkpoint))
    return;
  NacreBox boxes[2];
  NacreArray coefficients = coefficients_array(s, boxes), tallies = tallies_array(s, boxes + 1);
  nacre_file_read(checkpoint, &coefficients, s->states);
  nacre_file_read(checkpoint, &tallies, (double *)s->tallies);
  darcy_draws_read(&s->draws, &s->team, checkpoint, "draws");
  s->convergence =
      (Convergence){nacre_file_number(checkpoint, "psrf"), nacre_file_number(checkpoint, "mpsrf"),
                    nacre_file_number(checkpoint, "effective_samples")};
  if (s->hamiltonian)
    load_tuning(s, checkpoint);
}
