// Convection in a rotating spherical shell. The equations are in terms/: start with velocity.c.
#include "models/shell/case/check.h"
#include "models/shell/case/ocean.h"
#include "models/shell/diagnostics/balances.h"
#include "models/shell/diagnostics/derived.h"
#include "models/shell/diagnostics/means.h"
#include "models/shell/diagnostics/regrid_sums.h"
#include "models/shell/diagnostics/series.h"
#include "models/shell/diagnostics/settling.h"
#include "models/shell/files/checkpoint.h"
#include "models/shell/files/view.h"
#include "models/shell/linear/response_task.h"
#include "models/shell/linear/tasks.h"
#include "models/shell/output/output.h"
#include "models/shell/physics/critical.h"
#include "models/shell/plan.h"
#include "models/shell/resolution/control.h"
#include "models/shell/resolution/step_error.h"
#include "models/shell/resolution/verdict.h"
#include "models/shell/start/initial.h"
#include "models/shell/step/acceleration.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/stepper.h"
#include "models/shell/terms/terms.h"

static void check(NacreCase *c) {
  shell_check(c);
  shell_check_balances(c);
  shell_check_output(c);
}

static void *create(NacreRun *run) {
  Shell *s = shell_create(run);
  shell_average_details(s, NULL);
  s->output = shell_output_create(s);
  return s;
}

static double step_limit(void *self) {
  Shell *s = self;
  shell_control_grid(s);
  return s->control.step_factor * shell_step_limit(s);
}

// A grid that cannot be refined ends the run here, so that it gets a checkpoint before it fails.
static void step(void *self, double time, double dt) {
  Shell *s = self;
  s->run->step_abandoned = s->obstacle;
  if (s->obstacle)
    return;
  shell_accelerate(s, time, dt);
  shell_judged_step(s, time, dt);
}

static void diagnose(void *self, NacreValues *values, double *const *fields) {
  const Shell *s = self;
  if (fields)
    shell_average_output(s, fields);
  shell_diagnose(self, values, fields);
  nacre_values_set(values, "nr", s->layout.sphere.nr);
  nacre_values_set(values, "lmax", s->layout.sphere.lmax);
}

static void destroy(void *self) {
  Shell *s = self;
  shell_output_destroy(s->output);
  shell_destroy(s);
}

static void report_traffic(const Shell *s) {
  int64_t passes;
  const NacreTraffic traffic = shell_product_traffic(s, &passes);
  const double steps = (double)passes / shell_scheme(s->run->input)->stages;
  double sent[] = {traffic.bytes, traffic.messages};
  MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_DOUBLE, MPI_SUM, s->run->comm);
  nacre_values_set(&s->run->timing, "bytes_per_step", sent[0] / steps);
  nacre_values_set(&s->run->timing, "messages_per_step", sent[1] / steps);
}

static void finish(void *self, const double *const *means, NacreFile *file) {
  Shell *s = self;
  report_traffic(s);
  nacre_values_set(&s->run->results, "ekman", 1 / s->physics->rotation);
  nacre_values_set(&s->run->results, "ekman_2omega", 0.5 / s->physics->rotation);
  shell_report_critical(s->run, s->physics);
  if (means) {
    shell_report_means(s, means, file);
    shell_finish_output(s, means, file);
  }
  shell_report_regime(s->run);
  shell_judge_resolution(s, means);
  if (s->obstacle)
    nacre_run_fail(s->run, "%s. The same folder then goes on from here", s->obstacle);
}

static const char *blow_up_cause(void *self) {
  const Shell *s = self;
  return nacre_case_real(s->run->input, "time.courant") > 1
             ? "time.courant is above 1: lower it"
             : "the grid is too coarse for this flow: raise grid.nr and grid.lmax, or "
               "if they suffice, lower time.courant";
}

static const NacreTask tasks[] = {
    {"evolve", "Step the flow in time"},
    {"growth", "Find the leading linear modes of one order", shell_report_growth,
     .saves_progress = true},
    {"onset", "Find the critical Rayleigh number, order and frequency", shell_report_onset,
     .saves_progress = true},
    {"response", "Find the periodic flow under a small forcing, and its resonances",
     shell_report_response, .saves_progress = true},
    {"regime", "Place a real ocean among the regimes of rotating convection", shell_report_regime,
     .saves_progress = true},
    {0}};

const NacreModel nacre_shell = {
    .name = "shell",
    .help = "Boussinesq convection in a rotating spherical shell",
    .keys = shell_keys,
    .tasks = tasks,
    .check = check,
    .plan = shell_plan,
    .check_inputs = shell_check_inputs,
    .create = create,
    .destroy = destroy,
    .start = shell_start,
    .save = shell_save,
    .load = shell_load,
    .step_limit = step_limit,
    .step = step,
    .diagnose = diagnose,
    .record = shell_record_frames,
    .snapshot = shell_snapshot,
    .derive = shell_derive,
    .unsettled = shell_unsettled,
    .finish = finish,
    .view = shell_view,
    .blow_up_cause = blow_up_cause,
};
