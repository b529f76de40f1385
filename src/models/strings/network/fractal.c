#include "models/strings/network/fractal.h"

#include "models/strings/network/sequence.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A link's end on the path through the whole sequence, which ignores the box.
typedef struct {
  int64_t x[3];
} Point;

// A pair whose second link is on another rank.
typedef struct {
  int64_t index, lag;
  Point first;
} Pair;

typedef struct {
  int64_t lags[MOST_LAGS], pairs[MOST_LAGS], squares[MOST_LAGS];
} Sums;

// Collective.
static Point *unwrap(const Sequence *sequence) {
  Point *points = nacre_alloc(sequence->share.count, sizeof *points), at = {0};
  for (int64_t i = 0; i < sequence->share.count; i++)
    for (int axis = 0; axis < 3; axis++)
      at.x[axis] += span(sequence->entries[i].kind, axis);
  strings_sum_before(sequence->comm, at.x, 3);
  for (int64_t i = 0; i < sequence->share.count; i++) {
    for (int axis = 0; axis < 3; axis++)
      at.x[axis] += span(sequence->entries[i].kind, axis);
    points[i] = at;
  }
  return points;
}

static void add_pair(Sums *sums, int64_t lag, const Point *first, const Point *second) {
  sums->pairs[lag]++;
  for (int axis = 0; axis < 3; axis++)
    sums->squares[lag] += (second->x[axis] - first->x[axis]) * (second->x[axis] - first->x[axis]);
}

// Collective. Pairs that nearly coincide say the same, so they start an eighth of a lag apart. The
// stride is odd, to fall on all parts of the first segments.
static void add_pairs(const Sequence *sequence, Sums *sums) {
  const Share *share = &sequence->share;
  NACRE_SCOPED Point *points = unwrap(sequence);
  NACRE_SCOPED Pair *split = NULL;
  size_t count = 0;
  Post post = strings_post_open(sequence->comm);
  for (int k = 0; k < MOST_LAGS; k++) {
    int64_t lag = sums->lags[k], stride = lag / 8 | 1;
    for (int64_t i = (stride - share->first % stride) % stride; i < share->count; i += stride) {
      if (sequence->entries[i].offset + lag >= sequence->entries[i].links)
        continue;
      if (i + lag < share->count) {
        add_pair(sums, k, &points[i], &points[i + lag]);
      } else {
        NACRE_APPEND(split, count) = (Pair){share->first + i + lag, k, points[i]};
        post_count(&post, share_owner(share, share->first + i + lag));
      }
    }
  }
  Pair *pairs = strings_post_outbox(&post, sizeof *pairs);
  for (size_t k = 0; k < count; k++)
    pairs[post_place(&post, share_owner(share, split[k].index))] = split[k];
  pairs = strings_post_send(&post, pairs, sizeof *pairs);
  for (size_t k = 0; k < post.received; k++)
    add_pair(sums, pairs[k].lag, &pairs[k].first, &points[pairs[k].index - share->first]);
  free(pairs);
  strings_post_close(&post);
  strings_sum(sequence->comm, sums->pairs, MOST_LAGS);
  strings_sum(sequence->comm, sums->squares, MOST_LAGS);
}

Fractal strings_fractal(const Network *network, int64_t long_links) {
  enum { FEWEST_PAIRS = 8 }; // With fewer, they all overlap.
  Sums sums = {{1, 2, 3, 4}};
  for (int k = 4; k < MOST_LAGS; k++)
    sums.lags[k] = llround(exp2((k + 5) / 4.0));
  Sequence sequence = strings_sequence(network, long_links);
  add_pairs(&sequence, &sums);
  free(sequence.entries);
  Fractal fractal = {0};
  for (int k = 0; k < MOST_LAGS && sums.pairs[k] >= FEWEST_PAIRS; k++, fractal.count++) {
    fractal.length[k] = 2 * (double)sums.lags[k];
    fractal.distance[k] = sqrt((double)sums.squares[k] / (double)sums.pairs[k]);
  }
  return fractal;
}

double strings_fractal_exponent(const Fractal *fractal, double from, double to) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  bool reached = false;
  // Closed strings turn back, so the fit ends where the curve first leaves the range.
  for (int k = 0; k < fractal->count && !(reached = fractal->distance[k] > to); k++)
    if (fractal->distance[k] >= from) {
      double distance = log(fractal->distance[k]), length = log(fractal->length[k]);
      n++, x += distance, y += length, xx += distance * distance, xy += distance * length;
    }
  return reached && n >= 3 ? (n * xy - x * y) / (n * xx - x * x) : NAN;
}
