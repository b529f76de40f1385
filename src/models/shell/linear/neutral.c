#include "models/shell/linear/neutral.h"

#include "models/shell/linear/leading.h"

#include <math.h>

enum { MOST_STEPS = 60, MOST_RIVALS = 12, MOST_DOUBLINGS = 40 };

double shell_rayleigh_scale(const OnsetQuestion *question, double rayleigh) {
  return fabs(rayleigh) + (question->physics.rayleigh[!question->scalar] != 0
                               ? 0.1 * shell_guess_rayleigh(&question->physics, question->scalar)
                               : 0);
}

// Without rotation the degrees do not mix, and each stands alone as the order m = l.
Sector shell_onset_sector(const OnsetQuestion *question, int m, int level) {
  Sector sector = question->least;
  sector.m = m;
  sector = shell_sector(&question->physics, sector, level);
  sector.lmax = shell_has_axis(&question->physics) ? sector.lmax : m;
  return sector;
}

Spectrum *shell_neutral_spectrum(const OnsetQuestion *question, const Neutral *point,
                                 Journal *journal) {
  Physics physics = question->physics;
  Sector sector = shell_onset_sector(question, (int)point->m, (int)point->level);
  sector.symmetric = point->symmetric != 0;
  physics.rayleigh[question->scalar] = isfinite(point->rayleigh) ? point->rayleigh
                                       : isfinite(point->ceiling)
                                           ? point->ceiling
                                           : shell_guess_rayleigh(&physics, question->scalar);
  return shell_spectrum_create(&physics, sector, journal);
}

// The secant method on the growth rate, from the eigenvalue at the point's Rayleigh number. Each
// step also predicts where that eigenvalue goes, and is halved if it is not found near there.
static void follow(const OnsetQuestion *question, Spectrum *spectrum, double complex value,
                   Neutral *point) {
  double complex derivative = CMPLX(point->derivative[0], point->derivative[1]);
  double stable = -INFINITY, unstable = INFINITY, reach = creal(derivative) > 0 ? 0.4 : 0.02;
  for (int count = 0; count < MOST_STEPS && isfinite(creal(value)); count++) {
    *(creal(value) > 0 ? &unstable : &stable) = point->rayleigh;
    const double scale = shell_rayleigh_scale(question, point->rayleigh);
    double step =
        creal(derivative) > 0 ? -creal(value) / creal(derivative) : -copysign(scale, creal(value));
    // The derivative is good to a per cent or so, and the last step need not be checked.
    if (fabs(step) < 10 * question->tolerance * scale || unstable - stable < 1e-9 * scale) {
      step = unstable - stable < 1e-9 * scale ? 0 : step;
      point->rayleigh += step;
      point->imaginary = cimag(value + step * derivative);
      point->derivative[0] = creal(derivative);
      point->derivative[1] = cimag(derivative);
      return;
    }
    step = copysign(fmin(fabs(step), reach * scale), step);
    if (point->rayleigh + step <= stable || point->rayleigh + step >= unstable)
      step = (stable + unstable) / 2 - point->rayleigh;
    spectrum->physics.rayleigh[question->scalar] = point->rayleigh + step;
    const double complex predicted = value + step * derivative;
    const double complex next = shell_spectrum_nearest(spectrum, predicted);
    const double small = shell_small_rate(&spectrum->physics, spectrum->sector.m, predicted);
    if (derivative != 0 &&
        !(cabs(next - predicted) < 0.3 * cabs(step * derivative) + 1e-3 * small) && reach > 0.01) {
      reach = fabs(step) / scale / 2;
      continue;
    }
    derivative = (next - value) / step;
    value = next;
    point->rayleigh += step;
    reach = fmin(0.4, 8 * reach);
  }
  point->rayleigh = NAN;
}

static int count_unstable(const OnsetQuestion *question, Spectrum *spectrum, double rayleigh,
                          double complex values[2]) {
  spectrum->physics.rayleigh[question->scalar] = rayleigh;
  return shell_leading_eigenvalues(spectrum, 0, INFINITY, 2, values);
}

// The fastest mode at one Rayleigh number need not be the last to survive below it. So where it had
// rivals, the survey is repeated just under its neutral point.
static void descend(const OnsetQuestion *question, Spectrum *spectrum, Neutral *point) {
  const bool bounded = isfinite(point->ceiling);
  double complex values[2];
  double rayleigh =
      bounded ? point->ceiling : shell_guess_rayleigh(&question->physics, question->scalar);
  int unstable = count_unstable(question, spectrum, rayleigh, values);
  for (int k = 0; k < MOST_DOUBLINGS && !bounded && !unstable; k++)
    unstable = count_unstable(question, spectrum, rayleigh *= 2, values);
  for (int k = 0; unstable; k++) {
    *point = (Neutral){point->m, point->symmetric, point->level, rayleigh, point->ceiling};
    follow(question, spectrum, k < MOST_RIVALS ? values[0] : NAN, point);
    if (isnan(point->rayleigh) || unstable == 1)
      return;
    rayleigh = point->rayleigh - 1e-3 * shell_rayleigh_scale(question, point->rayleigh);
    unstable = count_unstable(question, spectrum, rayleigh, values);
  }
}

Neutral shell_find_neutral(const OnsetQuestion *question, Neutral point, Journal *journal) {
  Spectrum *spectrum = shell_neutral_spectrum(question, &point, journal);
  if (isfinite(point.rayleigh))
    follow(question, spectrum, shell_spectrum_nearest(spectrum, I * point.imaginary), &point);
  else
    descend(question, spectrum, &point);
  shell_spectrum_destroy(spectrum);
  return point;
}
