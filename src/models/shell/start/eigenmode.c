#include "models/shell/start/eigenmode.h"

#include "models/shell/linear/questions.h"
#include "models/shell/physics/critical.h"
#include "models/shell/step/implicit.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static bool needs_onset(const NacreCase *c) {
  return nacre_case_has(c, "physics.rayleigh_over_critical") ||
         (shell_starts_from_mode(c) && !nacre_case_has(c, "initial.eigenmode.m"));
}

double shell_linear_start_memory(const NacreCase *c, const Physics *physics) {
  const OnsetQuestion onset = shell_onset_question(c, physics);
  if (needs_onset(c))
    return shell_onset_memory(&onset);
  return shell_starts_from_mode(c) ? shell_growth_memory(physics, shell_growth_question(c)) : 0;
}

static void add_number(double *at, int m, double complex value) {
  at[0] += m ? creal(value) / 2 : creal(value);
  at[1] += m ? cimag(value) / 2 : 0;
}

// Degrees beyond the grid's are dropped.
static void add_mode(Shell *s, const Mode *mode, double amplitude) {
  const Physics *physics = s->physics;
  const int m = mode->sector.m, nr = s->layout.sphere.nr;
  NacreRadial radial =
      nacre_radial_create(mode->sector.nr, physics->radius[INNER], physics->radius[OUTER]);
  NacreMatrix to_grid =
      nacre_radial_derivative(&radial, &nacre_walls_value, 0, nr, s->operators.radial.r);
  FOR_PANELS(panel, s) {
    const int at = panel->l <= mode->sector.lmax ? shell_find_mode(panel, panel->l, m) : -1;
    for (int v = 0; v < physics->variable_count && at >= 0; v++) {
      const double complex *profile = shell_mode_profile(mode, v, 0, panel->l);
      NACRE_SCOPED double *column = shell_alloc_panel(nr);
      for (ptrdiff_t i = 0; i < nr; i++)
        for (int j = 0; j < radial.nr; j++)
          add_number(column + i * panel->width + at, m,
                     amplitude * nacre_matrix_row(to_grid, (int)i)[j] * profile[j]);
      shell_add_profile(s, panel, v, column);
    }
    for (ptrdiff_t j = 0; j < physics->wall_unknowns && at >= 0; j++)
      add_number(shell_rows(s, s->on_walls, physics->wall_unknowns, panel) + j * panel->width + at,
                 m, amplitude * shell_mode_on_walls(mode, panel->l)[j]);
  }
  free(to_grid.entry);
  nacre_radial_destroy(&radial);
}

static void add_eigenmode(Shell *s, GrowthQuestion question) {
  Growth growth = shell_find_growth(s->run, s->physics, question);
  if (!growth.count) {
    if (!nacre_run_stopping(s->run))
      nacre_run_fail(s->run, "the eigenmode still changes on the finest grid: start from noise");
    return;
  }
  Mode *mode = &growth.modes[0];
  shell_share_mode(mode, s->run->comm);
  add_mode(s, mode, nacre_case_real(s->run->input, "initial.eigenmode.amplitude"));
  nacre_run_log(s->run, "Starting from the %s mode of order %d, which grows at the rate %.7g.",
                mode->sector.symmetric ? "symmetric" : "antisymmetric", mode->sector.m,
                creal(mode->value));
  shell_growth_destroy(&growth);
}

void shell_start_linear(Shell *s) {
  NacreCase *c = s->run->input;
  const Neutral critical = needs_onset(c) ? shell_find_critical(s->run, s->physics) : (Neutral){0};
  if (isnan(critical.rayleigh))
    return;
  shell_use_critical(s->run, s->physics, critical.rayleigh);
  if (!shell_starts_from_mode(c))
    return;
  GrowthQuestion question = shell_growth_question(c);
  const int m = question.least.m = question.least.m < 0 ? (int)critical.m : question.least.m;
  if (m % s->layout.sphere.symmetry || m > s->layout.sphere.lmax)
    nacre_case_refuse(c, "initial.eigenmode.amplitude",
                      "the grid cannot hold the critical order, %d: change grid.symmetry or "
                      "grid.lmax, or give initial.eigenmode.m",
                      m);
  else
    add_eigenmode(s, question);
}
