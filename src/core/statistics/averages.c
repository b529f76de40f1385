#include "core/statistics/averages.h"

#include "core/statistics/series.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const NacreMoment AT_ONCE = {0, 0}, NEVER = {INFINITY, INFINITY};

// A forcing that outlasts the run is a slow change, and not a cycle.
static double period_of(const NacreAverages *averages) {
  double period = averages->history.plan->period;
  return period <= averages->window.end * (1 + 1e-9) ? period : 0;
}

NacreAverages *nacre_averages_create(NacreWindow window, const NacrePlan *plan) {
  NacreAverages *averages = nacre_alloc(1, sizeof *averages);
  *averages = (NacreAverages){window,
                              nacre_history_create(plan),
                              .sums = {"core_averages", NACRE_MOST_SPANS},
                              .bulky = {"core_bulky", NACRE_BULKY_SPANS},
                              .values = nacre_alloc(plan->column_count, sizeof(double)),
                              .open = nacre_alloc(plan->column_count, sizeof(double))};
  // Counted back from the end, the periods leave none of the run's best part unused.
  if (period_of(averages) > 0 && isfinite(window.end))
    averages->phase = fmod(window.end, plan->period);
  nacre_averages_restart(averages);
  return averages;
}

void nacre_averages_destroy(NacreAverages *averages) {
  nacre_history_destroy(&averages->history);
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    nacre_sums_destroy(sums);
  free(averages->buffers);
  free(averages->values);
  free(averages->open);
  free(averages);
}

int nacre_averages_declare(NacreAverages *averages, const NacreArray *array, bool bulky) {
  const size_t count = averages->sums.array_count + averages->bulky.array_count;
  if (!bulky && averages->bulky.array_count)
    nacre_abort("bug: %s is averaged after a bulky array", array->name);
  nacre_sums_declare(bulky ? &averages->bulky : &averages->sums, array);
  averages->buffers = nacre_grow(averages->buffers, count, sizeof *averages->buffers);
  return (int)count;
}

void nacre_averages_reshape(NacreAverages *averages, int position, const NacreArray *array,
                            NacreConversion *convert, void *context) {
  const int among_bulky = position - (int)averages->sums.array_count;
  nacre_sums_reshape(among_bulky < 0 ? &averages->sums : &averages->bulky,
                     among_bulky < 0 ? position : among_bulky, array, convert, context);
}

void nacre_averages_restart(NacreAverages *averages) {
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    nacre_sums_forget(sums);
  nacre_history_restart(&averages->history, AT_ONCE);
  memset(averages->open, 0, averages->history.plan->column_count * sizeof(double));
  averages->latest.step = -1;
  averages->whole_from = INFINITY;
}

// Where the arrays' sums must start.
static NacreMoment first_needed(const NacreAverages *averages) {
  const NacreWindow *window = &averages->window;
  return window->automatic || isinf(fmin(window->start.time, window->start.step)) ? AT_ONCE
                                                                                  : window->start;
}

static bool takes_fields(const NacreAverages *averages, NacreMoment now) {
  return averages->sums.array_count &&
         (period_of(averages) > 0 || nacre_moment_reached(first_needed(averages), now));
}

double *const *nacre_averages_begin(NacreAverages *averages, NacreMoment now) {
  if (!takes_fields(averages, now))
    return NULL;
  double **next = averages->buffers;
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    next = mempcpy(next, nacre_sums_begin(sums), sums->array_count * sizeof *next);
  return averages->buffers;
}

static NacreMoment last_edge(const NacreHistory *history) {
  return (NacreMoment){history->times[history->count], history->steps[history->count]};
}

static void close_interval(NacreAverages *averages, NacreMoment end) {
  const size_t columns = averages->history.plan->column_count;
  const double duration = end.time - last_edge(&averages->history).time;
  if (!(duration > 0))
    return;
  for (size_t k = 0; k < columns; k++)
    averages->open[k] /= duration;
  nacre_history_add(&averages->history, end, averages->open);
  memset(averages->open, 0, columns * sizeof(double));
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    if (sums->open.data)
      nacre_sums_close(sums, end.time, first_needed(averages),
                       averages->window.automatic ? averages->window.start : NEVER);
}

// The moment that lies this share of the way from the latest sample to `now`.
static NacreMoment between(const NacreAverages *averages, NacreMoment now, double share) {
  const NacreMoment *latest = &averages->latest;
  return share == 1 ? now
                    : (NacreMoment){latest->time + share * (now.time - latest->time),
                                    latest->step + share * (now.step - latest->step)};
}

// Integrates the line from the latest sample to this one, between two shares of the way.
static void integrate(NacreAverages *averages, NacreMoment now, const double *values, double from,
                      double to) {
  const double duration = (to - from) * (now.time - averages->latest.time),
               middle = (from + to) / 2;
  for (size_t k = 0; k < averages->history.plan->column_count; k++)
    averages->open[k] +=
        duration * (averages->values[k] + middle * (values[k] - averages->values[k]));
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    if (sums->latest.data)
      nacre_sums_integrate(sums, between(averages, now, from), duration * (1 - middle),
                           duration * middle);
}

static double periods_by(const NacreAverages *averages, double time) {
  return floor((time - averages->phase) / period_of(averages) + 1e-9);
}

static void integrate_by_periods(NacreAverages *averages, NacreMoment now, const double *values) {
  const double before = averages->latest.time, done = periods_by(averages, before);
  const int64_t ending = (int64_t)(periods_by(averages, now.time) - done);
  double from = 0;
  // A step of many periods cannot follow them, and counts as one.
  for (int64_t k = ending > 2 ? ending : 1; k <= ending; k++) {
    double time = averages->phase + (done + (double)k) * period_of(averages);
    double to = fmin((time - before) / (now.time - before), 1);
    integrate(averages, now, values, from, to);
    close_interval(averages, between(averages, now, to));
    averages->whole_from = fmin(averages->whole_from, last_edge(&averages->history).time);
    from = to;
  }
  if (from < 1)
    integrate(averages, now, values, from, 1);
}

static void add_series(NacreAverages *averages, NacreMoment now, const double *values,
                       bool by_periods) {
  if (averages->latest.step < 0) {
    nacre_history_restart(&averages->history, now);
    if (by_periods && periods_by(averages, now.time - 2e-9 * period_of(averages)) <
                          periods_by(averages, now.time))
      averages->whole_from = now.time;
  } else if (by_periods) {
    integrate_by_periods(averages, now, values);
  } else {
    integrate(averages, now, values, 0, 1);
    close_interval(averages, now);
  }
  averages->latest = now;
  memcpy(averages->values, values, averages->history.plan->column_count * sizeof *values);
}

void nacre_averages_add(NacreAverages *averages, NacreMoment now, const NacreValues *values) {
  if (now.step == averages->latest.step)
    return;
  const NacrePlan *plan = averages->history.plan;
  NACRE_SCOPED double *row = nacre_alloc(plan->column_count, sizeof *row);
  for (size_t k = 0; k < plan->column_count; k++)
    row[k] = plan->columns[k].averaged ? nacre_values_get(values, plan->columns[k].name) : NAN;
  const bool fields = takes_fields(averages, now);
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    if (!fields)
      nacre_sums_forget(sums); // The window has moved past them, and a gap would follow.
  add_series(averages, now, row, period_of(averages) > 0);
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    if (fields && sums->array_count)
      nacre_sums_keep(sums, now);
}

size_t nacre_averages_first_whole(const NacreAverages *averages) {
  double time = period_of(averages) > 0 ? averages->whole_from : 0;
  return nacre_history_edge(&averages->history, (NacreMoment){time, INFINITY});
}

void nacre_averages_close(NacreAverages *averages) {
  if (nacre_averages_first_whole(averages) >= averages->history.count)
    close_interval(averages, averages->latest);
}

// ---- Checkpoints.

void nacre_averages_save(const NacreAverages *averages, NacreFile *checkpoint) {
  const NacrePlan *plan = averages->history.plan;
  nacre_history_save(&averages->history, checkpoint);
  nacre_sums_save(&averages->sums, checkpoint);
  if (averages->bulky.array_count)
    nacre_sums_save(&averages->bulky, checkpoint);
  nacre_file_set_number(checkpoint, "core_latest_time", averages->latest.time);
  nacre_file_set_number(checkpoint, "core_latest_step", averages->latest.step);
  nacre_file_set_number(checkpoint, "core_period", period_of(averages));
  nacre_file_set_number(checkpoint, "core_period_phase", averages->phase);
  nacre_file_set_number(checkpoint, "core_period_first", averages->whole_from);
  for (size_t k = 0; k < plan->column_count; k++) {
    NACRE_SCOPED char *name = nacre_format("core_open/%s", plan->columns[k].name);
    NacreAxis axis = {"core_open_part", 2, NULL, "latest sample, and integral up to it", "1"};
    if (plan->columns[k].averaged)
      nacre_file_write_whole(checkpoint, &(NacreArray){name, name, "1", 1, {axis}},
                             (double[]){averages->values[k], averages->open[k]});
  }
}

static double *read_if_there(NacreFile *checkpoint, const char *group, const char *name) {
  NACRE_SCOPED char *path = nacre_format("%s%s", group, name);
  return nacre_file_shape(checkpoint, path, NULL) == 1 ? nacre_file_read_whole(checkpoint, path)
                                                       : NULL;
}

// Format 1 has no history, but its series holds all the samples that were averaged.
static void replay_series(NacreAverages *averages, NacreFile *checkpoint) {
  const NacrePlan *plan = averages->history.plan;
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(checkpoint, NACRE_SERIES_GROUP "time", shape);
  NACRE_SCOPED double *times = read_if_there(checkpoint, NACRE_SERIES_GROUP, "time");
  NACRE_SCOPED double *steps = read_if_there(checkpoint, NACRE_SERIES_GROUP, "step");
  NACRE_SCOPED double *rows = nacre_alloc(shape[0] * plan->column_count, sizeof *rows);
  for (size_t k = 0; k < plan->column_count; k++) {
    NACRE_SCOPED double *column =
        read_if_there(checkpoint, NACRE_SERIES_GROUP, plan->columns[k].name);
    for (int64_t i = 0; i < shape[0]; i++)
      rows[i * plan->column_count + k] = column ? column[i] : NAN;
  }
  for (int64_t i = 0; times && steps && i < shape[0]; i++)
    add_series(averages, (NacreMoment){times[i], steps[i]}, rows + i * plan->column_count, false);
}

static void load_series(NacreAverages *averages, NacreFile *checkpoint) {
  const NacrePlan *plan = averages->history.plan;
  nacre_history_load(&averages->history, checkpoint);
  averages->latest = (NacreMoment){nacre_file_number(checkpoint, "core_latest_time"),
                                   nacre_file_number(checkpoint, "core_latest_step")};
  for (size_t k = 0; k < plan->column_count; k++) {
    NACRE_SCOPED double *parts = read_if_there(checkpoint, "core_open/", plan->columns[k].name);
    averages->values[k] = parts ? parts[0] : NAN;
    averages->open[k] = parts ? parts[1] : NAN;
  }
  if (nacre_file_number(checkpoint, "core_period") == period_of(averages)) {
    averages->phase = nacre_file_number(checkpoint, "core_period_phase");
    averages->whole_from = nacre_file_number(checkpoint, "core_period_first");
  }
}

void nacre_averages_load(NacreAverages *averages, NacreFile *checkpoint) {
  if (isnan(nacre_file_number(checkpoint, "core_latest_step")))
    replay_series(averages, checkpoint);
  else
    load_series(averages, checkpoint);
  for (NacreSums *sums = averages->both; sums < averages->both + 2; sums++)
    nacre_sums_load(sums, checkpoint);
}
