#include "models/shell/initial.h"

#include "models/shell/check.h"
#include "models/shell/checkpoint.h"
#include "models/shell/linear/start.h"
#include "models/shell/map.h"
#include "models/shell/rotation.h"
#include "nacre/random.h"

#include <math.h>
#include <stdlib.h>

// Adds a case's list of {l, m, amplitude} terms to a field, times shape[i] in each row.
static void add_terms(Shell *s, int field, const char *block, const char *list,
                      const double *shape) {
  const NacreCase *c = s->run->input;
  for (int t = 0; t < nacre_case_length(c, "%s.%s", block, list); t++) {
    int l = (int)nacre_case_integer(c, "%s.%s[%d].l", block, list, t);
    int m = (int)nacre_case_integer(c, "%s.%s[%d].m", block, list, t);
    double coefficient = nacre_harmonic_from_schmidt(l, m) *
                         nacre_case_real(c, "%s.%s[%d].amplitude", block, list, t);
    FOR_PANELS(panel, s)
      for (int k = 0; panel->l == l && k < panel->modes; k++)
        for (int i = 0; panel->m[k] == m && i < s->layout.sphere.nr; i++)
          s->state[field][panel->offset + (i * panel->width + 2 * k)] += coefficient * shape[i];
  }
}

// Sets the wall data, and conduction between their means.
static void conduct(Shell *s, int field) {
  NacreCase *c = s->run->input;
  const int nr = s->layout.sphere.nr;
  Scalar *scalar = &s->physics.scalar[field - SCALARS];
  double *shape = nacre_alloc(nr, sizeof *shape);
  for (int w = INNER; w <= OUTER; w++) {
    int row = w * (nr - 1);
    shape[row] = 1;
    add_terms(s, field, shell_wall_names[w], scalar->names->pattern, shape);
    shape[row] = 0;
    char *key = nacre_format("%s.%s", shell_wall_names[w], scalar->names->map);
    if (nacre_case_has(c, "%s", key))
      scalar->mean[w] += shell_add_map(s, key, field, row);
    free(key);
  }
  free(shape);
  shell_check_balance(c, &s->physics, scalar);
  FOR_PANELS(panel, s)
    for (int i = 0; i < nr && panel->l == 0; i++)
      s->state[field][panel->offset + (size_t)i * panel->width] =
          i % (nr - 1) ? shell_conduction(&s->physics, scalar, s->operators.radial.r[i])
                       : scalar->mean[i > 0];
}

// Each degree has a variance in proportion to 1/(l+1), so that every octave of scales gets as much.
// The expected root mean square at mid-depth is the case's `noise`.
static void add_noise(Shell *s, int field, const double *shape) {
  const NacreSphere *sphere = &s->layout.sphere;
  double amplitude = nacre_case_real(s->run->input, "initial.noise"), variance = 0;
  uint64_t seed = nacre_case_integer(s->run->input, "seed");
  for (int l = 1, orders; l <= sphere->lmax; l++) {
    orders = l / sphere->symmetry;
    variance += (1 + 4.0 * orders) / ((l + 1.0) * (l + 1));
  }
  FOR_PANELS(panel, s)
    for (int k = 0; k < 2 * panel->modes && panel->l > 0 && amplitude > 0; k++) {
      int m = panel->m[k / 2];
      if (m == 0 && k % 2)
        continue;
      uint64_t site = 2 * nacre_mode_index(1, panel->l, m) + k % 2;
      double coefficient = amplitude / sqrt(variance) / (panel->l + 1) *
                           nacre_random_normal(seed, field - SCALARS, site, 0);
      for (int i = 0; i < sphere->nr; i++)
        s->state[field][panel->offset + (i * panel->width + k)] += coefficient * shape[i];
    }
}

static void perturb(Shell *s, int field) {
  const NacreRadial *radial = &s->operators.radial;
  double *shape = nacre_alloc(radial->nr, sizeof *shape);
  for (int i = 1; i < radial->nr - 1; i++)
    shape[i] = pow(1 - pow(2 * radial->r[i] - radial->r[0] - radial->r[radial->nr - 1], 2), 3);
  add_terms(s, field, "initial", s->physics.scalar[field - SCALARS].names->field, shape);
  add_noise(s, field, shape);
  free(shape);
}

void shell_start(void *self, NacreFile *from, const NacreCase *from_case) {
  Shell *s = self;
  for (int f = SCALARS; f < s->operators.fields; f++)
    conduct(s, f);
  if (from)
    shell_adopt(s, from, from_case);
  if (from && shell_sphere(from_case).symmetry % s->layout.sphere.symmetry == 0 &&
      shell_sphere(from_case).symmetry > s->layout.sphere.symmetry &&
      nacre_case_real(s->run->input, "initial.noise") == 0)
    nacre_run_log(s->run, "The start keeps its higher symmetry: set initial.noise to break it.");
  for (int f = SCALARS; f < s->operators.fields; f++)
    perturb(s, f);
  if (!nacre_case_refused(s->run->input))
    shell_start_linear(s);
  FOR_PANELS(panel, s)
    shell_add_momentum(s, panel, s->spin);
  MPI_Allreduce(MPI_IN_PLACE, s->spin, 3, MPI_DOUBLE, MPI_SUM, s->run->comm);
}
