// The argument principle counts the zeros of the Evans function in a box. Boxes are halved until
// each holds one, which the secant method then polishes. So none is missed for want of a guess.
#include "models/chimera/steady/spectrum.h"

#include <stdlib.h>

// The coupling has a norm of at most 1, so eigenvalues lie within 1 of the essential spectrum.
// Boxes dip below the real axis, to hold real eigenvalues inside them rather than on an edge.
static const double REACH = 1.05, DIP = 0.0123, LEAST_MARGIN = 1e-6;
enum { MOST_ENDS = 64 };

typedef struct {
  NacreJournal *journal;
  const Profile *profile;
  Parity parity;
  int end_count;
  double complex ends[MOST_ENDS]; // Rates where |h| is level, at which the function is singular.
} Search;

typedef struct {
  double left, right, bottom, top;
} Box;

typedef struct {
  double complex lambda, value;
} Sample;

// Integrals of d ln E and λ d ln E. Around a box they give the number of zeros and their sum.
typedef struct {
  double complex count, sum;
} Winding;

static Search begin_search(NacreJournal *journal, const Profile *profile, Spectrum *spectrum) {
  Search search = {journal, profile, .end_count = 1};
  int cells = 16 * profile->segments;
  double spacing = exp(profile->u[LOG_LENGTH]) / (2 * cells);
  spectrum->count = 0;
  spectrum->fastest_decay = spectrum->fastest_drift = 0;
  spectrum->slowest_drift = INFINITY;
  Site before = profile_site(profile, spacing), here = profile_site(profile, 0);
  for (int k = 0; k <= cells; k++) {
    Site after = profile_site(profile, (k + 1) * spacing);
    double level = square(here.field), drift = fabs(cimag(here.rate));
    if ((level - square(before.field)) * (level - square(after.field)) >= 0 &&
        search.end_count < MOST_ENDS)
      search.ends[search.end_count++] = CMPLX(creal(here.rate), drift);
    spectrum->fastest_decay = fmax(spectrum->fastest_decay, -creal(here.rate));
    spectrum->fastest_drift = fmax(spectrum->fastest_drift, drift);
    spectrum->slowest_drift = fmin(spectrum->slowest_drift, drift);
    before = here;
    here = after;
  }
  return search;
}

static double complex evaluate(const Search *search, double complex lambda, double tolerance) {
  double complex value = NAN;
  NACRE_JOURNALED(search->journal, value)
    value = evans_function(search->profile, search->parity, lambda, tolerance);
  return value;
}

// Near an end of the essential spectrum, the function is sensitive to the profile.
static Sample sample(const Search *search, double complex lambda) {
  double distance = 0.1;
  for (int k = 0; k < search->end_count; k++)
    distance = fmin(distance, cabs(lambda - search->ends[k]));
  return (Sample){lambda, evaluate(search, lambda, 1e-5 * distance)};
}

// Halves the path until the function is nearly straight, compared with its distance from zero.
static void wind_between(const Search *search, Sample a, Sample b, Winding *winding) {
  Sample middle = sample(search, (a.lambda + b.lambda) / 2);
  double least = fmin(cabs(middle.value), fmin(cabs(a.value), cabs(b.value)));
  double complex first = clog(middle.value / a.value), second = clog(b.value / middle.value);
  bool bent = cabs(middle.value - (a.value + b.value) / 2) > 0.15 * least;
  if (isfinite(cabs(first + second + winding->count)) &&
      (bent || cabs(first) + cabs(second) > 1.5) &&
      cabs(b.lambda - a.lambda) > 1e-3 * LEAST_MARGIN) {
    wind_between(search, a, middle, winding);
    wind_between(search, middle, b, winding);
    return;
  }
  winding->count += first + second;
  winding->sum += (first * (a.lambda + middle.lambda) + second * (middle.lambda + b.lambda)) / 2;
}

// Pieces are short near the essential spectrum, and break beside each of its ends.
static void wind_along(const Search *search, double complex from, double complex to,
                       Winding *winding) {
  double length = cabs(to - from);
  double complex way = (to - from) / length;
  Sample a = sample(search, from);
  for (double done = 0; done < length;) {
    double clearance = INFINITY, next = length;
    for (int k = 0; k < search->end_count; k++) {
      double beside = creal((search->ends[k] - from) * conj(way));
      next = beside > done ? fmin(next, beside) : next;
      clearance = fmin(clearance, cabs(a.lambda - search->ends[k]));
    }
    done = fmin(next, done + 0.03 + 0.4 * clearance);
    Sample b = sample(search, from + done * way);
    wind_between(search, a, b, winding);
    a = b;
  }
}

static Winding wind_around(const Search *search, Box box) {
  double complex corners[] = {CMPLX(box.left, box.bottom), CMPLX(box.right, box.bottom),
                              CMPLX(box.right, box.top), CMPLX(box.left, box.top)};
  Winding winding = {0};
  NACRE_JOURNALED(search->journal, winding)
    for (int k = 0; k < 4; k++)
      wind_along(search, corners[k], corners[(k + 1) % 4], &winding);
  return (Winding){round(cimag(winding.count) / (2 * M_PI)), winding.sum / (2 * M_PI * I)};
}

static bool holds(Box box, double complex lambda) {
  return creal(lambda) >= box.left && creal(lambda) <= box.right && cimag(lambda) >= box.bottom &&
         cimag(lambda) <= box.top;
}

// The zero near `guess`, or NAN if the secants leave the box.
static double complex polish(const Search *search, Box box, double complex guess) {
  double complex before = CMPLX((box.left + box.right) / 2, (box.bottom + box.top) / 2);
  guess = CMPLX(fmin(fmax(creal(guess), box.left), box.right),
                fmin(fmax(cimag(guess), box.bottom), box.top));
  before = guess + 1e-3 * (before - guess);
  double complex at_before = evaluate(search, before, 1e-13);
  for (int tries = 0; tries < 20 && holds(box, guess); tries++) {
    if (tries && cabs(guess - before) < 1e-9)
      return guess;
    double complex value = evaluate(search, guess, 1e-13);
    double complex step = value * (guess - before) / (value - at_before);
    before = guess;
    at_before = value;
    guess -= step;
  }
  return NAN;
}

static bool keep(Spectrum *spectrum, double complex lambda, Parity parity) {
  if (spectrum->count + 2 > MOST_EIGENVALUES)
    return false;
  Eigenvalue *list = spectrum->eigenvalues;
  if (fabs(cimag(lambda)) < 1e-8) {
    list[spectrum->count++] = (Eigenvalue){creal(lambda), parity};
  } else if (cimag(lambda) > 0) {
    list[spectrum->count++] = (Eigenvalue){lambda, parity};
    list[spectrum->count++] = (Eigenvalue){conj(lambda), parity};
  }
  return true;
}

static bool find_in(const Search *search, Box box, Winding winding, Spectrum *spectrum) {
  double count = creal(winding.count), width = box.right - box.left, height = box.top - box.bottom;
  if (search->journal->stopped)
    return false;
  if (!(count > 0))
    return count == 0;
  double complex zero = count == 1 ? polish(search, box, winding.sum) : NAN;
  if (isfinite(creal(zero)))
    return keep(spectrum, zero, search->parity);
  if (fmax(width, height) < 1e-8)
    return keep(spectrum, CMPLX(box.left, box.bottom), search->parity);
  Box one = box, other = box;
  if (width > height)
    one.right = other.left = box.left + width / 2;
  else
    one.top = other.bottom = box.bottom + height / 2;
  Winding part = wind_around(search, one);
  return find_in(search, one, part, spectrum) &&
         find_in(search, other, (Winding){count - part.count, winding.sum - part.sum}, spectrum);
}

static int by_growth(const void *one, const void *other) {
  double complex gap = ((const Eigenvalue *)other)->value - ((const Eigenvalue *)one)->value;
  double first = creal(gap) != 0 ? creal(gap) : cimag(gap);
  return (first > 0) - (first < 0);
}

// On a long ring the far side is nearly uniform, and eigenvalues crowd towards its rate. This is
// the phase through which a disturbance turns at `margin` from there, and so measures their number.
static double crowding(const Profile *profile, const Spectrum *spectrum, double margin) {
  int cells = 8 * profile->segments;
  double spacing = exp(profile->u[LOG_LENGTH]) / (2 * cells), phase = 0;
  for (int k = 0; k < cells; k++) {
    double drift = fabs(cimag(profile_site(profile, (k + 0.5) * spacing).rate));
    phase += spacing / sqrt(2 * (margin + fabs(spectrum->fastest_drift - drift)));
  }
  return phase;
}

// The work grows as the square of that. It is only this great on a long ring at a lag near π/2.
static bool is_affordable(const Profile *profile, const Spectrum *spectrum, double margin) {
  return crowding(profile, spectrum, margin) < 400;
}

static double first_margin(const Profile *profile, const Spectrum *spectrum) {
  double margin = LEAST_MARGIN;
  while (crowding(profile, spectrum, margin) > 30 && margin < 0.01)
    margin *= 4;
  return margin;
}

static Box growing_box(const Spectrum *spectrum, double margin) {
  return (Box){margin, REACH, -DIP, spectrum->fastest_drift + REACH};
}

static bool find_both_parities(Search *search, Box box, Spectrum *spectrum) {
  for (search->parity = EVEN; search->parity <= ODD; search->parity++)
    if (!find_in(search, box, wind_around(search, box), spectrum))
      return false;
  return true;
}

bool spectrum_find(NacreJournal *journal, const Profile *profile, Spectrum *spectrum) {
  Search search = begin_search(journal, profile, spectrum);
  double margin = 4 * first_margin(profile, spectrum);
  while (margin > LEAST_MARGIN && !spectrum->count) {
    margin /= 4;
    if (!is_affordable(profile, spectrum, margin) ||
        !find_both_parities(&search, growing_box(spectrum, margin), spectrum))
      return false;
  }
  double end = -spectrum->fastest_decay - 2 * margin, top = spectrum->fastest_drift + REACH;
  if (!find_both_parities(&search, (Box){end, -margin, margin, top}, spectrum) ||
      !find_both_parities(&search, (Box){end - REACH, end, -DIP, top}, spectrum))
    return false;
  spectrum->margin = margin;
  qsort(spectrum->eigenvalues, spectrum->count, sizeof(Eigenvalue), by_growth);
  return true;
}

static double test_stability(NacreJournal *journal, const Profile *profile) {
  Spectrum spectrum;
  Search search = begin_search(journal, profile, &spectrum);
  // The function is real on the real axis, and positive far along it.
  for (search.parity = EVEN; search.parity <= ODD; search.parity++)
    if (creal(sample(&search, LEAST_MARGIN).value) < 0)
      return 0;
  double margin = 4 * first_margin(profile, &spectrum), count = 0;
  while (margin > LEAST_MARGIN && count == 0) {
    margin /= 4;
    if (!is_affordable(profile, &spectrum, margin))
      return NAN;
    for (search.parity = EVEN; search.parity <= ODD && count == 0; search.parity++)
      count = creal(wind_around(&search, growing_box(&spectrum, margin)).count);
  }
  return count == 0 ? 1 : count > 0 ? 0 : NAN;
}

double spectrum_is_stable(NacreJournal *journal, const Profile *profile) {
  double stable = NAN;
  NACRE_JOURNALED(journal, stable)
    stable = test_stability(journal, profile);
  return stable;
}
