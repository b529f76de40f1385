#include "models/strings/network/fractal.h"

#include "models/strings/network/sequence.h"
#include "nacre/statistics.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A link's end on the path through the whole sequence, which ignores the box.
typedef struct {
  int64_t x[3];
} Point;

// A pair whose second link is on another rank.
typedef struct {
  int64_t index;
  int lag, part;
  Point first;
} Pair;

typedef struct {
  int64_t lags[MOST_LAGS], pairs[OCTANTS][MOST_LAGS], squares[OCTANTS][MOST_LAGS];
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

static int octant_of(Site site, int side) {
  int octant = 0;
  for (int axis = 0; axis < 3; axis++)
    octant |= (2 * coordinate(site, axis) >= side) << axis;
  return octant;
}

static void add_pair(Sums *sums, int part, int lag, const Point *first, const Point *second) {
  sums->pairs[part][lag]++;
  for (int axis = 0; axis < 3; axis++)
    sums->squares[part][lag] +=
        (second->x[axis] - first->x[axis]) * (second->x[axis] - first->x[axis]);
}

// Collective. Pairs that nearly coincide say the same, so they start an eighth of a lag apart. The
// stride is odd, to fall on all parts of the first segments.
static void add_pairs(const Sequence *sequence, int side, Sums *sums) {
  const Share *share = &sequence->share;
  NACRE_SCOPED Point *points = unwrap(sequence);
  NACRE_SCOPED Pair *split = NULL;
  size_t count = 0;
  Exchange exchange = strings_exchange_open(sequence->comm);
  for (int k = 0; k < MOST_LAGS; k++) {
    int64_t lag = sums->lags[k], stride = lag / 8 | 1;
    for (int64_t i = (stride - share->first % stride) % stride; i < share->count; i += stride) {
      if (sequence->entries[i].offset + lag >= sequence->entries[i].links)
        continue;
      int part = octant_of(sequence->entries[i].end, side);
      if (i + lag < share->count) {
        add_pair(sums, part, k, &points[i], &points[i + lag]);
      } else {
        NACRE_APPEND(split, count) = (Pair){share->first + i + lag, k, part, points[i]};
        exchange_count(&exchange, share_owner(share, share->first + i + lag));
      }
    }
  }
  Pair *pairs = strings_exchange_outbox(&exchange, sizeof *pairs);
  for (size_t k = 0; k < count; k++)
    pairs[exchange_place(&exchange, share_owner(share, split[k].index))] = split[k];
  pairs = strings_exchange_send(&exchange, pairs, sizeof *pairs);
  for (size_t k = 0; k < exchange.received; k++)
    add_pair(sums, pairs[k].part, pairs[k].lag, &pairs[k].first,
             &points[pairs[k].index - share->first]);
  free(pairs);
  strings_exchange_close(&exchange);
  strings_sum(sequence->comm, *sums->pairs, OCTANTS * MOST_LAGS);
  strings_sum(sequence->comm, *sums->squares, OCTANTS * MOST_LAGS);
}

Fractal strings_fractal(const Network *network, int64_t long_links) {
  enum { FEWEST_PAIRS = 8 }; // With fewer, they all overlap.
  Sums sums = {{1, 2, 3, 4}};
  for (int k = 4; k < MOST_LAGS; k++)
    sums.lags[k] = llround(exp2((k + 5) / 4.0));
  Sequence sequence = strings_sequence(network, long_links);
  add_pairs(&sequence, network->box.side, &sums);
  free(sequence.entries);
  Fractal fractal = {0};
  for (int k = 0; k < MOST_LAGS; k++, fractal.count++) {
    int64_t pairs = 0, squares = 0;
    for (int part = 0; part < OCTANTS; part++) {
      pairs += sums.pairs[part][k];
      squares += sums.squares[part][k];
    }
    if (pairs < FEWEST_PAIRS)
      break;
    fractal.length[k] = 2 * (double)sums.lags[k];
    fractal.distance[k] = sqrt((double)squares / (double)pairs);
    for (int part = 0; part < OCTANTS; part++)
      fractal.distance_without[part][k] =
          sqrt((double)(squares - sums.squares[part][k]) / (double)(pairs - sums.pairs[part][k]));
  }
  return fractal;
}

// The slope over the lags that the whole curve has in the range, from these `distances`.
static double fit(const Fractal *fractal, const double *distances, double from, double to) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  bool reached = false;
  // Closed strings turn back, so the fit ends where the curve first leaves the range.
  for (int k = 0; k < fractal->count && !(reached = fractal->distance[k] > to); k++)
    if (fractal->distance[k] >= from) {
      double distance = log(distances[k]), length = log(fractal->length[k]);
      n++, x += distance, y += length, xx += distance * distance, xy += distance * length;
    }
  return reached && n >= 3 ? (n * xy - x * y) / (n * xx - x * x) : NAN;
}

double strings_fractal_exponent(const Fractal *fractal, double from, double to) {
  return fit(fractal, fractal->distance, from, to);
}

// A jackknife over the octants, widened by Student's 97.5% point over the normal one. Pairs that
// reach into other octants make those less independent, and OVERLAP is fitted to the scatter among
// seeds to make up for that.
double strings_fractal_error(const Fractal *fractal, double from, double to, int side) {
  const double OVERLAP = 1.4;
  double whole = strings_fractal_exponent(fractal, from, to), sum = 0;
  for (int part = 0; part < OCTANTS; part++)
    sum += pow(fit(fractal, fractal->distance_without[part], from, to) - whole, 2);
  return nacre_student_point(OCTANTS - 1) / NACRE_95 * (1 + OVERLAP * to / side) *
         sqrt(sum * (OCTANTS - 1) / OCTANTS);
}
