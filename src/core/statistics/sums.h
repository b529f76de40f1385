// Integrals over time of a model's distributed arrays.
//
// They are kept in a few consecutive spans, so that a window which is chosen later can start at any
// of them, and so that leaving one out at a time gives the errors of what follows from the means.
#pragma once

#include "core/evolution/schedule.h"

enum { NACRE_MOST_SPANS = 16, NACRE_BULKY_SPANS = 4 };

// All the arrays' local data, end to end, and the moment that they start from. No data: not in use.
typedef struct {
  NacreMoment start;
  double *data;
} NacreSpan;

typedef struct {
  NacreArray array;
  size_t offset, size; // In a span's data.
} NacreSummed;

typedef struct {
  const char *group; // In checkpoints.
  int most_spans;
  size_t array_count, size;
  NacreSummed *arrays;
  double *buffer, **fields; // For the sample being taken, and for the means.
  NacreSpan latest;         // The sample before that.
  NacreSpan open;           // From `end` on, and not yet part of a span.
  double *spare;            // The last open one's memory, since fresh pages are slow.
  NacreSpan half;           // From half of the run's end, where no span need begin.
  int span_count;
  NacreSpan spans[NACRE_MOST_SPANS]; // Each up to the start of the next, and the last up to `end`.
  double end;
} NacreSums;

void nacre_sums_destroy(NacreSums *sums);
void nacre_sums_forget(NacreSums *sums);

// Adds an array, before any sample is taken, and returns its position.
int nacre_sums_declare(NacreSums *sums, const NacreArray *array);

// Collective if `convert` is. Gives an array another shape, and converts all that is kept of it.
void nacre_sums_reshape(NacreSums *sums, int position, const NacreArray *array,
                        NacreConversion *convert, void *context);

// Zeroed buffers for a sample, one for each array.
double *const *nacre_sums_begin(NacreSums *sums);

// Adds the latest sample and the one in those buffers, with these weights, to the open integral.
void nacre_sums_integrate(NacreSums *sums, NacreMoment start, double latest, double present);

// Makes the sample in the buffers the latest. They are not to be used again.
void nacre_sums_keep(NacreSums *sums, NacreMoment now);

// Ends the open integral at `end`, and puts it into the spans. One that starts before `first` is
// kept only until the next. Those from `half` on are summed apart as well.
void nacre_sums_close(NacreSums *sums, double end, NacreMoment first, NacreMoment half);

// The first span that starts at `time` or later, or span_count.
int nacre_sums_first_span(const NacreSums *sums, double time);
double nacre_sums_span_end(const NacreSums *sums, int span);

// The means from the first start at `time` or later, which goes to *since, or else the latest
// sample. They last until the next call. NULL if that too lies before `time`.
const double *const *nacre_sums_means(NacreSums *sums, double time, double *since);

// The means over the spans from `first` on, without the span `omitted`.
const double *const *nacre_sums_means_without(NacreSums *sums, int first, int omitted);

// Collective.
void nacre_sums_save(const NacreSums *sums, NacreFile *checkpoint);
void nacre_sums_load(NacreSums *sums, NacreFile *checkpoint);
