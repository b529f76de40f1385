#include "models/shell/map.h"

#include "models/shell/files/wall_map.h"
#include "nacre/text.h"

double shell_add_map(Shell *s, const char *key, int field, int row) {
  const int lmax = s->layout.sphere.lmax, symmetry = s->layout.sphere.symmetry;
  NACRE_SCOPED double complex *harmonics = shell_wall_map(s->run->input, key, lmax, symmetry);
  if (!harmonics)
    return 0;
  FOR_PANELS(panel, s)
    for (int j = 0; j < panel->modes; j++) {
      double complex harmonic = harmonics[panel->m[j] / symmetry * (lmax + 1) + panel->l];
      double *entry = s->state[field] + panel->offset + (row * panel->width + 2 * j);
      entry[0] += creal(harmonic);
      entry[1] += cimag(harmonic);
    }
  return creal(harmonics[0]);
}
