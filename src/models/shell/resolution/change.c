#include "models/shell/resolution/change.h"

#include "models/shell/diagnostics/regrid_sums.h"
#include "models/shell/start/regrid.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/walls.h"
#include "nacre/text.h"
#include "sphere/redistribute.h"

#include <stdlib.h>

// Returns the old grid's parts, for shell_release_grid.
static Shell swap_grid(Shell *s, GridSize size) {
  const Shell before = *s;
  shell_build_grid(s, size);
  shell_average_details(s, &before);
  return before;
}

void shell_reset_grid(Shell *s, GridSize size) {
  if (size.of[IN_RADIUS] == s->layout.sphere.nr && size.of[IN_DEGREE] == s->layout.sphere.lmax)
    return;
  Shell before = swap_grid(s, size);
  shell_release_grid(&before);
}

static void move_variable(const Shell *before, const Shell *s, int v) {
  const int nr = s->layout.sphere.nr;
  NacreMatrix interpolation = shell_interpolation(s, s->physics, before->layout.sphere.nr, v);
  NACRE_SCOPED double *profile = shell_alloc_panel(before->layout.sphere.nr);
  NACRE_SCOPED double *sent = shell_alloc_rows(before, nr), *received = shell_alloc_rows(s, nr);
  FOR_PANELS(panel, before) {
    shell_profile(before, panel, v, profile, NULL);
    nacre_matrix_apply(interpolation, panel->width, profile, shell_rows(before, sent, nr, panel));
  }
  nacre_redistribute(s->run->comm, &before->layout, sent, &s->layout, received, nr);
  FOR_PANELS(panel, s)
    shell_add_profile(s, panel, v, received + panel->offset);
  free(interpolation.entry);
}

void shell_change_grid(Shell *s, GridSize size) {
  const Physics *physics = s->physics;
  Shell before = swap_grid(s, size);
  for (int v = 0; v < physics->variable_count; v++)
    move_variable(&before, s, v);
  nacre_redistribute(s->run->comm, &before.layout, before.imposed, &s->layout, s->imposed,
                     physics->imposed_rows);
  nacre_redistribute(s->run->comm, &before.layout, before.on_walls, &s->layout, s->on_walls,
                     physics->wall_unknowns);
  shell_release_grid(&before);
  FOR_PANELS(panel, s)
    shell_close_walls(s, panel, s->run->time);
  shell_prepare(s);
}
