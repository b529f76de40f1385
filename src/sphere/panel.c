#include "sphere/cell.h"
#include "sphere/layout.h"

// Each order above 0 stands for both m and -m.
double nacre_panel_dot(const NacrePanel *panel, int rows, const double *a, const double *b) {
  Vector sums = {0};
  double sum = 0;
  for (int i = 0; i < rows; i++, a += panel->width, b += panel->width) {
    for (int k = 0; k < panel->width / LANES; k++)
      sums += ((const Vector *)a)[k] * ((const Vector *)b)[k];
    sum -= panel->m[0] == 0 ? a[0] * b[0] : 0;
  }
  for (int k = 0; k < LANES; k++)
    sum += 2 * sums[k];
  return sum;
}
