#include "core/statistics/estimates.h"

#include "core/statistics/error.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// The series' means between two times, by their plain names.
static NacreValues series_means(const NacreAverages *averages, double from, double to) {
  const NacrePlan *plan = averages->history.plan;
  NacreValues means = {0};
  for (size_t k = 0; k < plan->column_count; k++) {
    double mean = averages->values[k]; // Of a window that is only an instant.
    if (plan->columns[k].averaged && from < to)
      nacre_history_bins(&averages->history, k, from, to, 1, &mean);
    if (plan->columns[k].averaged)
      nacre_values_set(&means, plan->columns[k].name, mean);
  }
  return means;
}

// ---- The window.

// Where a window can start that the series and the arrays share. Returns how many there are.
static int span_starts(const NacreAverages *averages, size_t earliest, double *starts) {
  const NacreSums *sums = &averages->sums;
  int count = 0;
  for (int k = nacre_sums_first_span(sums, averages->history.times[earliest]); k < sums->span_count;
       k++)
    starts[count++] = sums->spans[k].start.time;
  return count;
}

// The window that the case gives, or else the second half of the run so far.
static size_t plain_edge(const NacreEstimator *estimator, size_t earliest) {
  const NacreAverages *averages = estimator->averages;
  const NacreHistory *history = &averages->history;
  NacreMoment start = averages->window.start;
  if (averages->window.automatic ? !estimator->ended : isinf(fmin(start.time, start.step))) {
    double starts[NACRE_MOST_SPANS];
    int count = span_starts(averages, earliest, starts);
    return nacre_verdict_edge(
        history, (history->times[earliest] + nacre_history_end(&averages->history)) / 2, starts,
        count);
  }
  if (averages->latest.step < 0 || !nacre_moment_reached(start, averages->latest))
    return history->count + 1;
  size_t edge = nacre_history_edge(history, start);
  // The last whole period serves for a window that holds none.
  if (history->plan->period > 0 && edge >= history->count && history->count)
    return history->count - 1;
  return edge > earliest ? edge : earliest;
}

static void overrule(NacreVerdict *verdict, const char *reason, double longer) {
  free(verdict->reason);
  *verdict = (NacreVerdict){verdict->edge, .reason = nacre_copy(reason), .longer = longer};
}

static void ask_model(const NacreEstimator *estimator, NacreVerdict *verdict) {
  const NacreAverages *averages = estimator->averages;
  NacreValues means = series_means(averages, nacre_estimate_start(estimator, verdict),
                                   nacre_history_end(&averages->history));
  const char *reason = estimator->model->unsettled(estimator->self, &means, verdict->vanished);
  nacre_values_clear(&means);
  if (reason)
    overrule(verdict, reason, nacre_history_end(&averages->history) - averages->history.times[0]);
}

NacreVerdict nacre_estimate_verdict(const NacreEstimator *estimator) {
  const NacreAverages *averages = estimator->averages;
  const NacreHistory *history = &averages->history;
  const size_t whole = nacre_averages_first_whole(averages);
  const size_t earliest = whole < history->count ? whole : 0,
               edge = plain_edge(estimator, earliest);
  double starts[NACRE_MOST_SPANS];
  const int count = span_starts(averages, earliest, starts);
  NacreVerdict verdict = averages->window.automatic
                             ? nacre_verdict_find(history, earliest, starts, count)
                             : nacre_verdict_on(history, edge);
  const double period = history->plan->period;
  if (period > 0 && nacre_history_end(&averages->history) - history->times[earliest] < 4 * period)
    overrule(&verdict, "the run has seen too few periods of its forcing",
             fmax(8 * period - nacre_history_end(&averages->history), 4 * period));
  if (verdict.settled && estimator->model->unsettled)
    ask_model(estimator, &verdict);
  if (!verdict.settled)
    verdict.edge = edge;
  return verdict;
}

double nacre_estimate_start(const NacreEstimator *estimator, const NacreVerdict *verdict) {
  const NacreAverages *averages = estimator->averages;
  bool begun = averages->latest.step >= 0 && verdict->edge <= averages->history.count;
  return begun ? averages->history.times[verdict->edge] : NAN;
}

// ---- Means and errors.

static void set_suffixed(NacreValues *results, const char *name, const char *suffix, double value) {
  NACRE_SCOPED char *full_name = nacre_format("%s%s", name, suffix);
  nacre_values_set(results, full_name, value);
}

void nacre_estimate_series(const NacreEstimator *estimator, const NacreVerdict *verdict,
                           const char *names, NacreValues *results) {
  const NacreAverages *averages = estimator->averages;
  const NacrePlan *plan = averages->history.plan;
  const double start = nacre_estimate_start(estimator, verdict);
  NacreValues means = series_means(averages, start, nacre_history_end(&averages->history));
  for (size_t k = 0; k < plan->column_count; k++) {
    const char *name = plan->columns[k].name;
    if (!plan->columns[k].averaged || (names && nacre_word_position(names, name) < 0))
      continue;
    set_suffixed(results, name, "_mean", isnan(start) ? NAN : nacre_values_get(&means, name));
    set_suffixed(results, name, "_error",
                 verdict->settled ? nacre_verdict_error(&averages->history, verdict, k) : NAN);
  }
  nacre_values_clear(&means);
}

// A jackknife: what a part of the window does to a derived result when it is left out gives the
// result's own series, part by part, whose mean has the same error.
typedef struct {
  NacreValues whole; // The derived results.
  int parts;
  double *deviations; // By result and part.
} Jackknife;

static Jackknife jackknife_begin(const NacreEstimator *estimator, const NacreValues *series,
                                 const double *const *arrays, int parts) {
  Jackknife jackknife = {.parts = parts};
  estimator->model->derive(estimator->self, series, arrays, &jackknife.whole);
  jackknife.deviations = nacre_alloc(jackknife.whole.count * parts, sizeof(double));
  return jackknife;
}

// `arrays` are without the part already. The series are the whole window's, which has `duration`.
static void leave_out(const NacreEstimator *estimator, Jackknife *jackknife, int part,
                      const NacreValues *series, const double *const *arrays, double from,
                      double to, double duration) {
  const double share = (to - from) / duration;
  NacreValues rest = series_means(estimator->averages, from, to), derived = {0};
  for (size_t k = 0; k < rest.count; k++) {
    double all = series->items[k].value, own = rest.items[k].value;
    rest.items[k].value = isnan(own) ? all : all - share / (1 - share) * (own - all);
  }
  estimator->model->derive(estimator->self, &rest, arrays, &derived);
  for (size_t k = 0; k < jackknife->whole.count; k++) {
    const NacreValue *whole = &jackknife->whole.items[k];
    double deviation =
        (1 - share) / share * (whole->value - nacre_values_get(&derived, whole->name));
    // A longer part scatters less.
    jackknife->deviations[k * jackknife->parts + part] = deviation * sqrt(share * jackknife->parts);
  }
  nacre_values_clear(&rest);
  nacre_values_clear(&derived);
}

// Sets the results that `known` lacks, with errors unless there are no cosines to give them.
static void jackknife_end(Jackknife *jackknife, int cosines, const NacreValues *known,
                          NacreValues *results) {
  for (size_t k = 0; k < jackknife->whole.count; k++) {
    const NacreValue *result = &jackknife->whole.items[k];
    if (nacre_values_has(known, result->name))
      continue;
    const double *deviations = jackknife->deviations + k * jackknife->parts;
    bool defined = cosines > 0 && isfinite(nacre_mean(deviations, jackknife->parts));
    nacre_values_set(results, result->name, result->value);
    set_suffixed(results, result->name, "_error",
                 defined ? nacre_error_of_mean(deviations, jackknife->parts, cosines) : NAN);
  }
  nacre_values_clear(&jackknife->whole);
  free(jackknife->deviations);
}

void nacre_estimate_derived(const NacreEstimator *estimator, const NacreVerdict *verdict,
                            NacreValues *results) {
  const NacreHistory *history = &estimator->averages->history;
  const double start = nacre_estimate_start(estimator, verdict),
               end = nacre_history_end(&estimator->averages->history);
  if (!estimator->model->derive || isnan(start))
    return;
  const int parts = verdict->settled ? nacre_window_bins(history, verdict->edge) : 0;
  NacreValues series = series_means(estimator->averages, start, end);
  Jackknife jackknife = jackknife_begin(estimator, &series, NULL, parts);
  for (int k = 0; k < parts && jackknife.whole.count; k++)
    leave_out(estimator, &jackknife, k, &series, NULL, start + (end - start) * k / parts,
              start + (end - start) * (k + 1) / parts, end - start);
  jackknife_end(&jackknife, parts ? nacre_window_cosines(history, verdict->edge) : 0,
                &(NacreValues){0}, results);
  nacre_values_clear(&series);
}

void nacre_estimate_from_arrays(const NacreEstimator *estimator, const NacreVerdict *verdict,
                                NacreValues *results) {
  NacreSums *sums = &estimator->averages->sums;
  const double start = nacre_estimate_start(estimator, verdict),
               end = nacre_history_end(&estimator->averages->history);
  double since;
  const double *const *arrays =
      estimator->model->derive && !isnan(start) ? nacre_sums_means(sums, start, &since) : NULL;
  if (!arrays)
    return;
  const int first = nacre_sums_first_span(sums, start), spans = sums->span_count - first;
  const int parts = verdict->settled && spans > 1 ? spans : 0;
  NacreValues series = series_means(estimator->averages, since, end), known = {0};
  estimator->model->derive(estimator->self, &series, NULL, &known);
  Jackknife jackknife = jackknife_begin(estimator, &series, arrays, parts);
  for (int k = 0; k < parts; k++)
    leave_out(estimator, &jackknife, k, &series, nacre_sums_means_without(sums, first, first + k),
              sums->spans[first + k].start.time, nacre_sums_span_end(sums, first + k), end - since);
  jackknife_end(&jackknife, parts - 1, &known, results);
  nacre_values_clear(&series);
  nacre_values_clear(&known);
}
