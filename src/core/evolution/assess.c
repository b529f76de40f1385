// What an evolving run makes of its averages: whether to go on, and its results.
#include "core/evolution/evolution.h"

#include "core/statistics/estimates.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

void nacre_run_restart_averages(NacreRun *run) {
  nacre_averages_restart(nacre_work_of(run)->averages);
}

void nacre_run_reshape_average(NacreRun *run, int position, const NacreArray *array,
                               NacreConversion *convert, void *context) {
  if (!convert)
    nacre_run_restart_averages(run);
  nacre_averages_reshape(nacre_work_of(run)->averages, position, array, convert, context);
}

static NacreEstimator estimator_of(const NacreEvolution *e) {
  return (NacreEstimator){e->work->averages, e->model, e->self, nacre_evolution_at_limit(e)};
}

// Collective. The reason stays with rank 0.
static NacreVerdict shared_verdict(const NacreEvolution *e, const NacreEstimator *estimator) {
  NacreVerdict verdict =
      nacre_rank(e->run->comm) ? (NacreVerdict){0} : nacre_estimate_verdict(estimator);
  int shared[] = {(int)verdict.edge, verdict.settled};
  MPI_Bcast(shared, 2, MPI_INT, 0, e->run->comm);
  verdict.edge = shared[0];
  verdict.settled = shared[1];
  return verdict;
}

// What is still missing, for rank 0. Takes over the verdict's reason.
static void note_wait(NacreEvolution *e, NacreVerdict *verdict, double start,
                      const NacreValues *results) {
  free(e->waiting_for);
  e->waiting_for = verdict->reason;
  e->time_needed = verdict->longer;
  verdict->reason = NULL;
  // Beside what has died away, any error is large.
  if (!verdict->settled || !e->goal.active || verdict->vanished)
    return;
  NACRE_SCOPED char *worst = NULL;
  double shortfall = nacre_goal_shortfall(&e->goal, &e->work->plan, results, &worst);
  if (shortfall <= 1)
    return;
  e->waiting_for = isinf(shortfall)
                       ? nacre_format("%s has no error yet", worst)
                       : nacre_format("the error of %s is %.2g times too large", worst, shortfall);
  e->time_needed = (e->run->time - start) * (isinf(shortfall) ? 1 : shortfall * shortfall - 1);
}

// For rank 0. Whether the series had met the goal some time ago too.
static bool was_met_earlier(const NacreEvolution *e) {
  NacreAverages earlier = *e->work->averages;
  earlier.history = nacre_verdict_earlier(&earlier.history);
  earlier.sums = (NacreSums){0};
  const NacreEstimator estimator = {&earlier, e->model, e->self};
  NacreVerdict verdict = nacre_estimate_verdict(&estimator);
  NACRE_SCOPED char *series = nacre_goal_series(&e->goal, &e->work->plan), *worst = NULL;
  NacreValues results = {0};
  nacre_estimate_series(&estimator, &verdict, series, &results);
  if (e->goal.named)
    nacre_estimate_derived(&estimator, &verdict, &results);
  const bool met =
      verdict.settled &&
      (verdict.vanished || nacre_goal_shortfall(&e->goal, &e->work->plan, &results, &worst) <= 1);
  nacre_values_clear(&results);
  free(verdict.reason);
  return met;
}

bool nacre_assess_goal(NacreEvolution *e) {
  const NacrePlan *plan = &e->work->plan;
  const bool first = !nacre_rank(e->run->comm);
  nacre_timers_begin(e->run->timers, e->statistics_stage);
  const NacreEstimator estimator = estimator_of(e);
  NacreVerdict verdict = shared_verdict(e, &estimator);
  const bool derived = e->goal.named && nacre_word_position(plan->derived, e->goal.named) >= 0;
  NACRE_SCOPED char *series = nacre_goal_series(&e->goal, plan);
  NacreValues results = {0};
  if (verdict.settled && first)
    nacre_estimate_series(&estimator, &verdict, series, &results);
  if (verdict.settled && derived && first)
    nacre_estimate_derived(&estimator, &verdict, &results);
  if (verdict.settled && derived)
    nacre_estimate_from_arrays(&estimator, &verdict, &results);
  if (first)
    note_wait(e, &verdict, nacre_estimate_start(&estimator, &verdict), &results);
  if (first && !e->waiting_for && !was_met_earlier(e)) {
    e->waiting_for = nacre_copy("the verdict has yet to hold for a while");
    e->time_needed = e->run->time / 8;
  }
  nacre_values_clear(&results);
  nacre_timers_end(e->run->timers, e->statistics_stage);
  return nacre_share(e->run->comm, !e->waiting_for);
}

// For rank 0.
static void set_results(NacreEvolution *e, const NacreEstimator *estimator,
                        const NacreVerdict *verdict) {
  NacreValues *results = &e->run->results;
  nacre_values_set(results, "settled", verdict->settled);
  nacre_values_set(results, "average_from", nacre_estimate_start(estimator, verdict));
  nacre_values_set(results, "time_needed", verdict->settled ? NAN : verdict->longer);
  nacre_estimate_series(estimator, verdict, NULL, results);
  nacre_estimate_derived(estimator, verdict, results);
}

void nacre_assess_so_far(NacreEvolution *e) {
  if (!e->work->plan.averages || nacre_rank(e->run->comm))
    return;
  nacre_timers_begin(e->run->timers, e->statistics_stage);
  const NacreEstimator estimator = estimator_of(e);
  NacreVerdict verdict = nacre_estimate_verdict(&estimator);
  set_results(e, &estimator, &verdict);
  if (verdict.settled && e->waiting_for)
    nacre_values_set(&e->run->results, "time_needed", e->time_needed);
  free(verdict.reason);
  nacre_timers_end(e->run->timers, e->statistics_stage);
}

double nacre_assess_finally(NacreEvolution *e) {
  const bool first = !nacre_rank(e->run->comm), averages = e->work->plan.averages;
  nacre_timers_begin(e->run->timers, e->statistics_stage);
  nacre_averages_close(e->work->averages);
  const NacreEstimator estimator = estimator_of(e);
  NacreVerdict verdict = shared_verdict(e, &estimator);
  const double start = nacre_estimate_start(&estimator, &verdict);
  if (first && averages)
    set_results(e, &estimator, &verdict);
  nacre_estimate_from_arrays(&estimator, &verdict, &e->run->results);
  if (first && averages) {
    note_wait(e, &verdict, start, &e->run->results);
    nacre_values_set(&e->run->results, "time_needed", e->waiting_for ? e->time_needed : NAN);
  }
  free(verdict.reason);
  nacre_timers_end(e->run->timers, e->statistics_stage);
  return start;
}

void nacre_assess_log(NacreEvolution *e, double start) {
  NacreRun *run = e->run;
  const NacreHistory *history = &e->work->averages->history;
  if (!isnan(start))
    nacre_run_log(run, "averages are over times %g to %g", start, nacre_history_end(history));
  const bool settled = nacre_values_get(&run->results, "settled") == 1;
  NACRE_SCOPED char *more =
      e->time_needed > 0 ? nacre_format(" It needs roughly %.2g more in time, to about %.3g.",
                                        e->time_needed, run->time + e->time_needed)
                         : nacre_copy("");
  if (!e->waiting_for)
    nacre_run_log(run, "The run has settled.");
  else if (settled)
    nacre_run_log(run, "The run has settled, but %s.%s", e->waiting_for, more);
  else
    nacre_run_log(run, "The run has NOT settled, so its averages have no errors: %s.%s",
                  e->waiting_for, more);
  if (!settled && nacre_case_number_or(run->input, "time.average_from", -1) >= 0)
    nacre_run_log(run, "If the transient reaches into that window, give time.average_from=auto.");
  if (!settled && !e->goal.active && !e->work->stop_reasons && *e->work->plan.targets)
    nacre_run_log(run, "Add time.end=null%s to the same command to go on until it has.",
                  nacre_case_has(run->input, "time.steps") ? " time.steps=null" : "");
}
