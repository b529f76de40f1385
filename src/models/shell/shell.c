#include "models/shell/shell.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/settling.h"
#include "models/shell/plan.h"
#include "models/shell/resolution/sizes.h"
#include "models/shell/step/cfl.h"
#include "models/shell/step/couplings.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/sources.h"
#include "models/shell/step/stepper.h"
#include "models/shell/step/walls.h"
#include "nacre/team.h"

#include <stdlib.h>

Shell *shell_create(NacreRun *run) {
  Shell *s = nacre_alloc(1, sizeof *s);
  s->run = run;
  s->physics = shell_physics_create(run->input);
  s->sizes = nacre_alloc(1, sizeof *s->sizes);
  *s->sizes = shell_grid_sizes(run->input, s->physics);
  s->control.step_factor = 1;
  shell_build_grid(s, s->sizes->least);
  return s;
}

void shell_destroy(Shell *s) {
  shell_release_grid(s);
  shell_physics_destroy(s->physics);
  free(s->sizes);
  free(s->obstacle);
  free(s);
}

void shell_build_grid(Shell *s, GridSize size) {
  s->layout = shell_layout(s->run->input, s->physics, size, nacre_ranks(s->run->comm));
  nacre_layout_place(&s->layout, nacre_rank(s->run->comm));
  s->operators = shell_operators_create(s->physics, s->layout.sphere.nr);

  s->state = nacre_alloc(s->physics->variable_count, sizeof *s->state);
  for (int v = 0; v < s->physics->variable_count; v++)
    s->state[v] = shell_alloc_rows(s, s->layout.sphere.nr);
  s->imposed = shell_alloc_rows(s, s->physics->imposed_rows);
  s->on_walls = shell_alloc_rows(s, s->physics->wall_unknowns);

  s->nonlinear = shell_nonlinear_create(s);
  s->implicit = shell_implicit_create(s);
  s->wall_solver = shell_wall_solver_create(s);
  s->stepper = shell_stepper_create(s);
  s->diagnostics = shell_diagnostics_create(s);
  s->cfl = NULL;
}

void shell_prepare(Shell *s) {
  s->couplings = shell_couplings_create(s);
  s->sources = shell_sources_create(s);
  s->cfl = shell_cfl_create(s);
  s->run->sample_interval = shell_sample_interval(s->physics);
  shell_borrow_transform(s);
}

void shell_release_grid(Shell *s) {
  if (s->cfl) { // It has been prepared.
    shell_cfl_destroy(s->cfl);
    shell_sources_destroy(s->sources);
    shell_couplings_destroy(s->couplings);
  }
  shell_diagnostics_destroy(s->diagnostics);
  shell_stepper_destroy(s->stepper);
  shell_wall_solver_destroy(s->wall_solver);
  shell_implicit_destroy(s->implicit);
  shell_nonlinear_destroy(s->nonlinear);
  for (int v = 0; v < s->physics->variable_count; v++)
    free(s->state[v]);
  free(s->state);
  free(s->imposed);
  free(s->on_walls);
  shell_operators_destroy(&s->operators);
  nacre_layout_destroy(&s->layout);
}
