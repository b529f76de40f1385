#include "core/statistics/averages.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPANS = NACRE_AVERAGE_COPIES - 2 };

// All the arrays' local data, end to end, and the moment that they belong to or start from.
typedef struct {
  double time, step;
  double *data;
} Slice;

struct NacreAverages {
  NacreWindow window;
  size_t array_count, size;
  NacreArray *arrays;
  double *buffer, **fields; // For the sample being taken, and for the means.
  Slice latest;             // No data: nothing has been sampled.
  int span_count;
  Slice spans[MOST_SPANS]; // Integrals, each up to the start of the next, or to the latest sample.
};

NacreAverages *nacre_averages_create(NacreWindow window) {
  NacreAverages *averages = nacre_alloc(1, sizeof *averages);
  averages->window = window;
  return averages;
}

static void forget(NacreAverages *averages) {
  while (averages->span_count)
    free(averages->spans[--averages->span_count].data);
  free(averages->latest.data);
  averages->latest.data = NULL;
}

void nacre_averages_destroy(NacreAverages *averages) {
  forget(averages);
  free(averages->arrays);
  free(averages->buffer);
  free(averages->fields);
  free(averages);
}

int nacre_averages_declare(NacreAverages *averages, const NacreArray *array) {
  NACRE_APPEND(averages->arrays, averages->array_count) = *array;
  averages->size += nacre_array_local_size(array);
  return (int)averages->array_count - 1;
}

static double *zeroed_buffer(NacreAverages *averages) {
  if (!averages->buffer) {
    averages->buffer = nacre_alloc(averages->size, sizeof(double));
    averages->fields = nacre_alloc(averages->array_count, sizeof(double *));
    double *next = averages->buffer;
    for (size_t i = 0; i < averages->array_count; i++) {
      averages->fields[i] = next;
      next += nacre_array_local_size(&averages->arrays[i]);
    }
  }
  return memset(averages->buffer, 0, averages->size * sizeof(double));
}

static bool in_window(const NacreAverages *averages, const Slice *slice) {
  return slice->data && nacre_window_holds(averages->window, slice->time, slice->step);
}

double *const *nacre_averages_begin(NacreAverages *averages, double time, int64_t step) {
  if (!nacre_window_holds(averages->window, time, (double)step))
    forget(averages); // The window has moved past all of it, and a gap would follow.
  else if (averages->array_count && zeroed_buffer(averages))
    return averages->fields;
  return NULL;
}

static double span_end(const NacreAverages *averages, int span) {
  return span + 1 < averages->span_count ? averages->spans[span + 1].time : averages->latest.time;
}

// Joins the shortest pair of neighbours that does not straddle the start of the window.
static void join_two_spans(NacreAverages *averages) {
  Slice *spans = averages->spans;
  int best = 0;
  double shortest = INFINITY;
  for (int k = 0; k + 1 < averages->span_count; k++) {
    double length = span_end(averages, k + 1) - spans[k].time;
    if (length < shortest && in_window(averages, &spans[k]) == in_window(averages, &spans[k + 1])) {
      shortest = length;
      best = k;
    }
  }
  for (size_t i = 0; i < averages->size; i++)
    spans[best].data[i] += spans[best + 1].data[i];
  free(spans[best + 1].data);
  averages->span_count--;
  memmove(&spans[best + 1], &spans[best + 2], (averages->span_count - best - 1) * sizeof *spans);
}

// The span that the interval after the latest sample goes to.
static Slice *open_span(NacreAverages *averages) {
  const Slice *latest = &averages->latest;
  if (averages->span_count) {
    Slice *last = &averages->spans[averages->span_count - 1];
    double all = latest->time - averages->spans[0].time;
    if (in_window(averages, last) && latest->time - last->time < all / MOST_SPANS)
      return last;
  }
  if (averages->span_count == MOST_SPANS)
    join_two_spans(averages);
  Slice *span = &averages->spans[averages->span_count++];
  *span = (Slice){latest->time, latest->step, nacre_alloc(averages->size, sizeof(double))};
  return span;
}

void nacre_averages_add(NacreAverages *averages, double time, int64_t step) {
  Slice *latest = &averages->latest;
  if (!in_window(averages, latest)) {
    forget(averages);
    latest->data = nacre_alloc(averages->size, sizeof(double));
  } else if (latest->step < (double)step) {
    double *integral = open_span(averages)->data, half = (time - latest->time) / 2;
    for (size_t i = 0; i < averages->size; i++)
      integral[i] += half * (latest->data[i] + averages->buffer[i]);
  }
  latest->time = time;
  latest->step = (double)step;
  memcpy(latest->data, averages->buffer, averages->size * sizeof(double));
}

const double *const *nacre_averages_means(NacreAverages *averages, double *since) {
  const Slice *latest = &averages->latest;
  if (!in_window(averages, latest))
    return NULL;
  int first = 0;
  while (first < averages->span_count && !in_window(averages, &averages->spans[first]))
    first++;
  double *mean = zeroed_buffer(averages);
  *since = first < averages->span_count ? averages->spans[first].time : latest->time;
  if (first == averages->span_count)
    memcpy(mean, latest->data, averages->size * sizeof(double));
  for (int k = first; k < averages->span_count; k++)
    for (size_t i = 0; i < averages->size; i++)
      mean[i] += averages->spans[k].data[i] / (latest->time - *since);
  return (const double *const *)averages->fields;
}

// In a checkpoint, slice 0 is the latest sample and the others are the spans.
static char *array_name(const NacreArray *array, int slice) {
  return nacre_format("core_averages/%s_%d", array->name, slice);
}

static char *moment_name(const char *part, int slice) {
  return nacre_format("core_averages_%s_%d", part, slice);
}

void nacre_averages_save(const NacreAverages *averages, NacreFile *checkpoint) {
  for (int k = 0; averages->latest.data && k <= averages->span_count; k++) {
    const Slice *slice = k ? &averages->spans[k - 1] : &averages->latest;
    NACRE_SCOPED char *time = moment_name("time", k), *step = moment_name("step", k);
    nacre_file_set_number(checkpoint, time, slice->time);
    nacre_file_set_number(checkpoint, step, slice->step);
    const double *data = slice->data;
    for (size_t i = 0; i < averages->array_count; i++) {
      NacreArray array = averages->arrays[i];
      NACRE_SCOPED char *name = array_name(&array, k);
      array.name = name;
      nacre_file_write(checkpoint, &array, data);
      data += nacre_array_local_size(&array);
    }
  }
}

// False if the checkpoint is from a release that did not average all of these arrays.
static bool load_arrays(const NacreAverages *averages, NacreFile *checkpoint, int k, double *data) {
  for (size_t i = 0; i < averages->array_count; i++) {
    NacreArray array = averages->arrays[i];
    NACRE_SCOPED char *name = array_name(&array, k);
    array.name = name;
    if (nacre_file_shape(checkpoint, name, NULL) < 0 || !nacre_file_read(checkpoint, &array, data))
      return false;
    data += nacre_array_local_size(&array);
  }
  return true;
}

void nacre_averages_load(NacreAverages *averages, NacreFile *checkpoint) {
  for (int k = 0; averages->array_count && k <= MOST_SPANS; k++) {
    NACRE_SCOPED char *time = moment_name("time", k), *step = moment_name("step", k);
    Slice slice = {nacre_file_number(checkpoint, time), nacre_file_number(checkpoint, step)};
    if (isnan(slice.time))
      return;
    slice.data = nacre_alloc(averages->size, sizeof(double));
    *(k ? &averages->spans[averages->span_count++] : &averages->latest) = slice;
    if (!load_arrays(averages, checkpoint, k, slice.data)) {
      forget(averages);
      return;
    }
  }
}
