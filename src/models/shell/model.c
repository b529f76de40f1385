// Convection in a rotating spherical shell. Start with equations.c.
#include "models/shell/check.h"
#include "models/shell/checkpoint.h"
#include "models/shell/grid_file.h"
#include "models/shell/initial.h"
#include "models/shell/linear/tasks.h"
#include "models/shell/means.h"
#include "models/shell/measure.h"
#include "models/shell/ocean.h"
#include "models/shell/plan.h"
#include "models/shell/resolution.h"
#include "models/shell/series.h"
#include "models/shell/stepper.h"
#include "models/shell/view.h"
#include "nacre/team.h"

#include <stdlib.h>

static void *create(NacreRun *run) {
  const NacreCase *c = run->input;
  int rank = nacre_rank(run->comm), ranks = nacre_ranks(run->comm);
  Shell *s = nacre_alloc(1, sizeof *s);
  s->run = run;
  s->physics = shell_physics(c);
  s->scheme = &shell_schemes[nacre_case_choice(c, "time.scheme")];
  s->courant = nacre_case_real(c, "time.courant");
  s->layout = nacre_layout_create(shell_sphere(c));
  if (shell_coriolis_is_implicit(c))
    s->layout.order_ranks = ranks;
  else
    nacre_layout_use_ranks(&s->layout, ranks);
  nacre_layout_place(&s->layout, rank);
  s->operators = shell_operators_create(&s->physics, s->layout.sphere.nr);
  s->transform = nacre_transform_create(run->comm, &s->layout, run->timers);
  shell_stepper_create(s);
  s->meter = shell_meter_create(s);
  for (int k = 0; k < DETAILS; k++)
    nacre_run_average(run, shell_meter_array(s->meter, k));
  return s;
}

static void destroy(void *self) {
  Shell *s = self;
  shell_meter_destroy(s->meter);
  shell_stepper_destroy(s);
  nacre_transform_destroy(s->transform);
  shell_operators_destroy(&s->operators);
  nacre_layout_destroy(&s->layout);
  free(s);
}

static void report_traffic(Shell *s) {
  double sent[] = {s->step_traffic.bytes, s->step_traffic.messages};
  MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_DOUBLE, MPI_SUM, s->run->comm);
  nacre_values_set(&s->run->timing, "bytes_per_step", sent[0] / (double)s->steps_taken);
  nacre_values_set(&s->run->timing, "messages_per_step", sent[1] / (double)s->steps_taken);
}

static void finish(void *self, const double *const *means, NacreFile *file) {
  Shell *s = self;
  report_traffic(s);
  nacre_values_set(&s->run->results, "ekman", 1 / s->physics.rotation);
  nacre_values_set(&s->run->results, "ekman_2omega", 0.5 / s->physics.rotation);
  shell_report_critical(s->run, &s->physics);
  if (means)
    shell_report_means(s, means, file);
  shell_report_regime(s->run);
  shell_judge_resolution(s, means);
}

static const char *blow_up_cause(void *self) {
  const Shell *s = self;
  return s->courant > 1 ? "time.courant is above 1: lower it"
                        : "the grid is too coarse for this flow: raise grid.nr and grid.lmax, or "
                          "if they suffice, lower time.courant";
}

static const NacreTask tasks[] = {
    {"evolve", "Step the flow in time"},
    {"growth", "Find the leading linear modes of one order", shell_report_growth,
     .saves_progress = true},
    {"onset", "Find the critical Rayleigh number, order and frequency", shell_report_onset,
     .saves_progress = true},
    {"regime", "Place a real ocean among the regimes of rotating convection", shell_report_regime},
    {0}};

const NacreModel nacre_shell = {
    .name = "shell",
    .help = "Boussinesq convection in a rotating spherical shell",
    .keys = shell_keys,
    .tasks = tasks,
    .check = shell_check,
    .plan = shell_plan,
    .create = create,
    .destroy = destroy,
    .start = shell_start,
    .save = shell_save,
    .load = shell_load,
    .step_limit = shell_step_limit,
    .step = shell_step,
    .diagnose = shell_diagnose,
    .snapshot = shell_snapshot,
    .finish = finish,
    .view = shell_view,
    .blow_up_cause = blow_up_cause,
};
