// A ring of phase oscillators with nonlocal coupling and a periodic force.
#include "models/chimera/history.h"
#include "models/chimera/means.h"
#include "models/chimera/state.h"
#include "models/chimera/steady/tasks.h"
#include "models/chimera/verdict.h"

#include <stdlib.h>
#include <string.h>

// In units of the time in which the fastest phase turns by a radian: the longest adaptive step, and
// the longest fixed one. The equations' fastest decay is as quick, and RK4 is stable to 2.8.
static const double ACCURATE_STEP = 0.15, LONGEST_STEP = 1.5;

typedef struct {
  NacreRun *run;
  Ring ring;
  Coarse coarse;
  History history;
  Means means;
  double step_limit;
} Model;

static void plan_evolve(NacreCase *c, int ranks, NacrePlan *plan) {
  Layout layout = ring_layout(c, 1, 0);
  ranks = ranks < layout.groups ? ranks : layout.groups;
  nacre_plan_use_ranks(plan, ranks);
  nacre_plan_memory(plan, ring_bytes(c, ranks) + history_bytes(c) + means_bytes(c, ranks));
  nacre_plan_note(plan, "points per rank: about %.0f", ceil((double)layout.points / ranks));
  if (ring_has_few_harmonics(c))
    nacre_plan_note(plan, "coupling: projections on the kernel's harmonics");
  else if (chimera_kernel_key(c))
    nacre_plan_note(plan, "coupling: Fourier transforms of %lld points",
                    (long long)fourier_size(layout.points));
  else
    nacre_plan_note(plan, "coupling: the exponential kernel, by two recursions");
  nacre_plan_series(plan, "order", "modulus of the ring's mean z", "1");
  nacre_plan_series(plan, "phase_offset", "argument of that mean, less the force's phase", "rad");
  nacre_plan_series(plan, "local_order_min", "least modulus of the local order parameter", "1");
  nacre_plan_series(plan, "local_order_max", "greatest modulus of the local order parameter", "1");
  nacre_plan_settling(plan, "order"); // The offset drifts for ever, unless the ring is locked.
  nacre_plan_result(
      plan, "coherent_frequency coherent_frequency_error coherent_fraction entrained_fraction");
  chimera_plan_verdict(plan);
}

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  const char *task = nacre_case_text(c, "task");
  if (!strcmp(task, "evolve")) {
    plan_evolve(c, ranks, plan);
    return;
  }
  nacre_plan_use_ranks(plan, 1);
  (strcmp(task, "tongue") ? chimera_plan_stationary : chimera_plan_tongue)(plan);
}

static void *create(NacreRun *run) {
  Model *model = nacre_alloc(1, sizeof *model);
  model->run = run;
  ring_create(&model->ring, run);
  coarse_create(&model->coarse, &model->ring, run->input);
  history_create(&model->history, run->input);
  means_create(&model->means, run, &model->ring, &model->coarse);
  return model;
}

static void destroy(void *self) {
  Model *model = self;
  ring_destroy(&model->ring);
  coarse_destroy(&model->coarse);
  history_destroy(&model->history);
  means_destroy(&model->means);
  free(model);
}

// Phases cannot blow up, so too long a step would only give wrong ones: it is refused.
static void require_short_step(NacreCase *c, double rate) {
  if (nacre_case_number_or(c, "time.dt", 0) * rate > LONGEST_STEP)
    nacre_case_refuse(c, "time.dt",
                      "is too long to follow the phases: give at most %.3g, or leave it out",
                      0.99 * LONGEST_STEP / rate);
}

static void check_inputs(MPI_Comm comm, NacreCase *c, NacreFile *from, const NacreCase *from_case) {
  (void)from, (void)from_case;
  Physics physics = chimera_physics(c);
  require_short_step(c, chimera_fastest_rate(&physics, ring_check_kernel(comm, c)));
}

static bool prepare(Model *model, NacreFile *checkpoint) {
  NacreCase *c = model->run->input;
  if (!ring_couple(&model->ring, model->run, checkpoint))
    return false;
  double rate = ring_fastest_rate(&model->ring);
  model->step_limit = (nacre_case_has(c, "time.dt") ? LONGEST_STEP : ACCURATE_STEP) / rate;
  require_short_step(c, rate);
  return !nacre_case_refused(c);
}

static void start(void *self, NacreFile *from, const NacreCase *from_case) {
  Model *model = self;
  if (!prepare(model, NULL))
    return;
  chimera_start(&model->ring, model->run, from, from_case);
  ring_refresh(&model->ring);
  history_update(&model->history, &model->coarse, &model->ring, 0);
}

static void save(void *self, NacreFile *checkpoint) {
  Model *model = self;
  chimera_save(&model->ring, &model->coarse, checkpoint);
  history_save(&model->history, &model->coarse, checkpoint);
}

static void load(void *self, NacreFile *checkpoint) {
  Model *model = self;
  if (!prepare(model, checkpoint))
    return;
  chimera_load(&model->ring, checkpoint);
  ring_refresh(&model->ring);
  history_load(&model->history, checkpoint);
}

static double step_limit(void *self) {
  return ((Model *)self)->step_limit;
}

static void step(void *self, double time, double dt) {
  Model *model = self;
  double force_start = model->ring.physics.force_start;
  if (time < force_start && force_start <= time + dt &&
      nacre_case_is(model->run->input, "time.average_from", "auto"))
    nacre_run_restart_averages(model->run);
  ring_step(&model->ring, time, dt);
  history_update(&model->history, &model->coarse, &model->ring, time + dt);
}

static void diagnose(void *self, NacreValues *values, double *const *fields) {
  Model *model = self;
  Coarse *coarse = &model->coarse;
  double time = model->run->time;
  coarse_measure(coarse, &model->ring);
  coarse_smooth(coarse);
  nacre_values_set(values, "order", cabs(coarse->mean));
  nacre_values_set(values, "phase_offset",
                   history_unwrap(&model->history, coarse->mean) -
                       model->ring.physics.force_frequency * time);
  nacre_values_set(values, "local_order_min", coarse->least_order);
  nacre_values_set(values, "local_order_max", coarse->greatest_order);
  if (fields)
    means_sample(&model->means, &model->ring, coarse, time, fields);
}

static void snapshot(void *self, NacreFile *file) {
  Model *model = self;
  chimera_snapshot(&model->ring, &model->coarse, model->run->time, file);
}

static const char *unsettled(void *self, const NacreValues *series, bool vanished) {
  (void)series, (void)vanished;
  Model *model = self;
  return chimera_unsettled(&model->ring.physics, &model->history, model->run->time);
}

static void finish(void *self, const double *const *means, NacreFile *file) {
  Model *model = self;
  NacreRun *run = model->run;
  NacreFile *history = nacre_run_create_file(run, "history.h5");
  history_write(&model->history, &model->coarse, history, "");
  nacre_run_publish_with_view(run, history);
  if (!means)
    return;
  Averaged averaged =
      means_write(&model->means, &model->ring, &model->coarse, run->time, means, file);
  nacre_values_set(&run->results, "coherent_frequency", averaged.coherent_frequency);
  nacre_values_set(&run->results, "coherent_fraction", averaged.coherent_fraction);
  nacre_values_set(&run->results, "entrained_fraction", averaged.entrained_fraction);
  coarse_measure(&model->coarse, &model->ring);
  coarse_smooth(&model->coarse);
  chimera_give_verdict(run, &model->ring, &model->coarse, &model->history, &averaged);
}

static const NacreTask tasks[] = {{"evolve", "Step the oscillators, or their field, in time"},
                                  {"stationary", "The free or locked chimera, and its eigenvalues",
                                   chimera_compute_stationary, .saves_progress = true},
                                  {"tongue", "The frequencies of the force that lock a chimera",
                                   chimera_compute_tongue, .saves_progress = true},
                                  {0}};

const NacreModel nacre_chimera = {
    .name = "chimera",
    .help = "Chimera states on a forced ring of phase oscillators",
    .keys = chimera_keys,
    .tasks = tasks,
    .check = chimera_check,
    .plan = plan,
    .check_inputs = check_inputs,
    .create = create,
    .destroy = destroy,
    .start = start,
    .save = save,
    .load = load,
    .step_limit = step_limit,
    .step = step,
    .diagnose = diagnose,
    .snapshot = snapshot,
    .unsettled = unsettled,
    .finish = finish,
    .view = chimera_view,
};
