// What an evolving run writes: samples, snapshots, checkpoints and means.
#include "core/evolution/evolution.h"

#include "core/evolution/recordings.h"
#include "core/files/checkpoint.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>

void nacre_evolution_blow_up(NacreEvolution *e, const char *symptom) {
  NACRE_SCOPED char *cause = NULL;
  if (e->stepper.fixed > e->limit && e->limit > 0)
    cause = nacre_format("time.dt = %g is above the stable step: lower it, or leave it out",
                         e->stepper.fixed);
  else if (e->model->blow_up_cause)
    cause = nacre_copy(e->model->blow_up_cause(e->self));
  NACRE_SCOPED char *kept = e->saved_step < 0
                                ? nacre_copy("There is no checkpoint yet")
                                : nacre_format("The last good checkpoint, of step %lld, is kept",
                                               (long long)e->saved_step);
  nacre_run_fail(e->run, "blow-up at step %lld, time %g: %s. Likely cause: %s. %s",
                 (long long)e->run->step, e->run->time, symptom,
                 cause ? cause : "the grid is too coarse or the step too long", kept);
}

static void diagnose(NacreEvolution *e, double *const *fields) {
  nacre_timers_begin(e->run->timers, e->diagnostics_stage);
  nacre_values_clear(&e->diagnostics);
  e->model->diagnose(e->self, &e->diagnostics, fields);
  nacre_timers_end(e->run->timers, e->diagnostics_stage);
  for (size_t i = 0; !nacre_rank(e->run->comm) && i < e->diagnostics.count; i++)
    if (!isfinite(e->diagnostics.items[i].value)) {
      NACRE_SCOPED char *symptom = nacre_format("%s is not finite", e->diagnostics.items[i].name);
      nacre_evolution_blow_up(e, symptom);
    }
}

void nacre_record_sample(NacreEvolution *e, int uses) {
  NacreRun *run = e->run;
  NacreAverages *averages = e->work->averages;
  const NacreMoment now = {run->time, (double)run->step};
  diagnose(e, uses & NACRE_FOR_AVERAGES ? nacre_averages_begin(averages, now) : NULL);
  if (uses & NACRE_FOR_AVERAGES)
    nacre_averages_add(averages, now, &e->diagnostics);
  if (uses & NACRE_FOR_SERIES && (!e->work->error || nacre_rank(run->comm)))
    nacre_series_add(e->series, run->time, run->step, e->stepper.dt, &e->diagnostics);
}

void nacre_record_frames(NacreEvolution *e, bool ends) {
  if (!nacre_recordings_mark(e->work, nacre_stepper_time_before(&e->stepper), ends))
    return;
  nacre_timers_begin(e->run->timers, e->output_stage);
  e->model->record(e->self);
  nacre_timers_end(e->run->timers, e->output_stage);
}

// With it, xarray can join a run's files along the time.
static void write_time(const NacreRun *run, NacreFile *file) {
  const bool taken = !nacre_rank(run->comm) && nacre_file_shape(file, "time", NULL) >= 0;
  if (!nacre_share(run->comm, taken))
    nacre_file_write_coordinate(file, &(NacreArray){"time", "time", "model time"}, &run->time);
}

void nacre_record_snapshot(NacreEvolution *e) {
  if (!e->model->snapshot || e->work->plan.no_snapshots || !nacre_work_healthy(e->work))
    return;
  nacre_timers_begin(e->run->timers, e->output_stage);
  NACRE_SCOPED char *name = nacre_format(NACRE_SNAPSHOT, (long long)e->run->step);
  NacreFile *file = nacre_run_create_file(e->run, name);
  e->model->snapshot(e->self, file);
  write_time(e->run, file);
  nacre_run_publish_with_view(e->run, file);
  nacre_timers_end(e->run->timers, e->output_stage);
}

void nacre_record_checkpoint(NacreEvolution *e) {
  NacreRun *run = e->run;
  double began = nacre_clock();
  if (!nacre_work_healthy(e->work))
    return;
  diagnose(e, NULL); // A state can be finite and still far gone.
  nacre_recordings_save(e->work);
  if (!nacre_work_healthy(e->work))
    return;
  nacre_timers_begin(run->timers, e->output_stage);
  NacreFile *file = nacre_run_create_file(run, NACRE_CHECKPOINT);
  file->finite_only = true;
  e->model->save(e->self, file);
  file->finite_only = false;
  if (file->saw_not_finite)
    nacre_evolution_blow_up(e, "the state is not finite");
  if (!nacre_work_healthy(e->work))
    nacre_set_error(&file->error, "the run has failed");
  nacre_stepper_save(&e->stepper, file);
  nacre_series_write(e->series, file, NACRE_SERIES_GROUP);
  nacre_averages_save(e->work->averages, file);
  if (nacre_checkpoint_publish(file, e->work->folder, &e->work->error)) {
    e->saved_step = run->step;
    e->saved_case = true;
  }
  nacre_timers_end(run->timers, e->output_stage);
  e->saved_at = nacre_clock();
  e->save_seconds = e->saved_at - began;
}

void nacre_record_series(NacreEvolution *e) {
  NacreRun *run = e->run;
  if (nacre_rank(run->comm))
    return;
  nacre_timers_begin(run->timers, e->output_stage);
  NACRE_SCOPED char *path = nacre_format("%s/series.h5", e->work->folder);
  NacreFile *file = nacre_file_create(MPI_COMM_SELF, path, e->work->case_yaml);
  nacre_series_write(e->series, file, "");
  nacre_run_publish_file(run, file);
  nacre_recordings_save(e->work);
  nacre_values_set(&run->results, "time", run->time);
  nacre_values_set(&run->results, "steps", (double)run->step);
  nacre_series_report(e->series, &run->results);
  nacre_timers_end(run->timers, e->output_stage);
}

// Starts a file for the means of these sums, from `start` or the first stored sum after it. NULL if
// there is none.
static NacreFile *create_means(NacreRun *run, NacreSums *sums, double start, const char *name,
                               const double *const **means) {
  double since;
  *means = isnan(start) ? NULL : nacre_sums_means(sums, start, &since);
  if (!*means)
    return NULL;
  if (since > start)
    nacre_run_log(run, "the fields of %s start at %g, their first stored sum within the window",
                  name, since);
  NacreFile *file = nacre_run_create_file(run, name);
  nacre_file_set_number(file, "average_from", since);
  nacre_file_set_number(file, "average_to",
                        nacre_history_end(&nacre_work_of(run)->averages->history));
  return file;
}

NacreFile *nacre_run_create_bulky_file(NacreRun *run, const char *name,
                                       const double *const **means) {
  NacreAverages *averages = nacre_work_of(run)->averages;
  NacreFile *file = create_means(run, &averages->bulky, averages->window_start, name, means);
  if (file)
    write_time(run, file);
  else
    nacre_run_log(run, "there is no new %s, as the window has no sample for it", name);
  return file;
}

void nacre_record_means(NacreEvolution *e, double start) {
  NacreRun *run = e->run;
  if (!e->model->finish || !nacre_work_healthy(e->work))
    return;
  e->work->averages->window_start = start;
  const double *const *means;
  NacreFile *file = create_means(run, &e->work->averages->sums, start, "mean.h5", &means);
  e->model->finish(e->self, means, file);
  if (!file)
    return;
  write_time(run, file);
  nacre_run_publish_with_view(run, file);
}
