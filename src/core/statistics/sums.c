#include "core/statistics/sums.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// All that is kept, numbered as in a checkpoint. Format 1 has the latest sample and eight spans.
enum { LATEST, FIRST_SPAN, OPEN = FIRST_SPAN + NACRE_MOST_SPANS, HALF, SLOTS };
_Static_assert(SLOTS + 1 == NACRE_AVERAGE_COPIES, "the slots and the buffer");
_Static_assert(SLOTS + 1 - NACRE_MOST_SPANS + NACRE_BULKY_SPANS == NACRE_BULKY_COPIES, "likewise");

static NacreSpan *slot(const NacreSums *sums, int k) {
  return (NacreSpan *)(k == LATEST ? &sums->latest
                       : k == OPEN ? &sums->open
                       : k == HALF ? &sums->half
                                   : &sums->spans[k - FIRST_SPAN]);
}

static void release(NacreSpan *span) {
  free(span->data);
  span->data = NULL;
}

static void release_spans(NacreSums *sums) {
  while (sums->span_count)
    release(&sums->spans[--sums->span_count]);
}

static void release_buffer(NacreSums *sums) {
  free(sums->buffer);
  free(sums->fields);
  free(sums->spare);
  sums->buffer = sums->spare = NULL;
  sums->fields = NULL;
}

void nacre_sums_forget(NacreSums *sums) {
  for (int k = 0; k < SLOTS; k++)
    release(slot(sums, k));
  sums->span_count = 0;
}

void nacre_sums_destroy(NacreSums *sums) {
  nacre_sums_forget(sums);
  release_buffer(sums);
  free(sums->arrays);
}

// The sizes are noted now, since a model may change its boxes before it reshapes an array.
int nacre_sums_declare(NacreSums *sums, const NacreArray *array) {
  NACRE_APPEND(sums->arrays, sums->array_count) =
      (NacreSummed){*array, sums->size, nacre_array_local_size(array)};
  sums->size += nacre_array_local_size(array);
  return (int)sums->array_count - 1;
}

void nacre_sums_reshape(NacreSums *sums, int position, const NacreArray *array,
                        NacreConversion *convert, void *context) {
  const NacreSummed old = sums->arrays[position];
  const size_t size = nacre_array_local_size(array), after = sums->size - old.offset - old.size;
  sums->size = old.offset + size + after;
  sums->arrays[position] = (NacreSummed){*array, old.offset, size};
  for (size_t i = position + 1; i < sums->array_count; i++)
    sums->arrays[i].offset += size - old.size;
  release_buffer(sums);
  for (int k = 0; k < SLOTS; k++) {
    NacreSpan *span = slot(sums, k);
    if (!span->data)
      continue;
    double *data = nacre_alloc(sums->size, sizeof *data);
    memcpy(data, span->data, old.offset * sizeof *data);
    convert(context, span->data + old.offset, data + old.offset);
    memcpy(data + old.offset + size, span->data + old.offset + old.size, after * sizeof *data);
    free(span->data);
    span->data = data;
  }
}

double *const *nacre_sums_begin(NacreSums *sums) {
  if (!sums->buffer) {
    sums->buffer = nacre_alloc(sums->size, sizeof(double));
    sums->fields = nacre_alloc(sums->array_count, sizeof(double *));
  }
  for (size_t i = 0; i < sums->array_count; i++)
    sums->fields[i] = sums->buffer + sums->arrays[i].offset;
  memset(sums->buffer, 0, sums->size * sizeof(double));
  return sums->fields;
}

static double *in_use(const NacreSums *sums, NacreSpan *span, NacreMoment start) {
  if (!span->data)
    *span = (NacreSpan){start, nacre_alloc(sums->size, sizeof(double))};
  return span->data;
}

static void add(const NacreSums *sums, double *to, double weight, const double *from) {
  for (size_t i = 0; i < sums->size; i++)
    to[i] += weight * from[i];
}

void nacre_sums_integrate(NacreSums *sums, NacreMoment start, double latest, double present) {
  const bool begun = sums->open.data;
  if (!begun) {
    sums->open = (NacreSpan){start, sums->spare};
    sums->spare = NULL;
  }
  double *open = in_use(sums, &sums->open, start);
  for (size_t i = 0; i < sums->size; i++)
    open[i] = (begun ? open[i] : 0) + latest * sums->latest.data[i] + present * sums->buffer[i];
}

void nacre_sums_keep(NacreSums *sums, NacreMoment now) {
  double *outdated = in_use(sums, &sums->latest, now);
  sums->latest = (NacreSpan){now, sums->buffer};
  sums->buffer = outdated;
}

double nacre_sums_span_end(const NacreSums *sums, int span) {
  return span + 1 < sums->span_count ? sums->spans[span + 1].start.time : sums->end;
}

// Joins the shortest pair of neighbours that does not straddle `first`.
static void join_two_spans(NacreSums *sums, NacreMoment first) {
  NacreSpan *spans = sums->spans;
  int best = 0;
  double shortest = INFINITY;
  for (int k = 0; k + 1 < sums->span_count; k++) {
    double length = nacre_sums_span_end(sums, k + 1) - spans[k].start.time;
    // Round-off must not choose among equals, or other ranks would give other windows.
    if (length < (1 - 1e-6) * shortest && nacre_moment_reached(first, spans[k].start) ==
                                              nacre_moment_reached(first, spans[k + 1].start)) {
      shortest = length;
      best = k;
    }
  }
  add(sums, spans[best].data, 1, spans[best + 1].data);
  release(&spans[best + 1]);
  sums->span_count--;
  memmove(&spans[best + 1], &spans[best + 2], (sums->span_count - best - 1) * sizeof *spans);
  spans[sums->span_count].data = NULL;
}

static NacreSpan *span_to_fill(NacreSums *sums, NacreMoment first) {
  if (!nacre_moment_reached(first, sums->open.start) ||
      (sums->span_count && !nacre_moment_reached(first, sums->spans[sums->span_count - 1].start)))
    release_spans(sums);
  if (sums->span_count) {
    NacreSpan *last = &sums->spans[sums->span_count - 1];
    double all = sums->end - sums->spans[0].start.time;
    if (sums->end - last->start.time < (1 - 1e-6) * all / sums->most_spans)
      return last;
  }
  if (sums->span_count == sums->most_spans)
    join_two_spans(sums, first);
  return &sums->spans[sums->span_count++];
}

void nacre_sums_close(NacreSums *sums, double end, NacreMoment first, NacreMoment half) {
  NacreSpan *open = &sums->open;
  add(sums, in_use(sums, span_to_fill(sums, first), open->start), 1, open->data);
  if (!nacre_moment_reached(half, sums->half.start))
    release(&sums->half);
  if (nacre_moment_reached(half, open->start))
    add(sums, in_use(sums, &sums->half, open->start), 1, open->data);
  free(sums->spare);
  sums->spare = open->data;
  open->data = NULL;
  sums->end = end;
}

static bool starts_from(const NacreSpan *span, double time) {
  return span->data && nacre_moment_reached((NacreMoment){time, INFINITY}, span->start);
}

int nacre_sums_first_span(const NacreSums *sums, double time) {
  int first = 0;
  while (first < sums->span_count && !starts_from(&sums->spans[first], time))
    first++;
  return first;
}

const double *const *nacre_sums_means_without(NacreSums *sums, int first, int omitted) {
  double duration = sums->end - sums->spans[first].start.time;
  if (omitted >= first)
    duration -= nacre_sums_span_end(sums, omitted) - sums->spans[omitted].start.time;
  double *const *means = nacre_sums_begin(sums);
  for (int k = first; k < sums->span_count; k++)
    if (k != omitted)
      add(sums, sums->buffer, 1 / duration, sums->spans[k].data);
  return (const double *const *)means;
}

const double *const *nacre_sums_means(NacreSums *sums, double time, double *since) {
  int first = nacre_sums_first_span(sums, time);
  *since = first < sums->span_count ? sums->spans[first].start.time : INFINITY;
  const bool by_half = starts_from(&sums->half, time) && sums->half.start.time < *since;
  if (!by_half && first < sums->span_count)
    return nacre_sums_means_without(sums, first, -1);
  const NacreSpan *only = by_half ? &sums->half : &sums->latest;
  if (!starts_from(only, time))
    return NULL;
  *since = only->start.time;
  double *const *means = nacre_sums_begin(sums);
  add(sums, sums->buffer, by_half ? 1 / (sums->end - *since) : 1, only->data);
  return (const double *const *)means;
}

static char *array_name(const NacreSums *sums, const NacreArray *array, int slot) {
  return nacre_format("%s/%s_%d", sums->group, array->name, slot);
}

static char *moment_name(const NacreSums *sums, const char *part, int slot) {
  return nacre_format("%s_%s_%d", sums->group, part, slot);
}

static bool is_empty(const NacreArray *array) {
  return array->dimensions > 0 && array->axes[0].size == 0;
}

void nacre_sums_save(const NacreSums *sums, NacreFile *checkpoint) {
  NACRE_SCOPED char *end = nacre_format("%s_end", sums->group);
  nacre_file_set_number(checkpoint, end, sums->end);
  for (int k = 0; k < SLOTS; k++) {
    const NacreSpan *span = slot(sums, k);
    if (!span->data)
      continue;
    NACRE_SCOPED char *time = moment_name(sums, "time", k), *step = moment_name(sums, "step", k);
    nacre_file_set_number(checkpoint, time, span->start.time);
    nacre_file_set_number(checkpoint, step, span->start.step);
    for (size_t i = 0; i < sums->array_count; i++) {
      NacreArray array = sums->arrays[i].array;
      NACRE_SCOPED char *name = array_name(sums, &array, k);
      array.name = name;
      if (!is_empty(&array))
        nacre_file_write(checkpoint, &array, span->data + sums->arrays[i].offset);
    }
  }
}

// False if the checkpoint is from a release that did not average all of these arrays.
static bool load_arrays(const NacreSums *sums, NacreFile *checkpoint, int k, double *data) {
  for (size_t i = 0; i < sums->array_count; i++) {
    NacreArray array = sums->arrays[i].array;
    NACRE_SCOPED char *name = array_name(sums, &array, k);
    array.name = name;
    const bool stored = !is_empty(&array) && nacre_file_shape(checkpoint, name, NULL) >= 0;
    if (stored ? !nacre_file_read(checkpoint, &array, data + sums->arrays[i].offset)
               : !array.weighted)
      return false;
  }
  return true;
}

void nacre_sums_load(NacreSums *sums, NacreFile *checkpoint) {
  for (int k = 0; sums->array_count && k < SLOTS; k++) {
    NACRE_SCOPED char *time = moment_name(sums, "time", k), *step = moment_name(sums, "step", k);
    NacreMoment start = {nacre_file_number(checkpoint, time), nacre_file_number(checkpoint, step)};
    if (isnan(start.time))
      continue;
    sums->span_count += k >= FIRST_SPAN && k < OPEN;
    if (!load_arrays(sums, checkpoint, k, in_use(sums, slot(sums, k), start))) {
      nacre_sums_forget(sums);
      return;
    }
  }
  NACRE_SCOPED char *end = nacre_format("%s_end", sums->group);
  sums->end = nacre_file_number(checkpoint, end);
  if (isnan(sums->end))
    sums->end = sums->latest.start.time;
}
