// The run loop.
#include "core/evolution/evolution.h"

#include "core/evolution/recordings.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// What a rank may ask for after a step, beside its reasons to stop.
enum { STOP_REASONS = 0xff, WANTS_CHECKPOINT = 0x100, HAS_FAILED = 0x200 };

// Wall times of this invocation's steps.
typedef struct {
  int64_t count;
  double first, others, longest;
} StepTimes;

// The stepper has reached the time of `step`.
static bool ends_at(const NacreEvolution *e, int64_t step) {
  return nacre_stepper_remaining(&e->stepper) <= 0 || (double)step >= e->last_step;
}

bool nacre_evolution_at_limit(const NacreEvolution *e) {
  return ends_at(e, e->run->step);
}

static bool at_end(const NacreEvolution *e) {
  return nacre_evolution_at_limit(e) || e->goal_met || (e->model->done && e->model->done(e->self));
}

// A resumed run asks again at its first step, as the job that saved it may not have lived to.
static void check_goal(NacreEvolution *e) {
  if (e->goal.active && nacre_step_is_checked(e->run->step))
    e->goal_met = nacre_assess_goal(e);
}

// The averages keep their own samples, whatever the series shows.
static int uses_of_sample(const NacreEvolution *e, double series_every, double next_time) {
  const NacreRun *run = e->run;
  const NacreWork *work = e->work;
  const int64_t step = run->step + 1;
  // A mean flow can be a ten-thousandth of the oscillation that drives it.
  const double SAMPLES_PER_PERIOD = 128;
  const double longest =
      fmin(run->sample_interval > 0 ? run->sample_interval : INFINITY,
           work->plan.period > 0 ? work->plan.period / SAMPLES_PER_PERIOD : INFINITY);
  bool written = series_every > 0 ? nacre_interval_passed(series_every, run->time, next_time)
                                  : nacre_step_is_written(step);
  bool averaged = (work->plan.averages || work->averages->sums.array_count) &&
                  nacre_step_is_averaged(step, longest / e->stepper.nominal);
  return (written ? NACRE_FOR_SERIES : 0) | (averaged ? NACRE_FOR_AVERAGES : 0);
}

static void show_progress(NacreEvolution *e, const StepTimes *times) {
  const NacreRun *run = e->run;
  if (!nacre_log_wants_progress(&e->work->log))
    return;
  NACRE_SCOPED char *details =
      nacre_format("step %lld  t %.6g  dt %.3g", (long long)run->step, run->time, e->stepper.dt);
  for (size_t k = 0; k < 3 && k < e->work->plan.column_count; k++) {
    const char *name = e->work->plan.columns[k].name;
    if (nacre_values_has(&e->diagnostics, name))
      nacre_append(&details, "  %s %.6g", name, nacre_values_get(&e->diagnostics, name));
  }
  double fraction = fmax(run->time / e->stepper.end, (double)run->step / e->last_step);
  if (e->model->done && fraction < 0.01) // The end is then only a cap.
    fraction = 0;
  if (e->waiting_for)
    nacre_append(&details, "  (%s)", e->waiting_for);
  // A goal may recede, so the time left cannot be told from the progress since the last line.
  if (e->waiting_for && run->time / (run->time + e->time_needed) > fraction) {
    NacreLog *log = &e->work->log;
    fraction = log->marked_fraction = run->time / (run->time + e->time_needed);
    log->seconds_left = e->time_needed / e->stepper.dt * times->others / (double)times->count;
  }
  nacre_log_progress(&e->work->log, fmin(fraction, 1), details);
}

static bool take_step(NacreEvolution *e, double series_every, StepTimes *times) {
  NacreRun *run = e->run;
  double began = nacre_clock();
  double limit = e->model->step_limit ? e->model->step_limit(e->self) : INFINITY;
  if (nacre_stepper_collapsed(&e->stepper, limit)) {
    NACRE_SCOPED char *symptom = nacre_format("the stable step has collapsed to %.3g", limit);
    nacre_evolution_blow_up(e, isnan(limit) ? "the state is not finite" : symptom);
    return false;
  }
  if (e->stepper.fixed > limit && !e->warned_of_step) {
    nacre_run_log(run, "warning: time.dt = %g is above the stable step, %.3g at time %g",
                  e->stepper.fixed, limit, run->time);
    e->warned_of_step = true;
  }
  e->limit = limit;
  const NacreStepper before = e->stepper;
  double dt = nacre_stepper_advance(&e->stepper, limit);
  if (isinf(dt)) {
    nacre_run_fail(run, "nothing limits the step at time %g: give time.dt_max", run->time);
    return false;
  }
  double next_time = nacre_stepper_time(&e->stepper);
  e->sample_due = uses_of_sample(e, series_every, next_time);
  run->sample_follows = e->sample_due || ends_at(e, run->step + 1);
  e->model->step(e->self, run->time, dt);
  if (run->step_abandoned) {
    e->stepper = before;
    return false;
  }
  run->time = next_time;
  run->step++;
  double seconds = nacre_clock() - began;
  *(times->count++ ? &times->others : &times->first) += seconds;
  times->longest = fmax(times->longest, seconds);
  return true;
}

static void flush(NacreEvolution *e) {
  double began = nacre_clock();
  nacre_record_series(e);
  nacre_assess_so_far(e);
  if (!e->work->error)
    nacre_work_summarise(e->work, "stopped");
  // However long the series grows, this takes at most a hundredth of the run.
  e->next_flush = nacre_clock() + fmax(2, 100 * (nacre_clock() - began));
}

// The one exchange of each step, which keeps all ranks to the same decisions.
static int decide(NacreEvolution *e, const StepTimes *times, double checkpoint_every) {
  NacreWork *work = e->work;
  double to_stop = times->longest + 3 * e->save_seconds;
  int wishes = nacre_job_stop_reasons(work->job, e->run->comm, work->wall_limit, to_stop) |
               (nacre_clock() >= e->saved_at + checkpoint_every ? WANTS_CHECKPOINT : 0) |
               (work->error || e->run->input->refusal ? HAS_FAILED : 0);
  MPI_Allreduce(MPI_IN_PLACE, &wishes, 1, MPI_INT, MPI_BOR, e->run->comm);
  return wishes;
}

static void advance(NacreEvolution *e, StepTimes *times) {
  NacreRun *run = e->run;
  double series_every = nacre_case_number_or(run->input, "output.series_every", 0);
  double snapshot_every = nacre_case_real(run->input, "output.snapshot_every");
  double checkpoint_every = nacre_case_real(run->input, "output.checkpoint_every");
  if (e->saved_step < 0) {
    nacre_record_sample(e, NACRE_FOR_SERIES | NACRE_FOR_AVERAGES);
    if (isfinite(snapshot_every))
      nacre_record_snapshot(e);
    // A full disk shows now, not in half an hour, and initial.from is not needed again.
    nacre_record_checkpoint(e);
  }
  if (!nacre_work_healthy(e->work))
    return;
  check_goal(e);
  if (!at_end(e))
    nacre_record_frames(e, false);
  flush(e);
  e->saved_at = nacre_clock();
  for (double before = run->time; !at_end(e) && take_step(e, series_every, times);
       before = run->time) {
    if (e->sample_due)
      nacre_record_sample(e, e->sample_due);
    int wishes = decide(e, times, checkpoint_every);
    if (wishes & HAS_FAILED)
      return;
    check_goal(e);
    if (at_end(e))
      return;
    nacre_record_frames(e, false);
    if (nacre_interval_passed(snapshot_every, before, run->time))
      nacre_record_snapshot(e);
    e->work->stop_reasons = wishes & STOP_REASONS;
    if (e->work->stop_reasons)
      return;
    if (wishes & WANTS_CHECKPOINT)
      nacre_record_checkpoint(e);
    if (wishes & WANTS_CHECKPOINT || nacre_clock() >= e->next_flush)
      flush(e);
    show_progress(e, times);
  }
}

// The checkpoint comes first: it matters most if time runs out, and the closing sample must stay
// out of it, since an unbroken run would not have taken that sample.
static void close_run(NacreEvolution *e) {
  NacreRun *run = e->run;
  if (nacre_stepper_remaining(&e->stepper) == 0)
    run->time = e->stepper.end;
  else if ((double)run->step >= e->last_step && isfinite(e->stepper.end))
    nacre_run_log(run, "time.steps = %lld came before time.end = %g: raise it to go further",
                  (long long)run->step, e->stepper.end);
  if (e->saved_step != run->step || !e->saved_case)
    nacre_record_checkpoint(e);
  if (!nacre_work_healthy(e->work))
    return;
  nacre_record_sample(e, NACRE_FOR_SERIES | NACRE_FOR_AVERAGES);
  if (e->work->stop_reasons)
    return;
  nacre_record_frames(e, true);
  nacre_record_snapshot(e);
}

// The first step also builds matrices and touches memory, so it is not an ordinary one.
static void set_step_timing(NacreEvolution *e, const StepTimes *times, double earlier) {
  double seconds = times->count > 1 ? times->others / (double)(times->count - 1)
                   : times->count   ? times->first
                                    : earlier;
  if (seconds > 0)
    nacre_values_set(&e->run->timing, "seconds_per_step", seconds);
}

static double earlier_seconds_per_step(const NacreWork *work) {
  json_auto_t *summary = nacre_rank(work->shown.comm) ? NULL : nacre_summary_read(work->folder);
  return json_number_value(json_object_get(json_object_get(summary, "timing"), "seconds_per_step"));
}

// The verdicts on averages follow their table. Without averages the table comes last, since
// `finish` may then revise any result.
static void conclude(NacreEvolution *e, double start) {
  NacreRun *run = e->run;
  if (!e->work->plan.averages) {
    nacre_record_means(e, start);
    nacre_report_results(e->work);
    return;
  }
  nacre_report_results(e->work);
  nacre_assess_log(e, start);
  const size_t shown = run->results.count;
  nacre_record_means(e, start);
  for (size_t i = shown; i < run->results.count; i++)
    if (isfinite(run->results.items[i].value))
      nacre_run_log(run, "%s = %.9g", run->results.items[i].name, run->results.items[i].value);
}

static void run_restored(NacreEvolution *e) {
  NacreWork *work = e->work;
  NacreRun *run = e->run;
  StepTimes times = {0};
  double earlier = earlier_seconds_per_step(work);
  set_step_timing(e, &times, earlier);
  nacre_values_set(&run->timing, "startup_seconds", nacre_clock() - work->began);
  if (!nacre_work_commit(work))
    return;
  advance(e, &times);
  set_step_timing(e, &times, earlier);
  if (nacre_work_healthy(work))
    close_run(e);
  // After a blow-up too, for the series shows how it came about.
  if (e->saved_step >= 0)
    nacre_record_series(e);
  if (!nacre_work_healthy(work)) {
    nacre_values_clear(&run->results); // Numbers from a blow-up are not results.
    nacre_values_set(&run->results, "time", run->time);
    nacre_values_set(&run->results, "steps", (double)run->step);
    return;
  }
  const double start = nacre_assess_finally(e);
  nacre_report_timing(work);
  conclude(e, start);
}

void nacre_evolve(NacreWork *work) {
  NacreRun *run = &work->shown;
  const NacreCase *c = run->input;
  NacreEvolution e = {
      .work = work,
      .run = run,
      .model = c->model,
      .stepper = {nacre_case_number_or(c, "time.dt", 0),
                  nacre_case_number_or(c, "time.dt_max", INFINITY),
                  nacre_case_number_or(c, "time.end", INFINITY)},
      .series = nacre_series_create(run->comm, &work->plan),
      .last_step = nacre_case_number_or(c, "time.steps", INFINITY),
      .limit = INFINITY,
      .diagnostics_stage = nacre_timers_stage(run->timers, "diagnostics"),
      .statistics_stage = nacre_timers_stage(run->timers, "statistics"),
      .output_stage = nacre_timers_stage(run->timers, "output"),
      .goal = nacre_goal_of(c, &work->plan),
      .saved_step = -1,
  };
  if (work->plan.steps) {
    e.stepper.end = INFINITY;
    e.last_step = (double)work->plan.steps;
  }
  work->averages = nacre_averages_create(nacre_window_of(c), &work->plan);
  const bool restored = nacre_evolution_restore(&e);
  if (restored && work->stop_reasons) // The start was cut short, so there is no state to keep.
    nacre_work_commit(work);
  else if (restored)
    run_restored(&e);
  if (e.self)
    e.model->destroy(e.self);
  nacre_recordings_destroy(work);
  nacre_averages_destroy(work->averages);
  nacre_series_destroy(e.series);
  nacre_values_clear(&e.diagnostics);
  free(e.waiting_for);
}
