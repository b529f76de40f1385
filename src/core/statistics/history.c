#include "core/statistics/history.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INTERVALS = 8192 };

NacreHistory nacre_history_create(const NacrePlan *plan) {
  NacreHistory history = {plan, .means = nacre_alloc(plan->column_count, sizeof(double *))};
  nacre_history_restart(&history, (NacreMoment){0});
  return history;
}

void nacre_history_destroy(NacreHistory *history) {
  for (size_t k = 0; k < history->plan->column_count; k++)
    free(history->means[k]);
  free(history->means);
  free(history->times);
  free(history->steps);
}

// The means have a spare place at the last edge, so that all the arrays are of one length.
static void append_edge(NacreHistory *history, size_t edge, NacreMoment moment) {
  history->times = nacre_grow(history->times, edge, sizeof(double));
  history->steps = nacre_grow(history->steps, edge, sizeof(double));
  for (size_t k = 0; k < history->plan->column_count; k++) {
    history->means[k] = nacre_grow(history->means[k], edge, sizeof(double));
    history->means[k][edge] = NAN;
  }
  history->times[edge] = moment.time;
  history->steps[edge] = moment.step;
  history->count = edge;
}

void nacre_history_restart(NacreHistory *history, NacreMoment start) {
  append_edge(history, 0, start);
  history->parts = history->per_interval = 1;
}

// The mean over two neighbouring intervals, of which the second has this share of the time.
static double joined(double first, double second, double share) {
  return isnan(first) ? second : isnan(second) ? first : first + share * (second - first);
}

static void join_pairs(NacreHistory *history) {
  double *times = history->times;
  history->count /= 2;
  for (size_t i = 0; i < history->count; i++) {
    double share = (times[2 * i + 2] - times[2 * i + 1]) / (times[2 * i + 2] - times[2 * i]);
    for (size_t k = 0; k < history->plan->column_count; k++)
      history->means[k][i] = joined(history->means[k][2 * i], history->means[k][2 * i + 1], share);
    times[i + 1] = times[2 * i + 2];
    history->steps[i + 1] = history->steps[2 * i + 2];
  }
  for (size_t k = 0; k < history->plan->column_count; k++)
    history->means[k][history->count] = NAN;
  history->parts = history->per_interval *= 2;
}

void nacre_history_add(NacreHistory *history, NacreMoment end, const double *means) {
  if (history->parts == history->per_interval) {
    if (history->count == MOST_INTERVALS)
      join_pairs(history);
    append_edge(history, history->count + 1, end);
    history->parts = 0;
  }
  size_t last = history->count - 1;
  double share = (end.time - history->times[last + 1]) / (end.time - history->times[last]);
  for (size_t k = 0; k < history->plan->column_count; k++)
    history->means[k][last] = joined(history->means[k][last], means[k], share);
  history->times[last + 1] = end.time;
  history->steps[last + 1] = end.step;
  history->parts++;
}

size_t nacre_history_edge(const NacreHistory *history, NacreMoment start) {
  size_t low = 0, high = history->count + 1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (nacre_moment_reached(start, (NacreMoment){history->times[middle], history->steps[middle]}))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

double nacre_history_bins(const NacreHistory *history, size_t column, double from, double to,
                          int count, double *bins) {
  const double *times = history->times, *means = history->means[column];
  double origin = NAN, total = 0, total_time = 0; // Sums are about the origin, to keep constants.
  size_t i = nacre_history_edge(history, (NacreMoment){from, INFINITY});
  i -= i > 0;
  for (int bin = 0; bin < count; bin++) {
    double left = from + (to - from) * bin / count, right = from + (to - from) * (bin + 1) / count;
    double sum = 0, defined = 0;
    for (; i < history->count; i++) {
      double overlap = fmin(right, times[i + 1]) - fmax(left, times[i]);
      if (overlap > 0 && !isnan(means[i])) {
        origin = isnan(origin) ? means[i] : origin;
        sum += overlap * (means[i] - origin);
        defined += overlap;
      }
      if (times[i + 1] > right)
        break;
    }
    bins[bin] = origin + sum / defined;
    total += sum;
    total_time += defined;
  }
  double mean = origin + total / total_time;
  for (int bin = 0; bin < count; bin++)
    bins[bin] = isnan(bins[bin]) ? mean : bins[bin];
  return mean;
}

#define GROUP "core_history/"

static void save_array(const NacreHistory *history, NacreFile *checkpoint, const char *name,
                       const double *data) {
  NACRE_SCOPED char *path = nacre_format(GROUP "%s", name);
  NacreAxis axis = {"core_interval", (int64_t)history->count + 1, NULL, "interval", "1"};
  nacre_file_write_whole(checkpoint, &(NacreArray){path, name, "1", 1, {axis}}, data);
}

void nacre_history_save(const NacreHistory *history, NacreFile *checkpoint) {
  nacre_file_set_number(checkpoint, "core_history_parts", history->parts);
  nacre_file_set_number(checkpoint, "core_history_per_interval", history->per_interval);
  save_array(history, checkpoint, "time", history->times);
  save_array(history, checkpoint, "step", history->steps);
  for (size_t k = 0; k < history->plan->column_count; k++)
    if (history->plan->columns[k].averaged)
      save_array(history, checkpoint, history->plan->columns[k].name, history->means[k]);
}

// A column that is newer than the checkpoint stays undefined up to there.
static void load_array(const NacreHistory *history, NacreFile *checkpoint, const char *name,
                       double *data) {
  NACRE_SCOPED char *path = nacre_format(GROUP "%s", name);
  NacreBox all = {.count = {(int64_t)history->count + 1}};
  if (nacre_file_shape(checkpoint, path, NULL) == 1)
    nacre_file_read(checkpoint, &(NacreArray){path, .dimensions = 1, .box_count = 1, &all}, data);
}

void nacre_history_load(NacreHistory *history, NacreFile *checkpoint) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(checkpoint, GROUP "time", shape);
  for (int64_t edge = 0; edge < shape[0]; edge++)
    append_edge(history, edge, (NacreMoment){0});
  history->parts = nacre_file_number(checkpoint, "core_history_parts");
  history->per_interval = nacre_file_number(checkpoint, "core_history_per_interval");
  load_array(history, checkpoint, "time", history->times);
  load_array(history, checkpoint, "step", history->steps);
  for (size_t k = 0; k < history->plan->column_count; k++)
    load_array(history, checkpoint, history->plan->columns[k].name, history->means[k]);
}
