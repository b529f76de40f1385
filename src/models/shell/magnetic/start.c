// What the magnetic field needs at the start, beyond its formulas and initial.from.
#include "models/shell/case/formulas.h"
#include "models/shell/magnetic/core.h"
#include "models/shell/start/shapes.h"
#include "nacre/random.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static const double DEFAULT_NOISE = 1e-3;
enum { NOISE_DEGREES = 4, NOISE_STREAM = 1 << 20 };

void shell_check_magnetic_start(MPI_Comm comm, NacreCase *c, const NacreCase *from_case) {
  (void)comm, (void)from_case;
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  const VectorFormula *start =
      physics->fields[nacre_physics_field(physics, "magnetic")].initial_vector;
  for (int w = INNER; w <= OUTER && start && start->component[0]; w++) {
    NACRE_SCOPED char *key = nacre_format("%s.magnetic", shell_wall_names[w]);
    Formula on_wall = *start->component[0];
    on_wall.wall = w;
    if (nacre_case_is(c, key, "perfect_conductor") &&
        shell_formula_range(&on_wall) > 1e-3 * shell_formula_range(start->component[0]))
      nacre_case_refuse(c, on_wall.key, "must be 0 on the %s wall, which is a perfect conductor",
                        shell_wall_names[w]);
  }
}

// Random harmonics of the lowest degrees, which meet any wall. Their rms at mid-depth is expected
// to be `amplitude`, shared equally.
static void add_noise(const Shell *s, const Magnetic *magnetic, double amplitude) {
  const NacreSphere *sphere = &s->layout.sphere;
  const uint64_t seed = nacre_case_integer(s->run->input, "seed");
  const int degrees = (int)nacre_least(NOISE_DEGREES, sphere->lmax);
  const double middle = s->physics->radius[INNER] + 0.5;
  for (int part = POLOIDAL; part <= TOROIDAL; part++)
    FOR_PANELS(panel, s)
      for (int k = 0; k < 2 * panel->modes && panel->l > 0 && panel->l <= degrees; k++) {
        const int l = panel->l, m = panel->m[k / 2], orders = l / sphere->symmetry;
        const double across = sqrt(l * (l + 1.0)) / middle;
        const double size = amplitude / sqrt(2.0 * degrees * (1 + 4 * orders)) /
                            (part == POLOIDAL ? across * across : across);
        const double value = size * nacre_random_normal(seed, NOISE_STREAM + part,
                                                        2 * nacre_mode_index(1, l, m) + k % 2, 0);
        double *column = shell_column(s, magnetic->variable + part, panel);
        for (int i = 1; i <= s->layout.rows && (m > 0 || k % 2 == 0); i++)
          column[i * panel->width + k] += value * shell_bump(s, i);
      }
}

// Adds r^(l+1) to each potential in the core, so that it meets the fluid's.
static void continue_into_core(const Shell *s, const Magnetic *magnetic) {
  const NacreRadial *radial = &s->operators.radial;
  const NacreMatrix to_wall = nacre_radial_derivative(radial, &(NacreWalls){0}, 0, 1, radial->r);
  NACRE_SCOPED double *gap = shell_alloc_panel(1);
  for (int part = POLOIDAL; part <= TOROIDAL; part++)
    FOR_PANELS(panel, s) {
      double *core = shell_core_rows(s, magnetic, s->on_walls, part, panel);
      nacre_matrix_apply(to_wall, panel->width, shell_column(s, magnetic->variable + part, panel),
                         gap);
      for (int at = 0; at < panel->width; at++) {
        for (int n = 0; n < magnetic->core_modes; n++)
          gap[at] -= shell_core_edge(panel->l, n) * core[n * panel->width + at];
        core[at] += gap[at] / shell_core_edge(panel->l, 0);
      }
    }
  free(to_wall.entry);
}

void shell_start_magnetic(const void *data, Shell *s) {
  const Magnetic *magnetic = data;
  const bool empty = shell_field_is_empty(s, &s->physics->fields[magnetic->field]) &&
                     !shell_has_external_field(magnetic);
  const double noise =
      nacre_case_number_or(s->run->input, "initial.magnetic_noise", empty ? DEFAULT_NOISE : 0);
  if (magnetic->core_modes)
    continue_into_core(s, magnetic);
  if (noise > 0) {
    nacre_run_log(s->run, "The magnetic field starts with noise of rms %g.", noise);
    add_noise(s, magnetic, noise);
  }
}
