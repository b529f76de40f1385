#include "sphere/cut.h"

#include "nacre/base.h"

#include <math.h>

// Cycles for each vector of a pass with this radix, as measured with AVX2: of the first pass, and
// of one within a circle. A radix without a cost has no butterfly.
static const double FIRST[] = {0, 3.1, 0, 3.8, 3.3, 4.6, 4.1, 4.6, 4.6, 0, 4.9, 0, 5.1};
static const double LATER[] = {0, 0, 0, 1.6, 1.6, 2.1, 1.9, 2.5, 2.1, 0, 2.7, 0, 2.7};

// Cycles for each vector in the kernel, to start a circle, and for each vector of a pass over a
// circle, each time that it doubles beyond the nearest cache.
static const double KERNEL = 1, CIRCLE = 10, UNCACHED = 0.4, CACHED_POINTS = 64;

// Only one order of the passes is tried: the largest first, since the first needs no twiddles.
static double cheapest_from(int smallest, int points, NacreRadices *best) {
  double least = points == 1 ? 0 : INFINITY;
  *best = (NacreRadices){0};
  for (int radix = smallest; radix < (int)NACRE_COUNT(LATER); radix++) {
    if (!LATER[radix] || points % radix)
      continue;
    NacreRadices rest;
    const double cycles = LATER[radix] + cheapest_from(radix, points / radix, &rest);
    if (cycles < least && rest.passes < NACRE_MOST_PASSES) {
      least = cycles;
      rest.of[rest.passes++] = radix;
      *best = rest;
    }
  }
  return least;
}

static double cheapest(int points, NacreRadices *best) {
  return cheapest_from(3, points, best);
}

NacreRadices nacre_radices(int points) {
  NacreRadices radices;
  cheapest(points, &radices);
  return radices;
}

double nacre_cut_work(NacreCut cut) {
  NacreRadices radices;
  const double later = cheapest(cut.points, &radices);
  const double uncached = UNCACHED * radices.passes * fmax(log2(cut.points / CACHED_POINTS), 0);
  const int columns = cut.points / 2 + 1;
  const double cycles =
      2 * columns * FIRST[cut.circles] + cut.points * (later + uncached + KERNEL) + CIRCLE;
  return 32 * cut.circles * cycles; // A cell is two vectors, and a cycle does 16 flops.
}

NacreCut nacre_cut(int highest) {
  NacreCut best = {0};
  double least = INFINITY;
  for (int circles = 1; circles < (int)NACRE_COUNT(FIRST); circles++) {
    const int fewest = 3 * highest / circles + 1;
    for (int points = fewest; FIRST[circles] && points <= fewest + fewest / 16 + 2; points++) {
      const double work = nacre_cut_work((NacreCut){circles, points});
      if (work < least) {
        least = work;
        best = (NacreCut){circles, points};
      }
    }
  }
  return best;
}
