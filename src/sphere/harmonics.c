#include "sphere/harmonics.h"

#include "nacre/base.h"

#include <math.h>
#include <stdlib.h>

// The Legendre polynomial of degree n at x, and its derivative.
static long double legendre(int n, long double x, long double *slope) {
  long double below = 0, value = 1;
  for (int k = 1; k <= n; k++) {
    long double next = ((2 * k - 1) * x * value - (k - 1) * below) / k;
    below = value;
    value = next;
  }
  *slope = n * (below - x * value) / (1 - x * x);
  return value;
}

NacreRing *nacre_rings_create(int count) {
  NacreRing *rings = nacre_alloc(count, sizeof *rings);
  int n = 2 * count;
  for (int j = 0; j < count; j++) {
    long double x = sinl(M_PI * (2 * j + 1) / (2 * n + 1)), slope;
    for (int newton = 0; newton < 6; newton++)
      x -= legendre(n, x, &slope) / slope;
    rings[j] = (NacreRing){x, sqrtl(1 - x * x), (double)(1 / ((1 - x * x) * slope * slope))};
  }
  return rings;
}

static long double coupling(int l, int m) {
  return l <= m ? 0 : sqrtl((long double)(l - m) * (l + m) / (4.0L * l * l - 1));
}

double nacre_harmonic_coupling(int l, int m) {
  return (double)coupling(l, m);
}

// Long double has the range for sin^m θ, which underflows a double beyond degree 1900.
void nacre_harmonic_table(int m, int lmax, int count, const NacreRing *rings, double *values) {
  int degrees = lmax - m + 1;
  long double *gain = nacre_alloc(2 * (size_t)degrees, sizeof *gain), *loss = gain + degrees;
  for (int k = 0; k < degrees; k++) {
    gain[k] = 1 / coupling(m + k + 1, m);
    loss[k] = coupling(m + k, m) * gain[k];
  }
  long double norm = 1;
  for (int k = 1; k <= m; k++)
    norm *= (2.0L * k + 1) / (2 * k);
  for (int j = 0; j < count; j++) {
    long double below = 0, value = sqrtl(norm) * powl(rings[j].sine, m);
    for (int k = 0; k < degrees; k++) {
      *values++ = (double)value;
      long double next = gain[k] * rings[j].cosine * value - loss[k] * below;
      below = value;
      value = next;
    }
  }
  free(gain);
}

// Poleward of its turning point, sin θ = m / (l + 1/2), P_lm decays by the WKB exponent below.
bool nacre_harmonic_vanishes(int l, int m, double colatitude, double tolerance) {
  double k = l + 0.5;
  if (k * sin(colatitude) >= m)
    return false;
  double ratio = cos(colatitude) / sqrt(k * k - (double)m * m);
  return m * acosh(m * ratio / sin(colatitude)) - k * acosh(k * ratio) > -log(tolerance);
}

double nacre_harmonic_from_schmidt(int l, int m) {
  return 1 / sqrt((m ? 2.0 : 1.0) * (2 * l + 1));
}
