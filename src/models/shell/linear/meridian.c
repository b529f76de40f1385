#include "models/shell/linear/meridian.h"

#include "nacre/text.h"

NacreRing *shell_meridian(int count) {
  const int half = count / 2;
  NACRE_SCOPED NacreRing *rings = nacre_rings_create(half);
  NacreRing *circles = nacre_alloc(count, sizeof *circles);
  for (int j = 0; j < count; j++) {
    circles[j] = rings[j < half ? half - 1 - j : j - half];
    circles[j].cosine *= j < half ? 1 : -1;
  }
  return circles;
}

void shell_legendre(int m, int lmax, NacreRing circle, double *value, double *derivative) {
  nacre_harmonic_table(m, lmax + 1, 1, &circle, value);
  for (int l = m; l <= lmax; l++)
    derivative[l - m] = (l * nacre_harmonic_coupling(l + 1, m) * value[l - m + 1] -
                         (l > m ? (l + 1) * nacre_harmonic_coupling(l, m) * value[l - m - 1] : 0)) /
                        (double)circle.sine;
}
