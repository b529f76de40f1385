// Shift-and-invert sees only what is near its shift, and waves lie all along the imaginary axis.
// So the rectangle where a leading eigenvalue could be is covered with discs, each of which is
// known in full. Its left edge moves in as eigenvalues are found.
#include "models/shell/linear/leading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DISCS = 10000 };

typedef struct {
  Spectrum *spectrum;
  double lowest_rate;
  int wanted, found, disc_count;
  double complex *values;
  Disc *discs;
} Search;

typedef struct {
  double left, right, bottom, top;
} Box;

// Puts `value` in its place in a list of the `most` fastest, unless it is too slow.
static void rank_value(double complex value, int most, int *count, double complex *values) {
  int place = 0;
  while (place < *count && creal(values[place]) >= creal(value))
    place++;
  if (place == most)
    return;
  *count += *count < most;
  memmove(values + place + 1, values + place, (*count - 1 - place) * sizeof *values);
  values[place] = value;
}

static double left_edge(const Search *search) {
  return search->found < search->wanted ? search->lowest_rate
                                        : creal(search->values[search->found - 1]);
}

static void add_disc(Search *search, double complex centre) {
  if (search->disc_count == MOST_DISCS)
    nacre_abort("the eigenvalues of order %d are too dense to tell apart: ask for fewer modes",
                search->spectrum->sector.m);
  Disc *disc = &search->discs[search->disc_count++];
  *disc = shell_spectrum_around(search->spectrum, centre);
  for (int k = 0; k < disc->count; k++) {
    double complex value = disc->values[k];
    if (search->spectrum->sector.m == 0)
      value = CMPLX(creal(value), -fabs(cimag(value)));
    bool known = false;
    for (int j = 0; j < search->found; j++)
      known |= cabs(value - search->values[j]) <
               1e-4 * fmin(disc->radius, shell_spectrum_reach(search->spectrum, value));
    if (!known && creal(value) >= search->lowest_rate)
      rank_value(value, search->wanted, &search->found, search->values);
  }
}

// Whether one disc holds all within so far of a point, along each axis.
static bool is_known(const Search *search, double complex point, double across, double along) {
  for (const Disc *disc = search->discs; disc < search->discs + search->disc_count; disc++) {
    const double complex offset = point - disc->centre;
    const double slack = across > 0 ? 1.02 : 1; // Or boxes would shrink for ever along its rim.
    if (hypot(fabs(creal(offset)) + across, fabs(cimag(offset)) + along) <= slack * disc->radius)
      return true;
  }
  return false;
}

static void cover(Search *search, Box box) {
  box.left = fmax(box.left, left_edge(search));
  const double limit = 1 + shell_frequency_bound(&search->spectrum->physics, box.left);
  box.bottom = fmax(box.bottom, -limit);
  box.top = fmin(box.top, limit);
  const double across = (box.right - box.left) / 2, along = (box.top - box.bottom) / 2;
  const double complex middle = CMPLX(box.left + across, box.bottom + along);
  if (across <= 0 || along <= 0 || search->spectrum->journal->interrupted ||
      is_known(search, middle, across, along))
    return;
  if (!is_known(search, middle, 0, 0))
    add_disc(search, middle);
  // The half that is likelier to move the edge comes first: the right one, or the slower waves.
  Box halves[] = {box, box};
  if (across > along)
    halves[0].left = halves[1].right = creal(middle);
  else if (cimag(middle) >= 0)
    halves[0].top = halves[1].bottom = cimag(middle);
  else
    halves[0].bottom = halves[1].top = cimag(middle);
  cover(search, halves[0]);
  cover(search, halves[1]);
}

int shell_leading_eigenvalues(Spectrum *spectrum, double lowest_rate, double highest_frequency,
                              int count, double complex *values) {
  const Physics *physics = &spectrum->physics;
  const int m = spectrum->sector.m;
  Search search = {spectrum, lowest_rate, count, .values = values,
                   .discs = nacre_alloc(MOST_DISCS, sizeof(Disc))};
  // Growing modes come first, since they have the narrower band of frequencies.
  Box box = {0, shell_viscous_rate(physics, m) + shell_growth_bound(physics), -highest_frequency,
             m ? highest_frequency : 1};
  while (left_edge(&search) < box.right && !spectrum->journal->interrupted) {
    cover(&search, box);
    box.right = box.left;
    box.left = 2 * box.left - shell_small_rate(physics, m, 0);
  }
  free(search.discs);
  return search.found;
}
