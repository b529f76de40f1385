#include "models/front/passages.h"

#include "nacre/lapack.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_SPACING = 0.125;
static const double LEAST_AGE = 10; // In reaction times. A younger front follows no such law.
// A fit counts only if its error, and its distance from the front's mean speed over the same marks,
// are within these shares of it. Otherwise the front is still forming, and both may be far off.
static const double MOST_ERROR = 0.1, MOST_EXTRAPOLATION = 0.15;
enum { MOST_TERMS = 5, FEWEST_TERMS = 3, HALVINGS = 50 };

Passages front_passages(const Flow *flow, TrackPoint first) {
  // A cellular flow repeats after half a period, shifted in y.
  double period = front_flow_is_parallel(flow) ? LEAST_SPACING
                  : flow->kind == CELLULAR     ? flow->period / 2
                                               : flow->period;
  double spacing = period * ceil(LEAST_SPACING / period);
  return (Passages){spacing, .next_mark = round(first.position / spacing) + 1, first};
}

void front_passages_clear(Passages *passages) {
  free(passages->times);
}

bool front_passage_is_near(const Passages *passages, double time) {
  const TrackPoint *last = &passages->last;
  return last->position + 1.5 * last->velocity * (time - last->time) >=
         passages->next_mark * passages->spacing;
}

// On Hermite's cubic between two points of the track.
static double time_at(double position, TrackPoint a, TrackPoint b) {
  double span = b.time - a.time, rise = b.position - a.position, low = 0, high = 1;
  for (int k = 0; k < HALVINGS; k++) {
    double s = (low + high) / 2;
    double bulge = (1 - s) * (span * a.velocity - rise) - s * (span * b.velocity - rise);
    *(a.position + s * (rise + (1 - s) * bulge) < position ? &low : &high) = s;
  }
  return a.time + low * span;
}

void front_passages_follow(Passages *passages, TrackPoint now) {
  while (passages->next_mark * passages->spacing <= now.position) {
    const double mark = passages->next_mark++ * passages->spacing;
    NACRE_APPEND(passages->times, passages->count) = time_at(mark, passages->last, now);
  }
  passages->last = now;
}

void front_passages_save(const Passages *passages, NacreFile *checkpoint) {
  NacreArray array = {
      "passage_time", "when the front passed a mark", "1", 1, {{"mark", passages->count}}};
  if (passages->count)
    nacre_file_write_whole(checkpoint, &array, passages->times);
  nacre_file_set_number(checkpoint, "mark_spacing", passages->spacing);
  nacre_file_set_number(checkpoint, "next_mark", passages->next_mark);
  nacre_file_set_number(checkpoint, "sighting_time", passages->last.time);
  nacre_file_set_number(checkpoint, "sighting_position", passages->last.position);
  nacre_file_set_number(checkpoint, "sighting_velocity", passages->last.velocity);
}

Passages front_passages_load(NacreFile *checkpoint) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  bool any = nacre_file_shape(checkpoint, "passage_time", shape) == 1;
  NACRE_SCOPED double *times = any ? nacre_file_read_whole(checkpoint, "passage_time") : NULL;
  Passages passages = {nacre_file_number(checkpoint, "mark_spacing"),
                       .next_mark = nacre_file_number(checkpoint, "next_mark"),
                       {nacre_file_number(checkpoint, "sighting_time"),
                        nacre_file_number(checkpoint, "sighting_position"),
                        nacre_file_number(checkpoint, "sighting_velocity")}};
  for (int64_t k = 0; times && k < shape[0]; k++)
    NACRE_APPEND(passages.times, passages.count) = times[k];
  return passages;
}

// Fits the first `terms` of x = c t + a + l ln t + b / √t + d / t to marks `first` up to `end`.
static double fit_speed(const Passages *passages, int64_t first, int64_t end, int terms) {
  int rows = nacre_int(end - first), columns = terms, one = 1, size = 64 * MOST_TERMS, info;
  double *matrix = nacre_alloc((size_t)rows * terms, sizeof *matrix), work[64 * MOST_TERMS];
  double *positions = nacre_alloc(rows, sizeof *positions), latest = passages->times[end - 1];
  for (int64_t i = 0; i < rows; i++) {
    double t = passages->times[first + i] / latest;
    double basis[MOST_TERMS] = {t, 1, log(t), 1 / sqrt(t), 1 / t};
    for (int64_t k = 0; k < terms; k++)
      matrix[k * rows + i] = basis[k];
    positions[i] = (double)i * passages->spacing;
  }
  dgels_("N", &rows, &columns, &one, matrix, &rows, positions, &rows, work, &size, &info, 1);
  double speed = info ? NAN : positions[0] / latest;
  free(matrix);
  free(positions);
  return speed;
}

// The error is how far the speed moves with a term fewer, or with earlier marks.
Asymptote front_asymptote(const Passages *all, double rate, double after) {
  Passages late = *all;
  for (; late.count && *late.times < after; late.count--)
    late.times++;
  const double *times = late.times;
  int64_t end = late.count, first = end / 3, earlier = end / 4;
  if (end <= FEWEST_TERMS || times[end - 1] * rate < LEAST_AGE)
    return (Asymptote){NAN, NAN};
  int terms = (int)fmax(FEWEST_TERMS, fmin(MOST_TERMS, (double)(end - first - 1)));
  double speed = fit_speed(&late, first, end, terms);
  double simpler = fit_speed(&late, first, end, terms - 1);
  double younger = fit_speed(&late, earlier * 3 / 4, end - earlier, terms);
  double error = fmax(fabs(speed - simpler), 2 * fabs(speed - younger));
  double mean = (double)(end - 1 - first) * late.spacing / (times[end - 1] - times[first]);
  bool supported = error < MOST_ERROR * speed && fabs(mean - speed) < MOST_EXTRAPOLATION * speed;
  return supported ? (Asymptote){speed, error} : (Asymptote){NAN, NAN};
}
