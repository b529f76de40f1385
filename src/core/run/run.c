#include "core/run/run.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "core/run/contents.h"
#include "core/run/folder.h"
#include "core/run/inputs.h"
#include "core/run/origin.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

bool nacre_work_healthy(NacreWork *work) {
  bool accepted = nacre_agree(work->shown.comm, &work->shown.input->refusal);
  return nacre_agree(work->shown.comm, &work->error) && accepted;
}

void nacre_work_summarise(NacreWork *work, const char *status) {
  const NacreRun *run = &work->shown;
  NacreSummary summary = {status, run->input->refusal ? run->input->refusal : work->error,
                          work->case_yaml, &run->results, &run->timing};
  if (!nacre_rank(run->comm))
    nacre_summary_write(work->folder, &summary, &work->error);
}

bool nacre_work_commit(NacreWork *work) {
  if (!nacre_agree(work->shown.comm, &work->shown.input->refusal))
    return false;
  NACRE_SCOPED char *path = nacre_format("%s/case.yaml", work->folder);
  if (!nacre_rank(work->shown.comm))
    nacre_disk_write(path, work->case_yaml, &work->error);
  work->committed = nacre_work_healthy(work);
  if (work->committed)
    nacre_work_summarise(work, "stopped"); // A killed job cannot write that later.
  return nacre_work_healthy(work);
}

static void log_heading(NacreWork *work, int ranks) {
  NacreRun *run = &work->shown;
  const NacreCase *c = run->input;
  NACRE_SCOPED char *plan = nacre_plan_text(&work->plan, ranks);
  NACRE_SCOPED char *inherited = nacre_case_inherited(c);
  nacre_run_log(run, "Nacre %s: model %s, task %s, in %s\n%s%.*s", nacre_version, c->model->name,
                c->task->name, work->folder, inherited, (int)strlen(plan) - 1, plan);
}

// The folder becomes this case's only once the task has accepted its input.
static void compute(NacreWork *work) {
  NacreRun *run = &work->shown;
  nacre_values_set(&run->timing, "startup_seconds", nacre_clock() - work->began);
  run->input->task->compute(run);
  if (nacre_work_healthy(work)) {
    nacre_report_timing(work);
    nacre_report_results(work);
  }
  NACRE_SCOPED char *failure = work->error;
  work->error = NULL;
  nacre_work_commit(work);
  if (failure)
    nacre_run_fail(run, "%s", failure);
}

// A job script requeues on NACRE_STOPPED, so a stop that has kept nothing must be something else.
static NacreOutcome judge_stop(NacreWork *work) {
  if (work->saved_progress || work->shown.step > work->first_step)
    return NACRE_STOPPED;
  nacre_run_fail(&work->shown,
                 "stopped by %s before any new work could be kept: nothing is lost, but the next "
                 "job needs more time than this one had",
                 nacre_stop_reason_text(work->stop_reasons));
  return NACRE_STALLED;
}

static NacreOutcome conclude(NacreWork *work) {
  NacreRun *run = &work->shown;
  NacreOutcome outcome = !nacre_work_healthy(work)         ? NACRE_FAILED
                         : work->stop_reasons              ? judge_stop(work)
                         : nacre_report_expectations(work) ? NACRE_FINISHED
                                                           : NACRE_MISSED;
  if (work->committed)
    nacre_work_summarise(work, outcome == NACRE_FINISHED  ? "finished"
                               : outcome >= NACRE_STALLED ? "stopped"
                                                          : "failed");
  if (!nacre_work_healthy(work)) {
    work->log.to_stdout = false; // The caller tells the user.
    nacre_run_log(run, "failed: %s", run->input->refusal ? run->input->refusal : work->error);
    return run->input->refusal                                   ? NACRE_REFUSED
           : outcome == NACRE_MISSED || outcome == NACRE_STALLED ? outcome
                                                                 : NACRE_FAILED;
  }
  if (outcome == NACRE_FINISHED)
    nacre_progress_discard(work);
  if (outcome == NACRE_STOPPED)
    nacre_run_log(run, "stopped by %s: run the same command again to go on",
                  nacre_stop_reason_text(work->stop_reasons));
  else
    nacre_run_log(run, "finished: the files are in %s", work->folder);
  return outcome;
}

// On the ranks that the plan uses.
static NacreOutcome perform(NacreWork *work, int ranks) {
  NacreRun *run = &work->shown;
  if (!nacre_rank(run->comm)) {
    work->log = nacre_log_open(work->folder, work->job->quiet);
    nacre_folder_tidy(work->folder);
  }
  if (!run->input->inputs)
    nacre_inputs_identify(work->job, run->comm, run->input, NULL);
  run->timers = nacre_timers_create();
  work->case_yaml = nacre_case_yaml(run->input, NULL);
  work->wall_limit = nacre_case_number_or(run->input, "time.wall_limit", INFINITY);
  work->progress_saved_at = nacre_clock();
  log_heading(work, ranks);
  (run->input->task->compute ? compute : nacre_evolve)(work);
  NacreOutcome outcome = conclude(work);
  nacre_log_close(&work->log);
  nacre_timers_destroy(run->timers);
  nacre_values_clear(&run->results);
  nacre_values_clear(&run->timing);
  free(work->case_yaml);
  return outcome;
}

static NacreOutcome perform_on_planned_ranks(NacreWork *work, MPI_Comm comm) {
  bool working = nacre_rank(comm) < work->plan.ranks;
  MPI_Comm_split(comm, working ? 0 : MPI_UNDEFINED, 0, &work->shown.comm);
  NacreOutcome outcome = NACRE_FAILED;
  if (working) {
    outcome = perform(work, nacre_ranks(comm));
    MPI_Comm_free(&work->shown.comm);
  }
  if (work->plan.ranks < nacre_ranks(comm))
    nacre_idle_barrier(comm, NULL, NULL);
  return nacre_share(comm, outcome);
}

// Whether there is work to do: the case is sound, has not finished here, and fits.
static bool prepare(NacreWork *work, MPI_Comm comm, const NacreSettings *settings) {
  nacre_case_destroy(work->shown.input);
  nacre_plan_clear(&work->plan);
  NacreJob *job = work->job;
  NacreCase *c = work->shown.input = nacre_folder_resolve(job, comm, settings, work->folder);
  if (c->refusal)
    return false;
  if (nacre_folder_state(job, comm, work->folder, c) == NACRE_DONE) {
    NACRE_SCOPED char *inherited = nacre_case_inherited(c);
    if (!nacre_rank(comm) && !job->quiet)
      printf("%s%s has finished already, and is left alone\n", inherited, work->folder);
    return false;
  }
  work->plan = nacre_plan_make(c, nacre_ranks(comm));
  nacre_plan_require_memory(&work->plan, job->memory, job->runs_at_once, c);
  return !c->refusal;
}

NacreOutcome nacre_run(NacreJob *job, MPI_Comm comm, const NacreSettings *settings,
                       const char *folder, char **message) {
  NacreWork work = {.job = job, .folder = folder, .began = job->next_run_began};
  NacreOutcome outcome = NACRE_FINISHED;
  int lock = -1;
  // Prepared twice: first so that bad input leaves no folder, and again under the lock, since
  // another job may have changed the folder until then.
  if (prepare(&work, comm, settings) && nacre_origin_check(job, comm, work.shown.input, folder)) {
    if (!nacre_folder_take(comm, folder, job->lock, NACRE_LOCK_PATIENCE, &lock, &work.error))
      outcome = NACRE_FAILED;
    else if (prepare(&work, comm, settings))
      outcome = perform_on_planned_ranks(&work, comm);
  }
  if (lock >= 0)
    close(lock);
  const char *refusal = work.shown.input->refusal;
  if (!nacre_rank(comm))
    *message = nacre_copy(refusal ? refusal : work.error);
  outcome = nacre_share(comm, refusal ? NACRE_REFUSED : (int)outcome);
  nacre_agree(comm, message);
  nacre_case_destroy(work.shown.input);
  nacre_plan_clear(&work.plan);
  free(work.error);
  job->next_run_began = nacre_clock();
  return outcome;
}
