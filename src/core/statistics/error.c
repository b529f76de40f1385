// The variance of a mean is the spectrum at a frequency lower than any that the data hold. So a
// family of spectra is fitted to the slowest cosine components, which are nearly independent and
// normal, and each member predicts the error in proportion to its likelihood. Short or red signals
// thus get the wide intervals that they deserve.
#include "core/statistics/error.h"

#include "nacre/base.h"

#include <math.h>

// The spectra are (1 + (ω / corner)²)^-power, with ω in radians per window. The priors and the
// other constants here are calibrated by test/statistics/test_coverage.c.
// clang-format off
static const struct {
  double corner, power, prior;
} spectra[] = {
    // One correlation time, from half the window down.
    {2, 1, 1}, {4, 1, 1}, {8, 1, 1}, {16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1},
    {512, 1, 1},
    // The same in a smooth signal.
    {2, 2, 1}, {4, 2, 1}, {8, 2, 1}, {16, 2, 1}, {32, 2, 1}, {64, 2, 1}, {128, 2, 1}, {256, 2, 1},
    // White noise.
    {1, 0, 2},
    // Oscillations, which cancel in a mean.
    {64, -0.5, 2}, {256, -1, 2},
    // Long memory.
    {0.25, 0.3, 3.5}};
// clang-format on
enum { SPECTRA = NACRE_COUNT(spectra) };

// The frequency that stands for the band which a mean lets through.
static const double MEAN_FREQUENCY = 0.25;

double nacre_mean(const double *values, int count) {
  double sum = 0;
  for (int i = 1; i < count; i++)
    sum += values[i] - values[0]; // A constant is then its own mean, exactly.
  return values[0] + sum / count;
}

double nacre_variance(const double *values, int count) {
  double mean = nacre_mean(values, count), sum = 0;
  for (int i = 0; i < count; i++)
    sum += (values[i] - mean) * (values[i] - mean);
  return sum / count;
}

void nacre_cosine_components(const double *values, int count, int cosines, double *components) {
  double mean = nacre_mean(values, count);
  for (int j = 0; j < cosines; j++)
    components[j] = 0;
  for (int i = 0; i < count; i++) {
    double first = cos(M_PI * (i + 0.5) / count), lower = 1, cosine = first;
    for (int j = 0; j < cosines; j++) {
      components[j] += M_SQRT2 * (values[i] - mean) * cosine / count;
      double higher = 2 * first * cosine - lower;
      lower = cosine;
      cosine = higher;
    }
  }
}

// Fisher's series in 1/freedom.
double nacre_student_point(double freedom) {
  double x = 1 / freedom;
  return 1.959963985 + x * (2.372271230 + x * (2.822498616 + x * (2.555849680 + x * 1.589534053)));
}

// A stretch of a bursting signal that happens to miss the largest bursts has both a low mean and a
// low variance. As in Edgeworth's series, the skewness beyond that of chance widens its interval.
static double burst_factor(const double *values, int count, double error) {
  double mean = nacre_mean(values, count), deviation = sqrt(nacre_variance(values, count)),
         skew = 0;
  for (int i = 0; i < count && deviation > 0; i++)
    skew += pow((values[i] - mean) / deviation, 3) / count;
  return 1 + 0.45 * fmax(fabs(skew) - 0.4, 0) * fmin(error / deviation, 1);
}

// Past the frequencies that hold nearly all its variance, the spectrum of a smooth signal falls
// more steeply than any of the family, and would draw the fit away from the slow end.
static int cosines_with_variance(const double *components, int cosines, double largest) {
  enum { FEWEST = 8 };
  double total = 0, beyond = 0;
  for (int j = 0; j < cosines; j++)
    total += pow(components[j] / largest, 2);
  while (cosines > FEWEST && (beyond += pow(components[cosines - 1] / largest, 2)) < 0.03 * total)
    cosines--;
  return cosines;
}

double nacre_error_of_mean(const double *values, int count, int cosines) {
  double components[NACRE_MOST_COSINES], largest = 0;
  nacre_cosine_components(values, count, cosines, components);
  for (int j = 0; j < cosines; j++)
    largest = fmax(largest, fabs(components[j]));
  if (largest == 0)
    return 0;
  cosines = cosines_with_variance(components, cosines, largest);

  double weighted = 0, total = 0;
  for (int k = 0; k < SPECTRA; k++) {
    double corner = spectra[k].corner, variance = 0, mean_fall = 0;
    for (int j = 0; j < cosines; j++) {
      // ln of the spectrum's fall from the mean's frequency to this one.
      double fall = spectra[k].power * log((pow(corner, 2) + pow(M_PI * (j + 1), 2)) /
                                           (pow(corner, 2) + pow(MEAN_FREQUENCY, 2)));
      variance += pow(components[j] / largest, 2) * exp(fall) / cosines;
      mean_fall += fall / cosines;
    }
    double weight = spectra[k].prior * pow(variance * exp(-mean_fall), -cosines / 2.0);
    weighted += weight * sqrt(variance);
    total += weight;
  }
  double error = largest * nacre_student_point(cosines) / NACRE_95 * weighted / total;
  return error * burst_factor(values, count, error);
}
