// Bringing a model to the state that its run starts or resumes from.
#include "core/evolution/evolution.h"

#include "core/evolution/recordings.h"
#include "core/files/checkpoint.h"
#include "core/run/contents.h"
#include "core/run/folder.h"
#include "core/run/origin.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

static bool create(NacreEvolution *e) {
  if (!nacre_work_healthy(e->work))
    return false;
  e->self = e->model->create(e->run);
  return nacre_work_healthy(e->work);
}

static void start(NacreEvolution *e) {
  NACRE_SCOPED char *series = nacre_format("%s/series.h5", e->work->folder);
  if (nacre_share_exists(e->run->comm, series))
    nacre_run_fail(e->run,
                   "%s has results but no checkpoint, and starting again would replace them: "
                   "put " NACRE_CHECKPOINT " back, or give -o another folder",
                   e->work->folder);
  NacreOrigin origin = nacre_origin_open(e->work->job, e->run->comm, e->run->input);
  NacreFile *from = origin.checkpoint;
  if (create(e)) {
    if (from)
      nacre_origin_record(e->work, from);
    e->model->start(e->self, from, origin.c);
    if (from && from->error)
      nacre_case_refuse(e->run->input, "initial.from", "%s", from->error);
  }
  nacre_origin_close(&origin);
}

// With planned steps, these keys say what the work is, and not when it ends.
static void require_same_times(NacreCase *c, const NacreCase *stored) {
  const char *keys[] = {"time.end", "time.steps", "time.dt"};
  for (size_t k = 0; k < NACRE_COUNT(keys); k++)
    if (nacre_case_number_or(c, keys[k], -1) != nacre_case_number_or(stored, keys[k], -1)) {
      const NacreEntry *before = nacre_case_entry(stored, keys[k]);
      nacre_case_refuse(c, keys[k],
                        "differs from %s, where it is %s. Task %s cannot change it on resuming: "
                        "give -o a new folder",
                        stored->source, before ? before->yaml : "not set", c->task->name);
    }
}

static void accept_checkpoint(NacreEvolution *e, NacreFile *checkpoint) {
  NacreRun *run = e->run;
  NacreCase *stored = nacre_require_same_as_file(e->work->job, run->input, checkpoint);
  if (e->work->plan.steps)
    require_same_times(run->input, stored);
  nacre_case_destroy(stored);
  NACRE_SCOPED char *text = nacre_file_text(checkpoint, "case");
  nacre_origin_recall(e->work, text);
  e->saved_case = text && !strcmp(text, e->work->case_yaml);

  nacre_stepper_load(&e->stepper, checkpoint);
  run->time = nacre_stepper_time(&e->stepper);
  e->saved_step = run->step = (int64_t)nacre_file_number(checkpoint, "step");
  bool past_end = nacre_stepper_remaining(&e->stepper) < 0;
  if (past_end || (double)run->step > e->last_step)
    nacre_case_refuse(run->input, past_end ? "time.end" : "time.steps",
                      "the run in %s is already past that, at time %.15g and step %lld: "
                      "raise it, or give -o another folder",
                      e->work->folder, run->time, (long long)run->step);
}

static void resume(NacreEvolution *e) {
  NacreRun *run = e->run;
  double began = nacre_clock();
  NACRE_SCOPED char *passed_over = NULL;
  NacreFile *checkpoint = nacre_checkpoint_open(run->comm, e->work->folder, &passed_over);
  e->save_seconds = 4 * (nacre_clock() - began); // A guess, until one has been written.
  if (checkpoint->error)
    nacre_run_fail(run, "cannot resume: %s", checkpoint->error);
  else
    accept_checkpoint(e, checkpoint);
  if (create(e)) {
    if (passed_over)
      nacre_run_log(run, "warning: %s. Using the one before", passed_over);
    nacre_run_log(run, "resuming from %s, at time %g and step %lld", checkpoint->path, run->time,
                  (long long)run->step);
    e->model->load(e->self, checkpoint);
    nacre_series_read(e->series, checkpoint, NACRE_SERIES_GROUP);
    nacre_averages_load(e->work->averages, checkpoint);
    if (checkpoint->error)
      nacre_run_fail(run, "cannot resume: %s", checkpoint->error);
  }
  nacre_file_close(checkpoint);
  if (nacre_work_healthy(e->work) && passed_over) {
    if (!nacre_rank(run->comm))
      nacre_checkpoint_set_aside(e->work->folder);
    e->saved_case = false;
  }
}

bool nacre_evolution_restore(NacreEvolution *e) {
  (nacre_checkpoint_exists(e->run->comm, e->work->folder) ? resume : start)(e);
  e->work->first_step = e->run->step;
  if (!nacre_work_healthy(e->work))
    return false;
  NACRE_SCOPED char *snapshots = nacre_format("%s/snapshots", e->work->folder);
  if (!nacre_rank(e->run->comm))
    free(nacre_folder_discard_after(snapshots, e->run->step));
  nacre_recordings_resume(e->work);
  return nacre_work_healthy(e->work);
}
