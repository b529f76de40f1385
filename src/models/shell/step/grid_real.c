#include "models/shell/step/grid.h"

#include "models/shell/step/cfl.h"
#include "models/shell/step/kernels.h"
#include "models/shell/step/stepper.h"
#include "models/shell/terms/advection.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

typedef struct {
  const Shell *shell;
  int first_row;
  Advection advection;
  Kernels *kernels; // NULL if none has work in this pass.
} Grid;

static void move_to_batch(Grid *grid, const NacreCircle *circle) {
  const double *r = grid->shell->operators.radial.r + 1;
  const double *wavenumber = shell_radial_wavenumbers(grid->shell);
  grid->first_row = circle->first_row;
  for (int k = 0; k < CELL_REALS; k++) {
    const int row = shell_row_of_lane(circle, k);
    grid->advection.r.real[k] = (Real)r[row];
    grid->advection.over_r_squared.real[k] = (Real)(1 / (r[row] * r[row]));
    grid->advection.wavenumber.real[k] = (Real)wavenumber[row];
  }
}

// Advection overwrites the fields with its products. So the kernels take their inputs before it,
// and add their outputs after it, a few points at a time.
static void on_circle(void *context, const NacreCircle *circle) {
  Grid *grid = context;
  if (grid->first_row != circle->first_row)
    move_to_batch(grid, circle);
  if (!grid->kernels) {
    REAL(shell_advect)(&grid->advection, circle);
    return;
  }
  REAL(shell_kernels_move)(grid->kernels, circle);
  for (int first = 0; first < circle->points; first += KERNEL_POINTS) {
    NacreCircle arc = *circle;
    arc.points = (int)nacre_least(KERNEL_POINTS, circle->points - first);
    arc.cells = (Cell *)circle->cells + (ptrdiff_t)first * circle->stride;
    arc.longitude += first * circle->spacing;
    REAL(shell_kernels_gather)(grid->kernels, &arc);
    REAL(shell_advect)(&grid->advection, &arc);
    REAL(shell_kernels_add)(grid->kernels, &arc);
  }
}

// A NaN anywhere reaches every point within a step, so the last lane is enough to show it.
static double largest(Vector v) {
  double most = v[0];
  for (int k = 1; k < LANES; k++)
    most = most > v[k] ? most : v[k];
  return most;
}

void REAL(shell_run_grid)(const GridWork *work) {
  const Shell *s = work->shell;
  const Physics *physics = s->physics;
  const int scalars = work->recipes->advected;
  double *extremes = work->findings->extremes;
  memset(extremes, 0, (FIELD_EXTREMES + 2 * physics->field_count) * sizeof *extremes);
  NACRE_SCOPED Vector *range = nacre_alloc(2 * (size_t)scalars, sizeof *range);
  for (int k = 0; k < 2 * scalars; k++)
    range[k] = vector_pairs(-INFINITY, -INFINITY);
  Grid grid = {s,
               -1,
               {scalars, shell_solves_for_coriolis(s) ? 0 : physics->rotation,
                s->layout.sphere.lmax, work->starts_step, .range = range},
               REAL(shell_kernels_create)(work)};
  NacrePass pass = work->recipes->pass;
  pass.rows = s->layout.rows;
  pass.kernel = on_circle;
  pass.context = &grid;
  nacre_transform_run(work->transform, &pass);

  extremes[ADVECTION_SQUARED] = largest(grid.advection.rate_squared);
  for (int f = 0; f < physics->field_count; f++)
    for (int k = 0; k < 2 && physics->fields[f].advected; k++)
      extremes[FIELD_EXTREMES + 2 * f + k] =
          largest(range[2 * (work->recipes->slots[f].value - GRID_SCALARS) + k]);
  if (grid.kernels)
    REAL(shell_kernels_destroy)(grid.kernels);
}
