// recipes.h says how the fields and the products are scaled.
#include "models/shell/diagnostics/grid_forces.h"

#include "models/shell/step/kernels.h"
#include "nacre/text.h"

typedef struct {
  const double *r; // By row.
  double rotation;
  bool advects;
} Flow;

static void cross_flow(void *context, const NacreCircle *circle) {
  const Flow *flow = context;
  Cell radius;
  for (int k = 0; k < CELL_REALS; k++)
    radius.real[k] = (Real)flow->r[shell_row_of_lane(circle, k)];
  const Real sine = (Real)circle->sine, spin = (Real)(2 * flow->rotation);
  for (int v = 0; v < CELL_VECTORS; v++) {
    const Vector r = radius.vector[v], radial = 1 / (r * r), tangent = 1 / (r * sine);
    const Vector for_analysis = r / sine;
    Cell *f = circle->cells;
    for (int j = 0; j < circle->points; j++, f += circle->stride) {
      const Vector u[] = {radial * f[U_R].vector[v], tangent * f[U_THETA].vector[v],
                          tangent * f[U_PHI].vector[v]};
      Vector w[] = {vector_pairs(spin, -spin) * (Real)circle->cosine, vector_splat(-spin * sine),
                    vector_splat(0)};
      if (flow->advects) {
        for (int c = 0; c < 3; c++)
          w[c] += (c ? tangent : radial) * f[OMEGA_R + c].vector[v];
        f[RETURN_KINETIC].vector[v] = (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]) / 2;
      }
      f[FORCE].vector[v] = u[1] * w[2] - u[2] * w[1];
      f[FORCE + 1].vector[v] = for_analysis * (u[2] * w[0] - u[0] * w[2]);
      f[FORCE + 2].vector[v] = for_analysis * (u[0] * w[1] - u[1] * w[0]);
    }
  }
}

static void of_flow(const Shell *s, const Recipes *recipes, double rotation, bool advects) {
  const NacreRecipe returns[] = {shell_return_recipe(FORCE, RETURN_RADIAL),
                                 shell_return_recipe(FORCE, RETURN_DIVERGENCE),
                                 shell_return_recipe(FORCE, RETURN_CURL),
                                 {RECIPE_VALUE, RETURN_KINETIC}};
  Flow flow = {s->operators.radial.r + 1, rotation, advects};
  nacre_transform_run(shell_borrow_transform(s),
                      &(NacrePass){.rows = s->layout.rows,
                                   .to_grid_count = advects ? GRID_SCALARS : OMEGA_R,
                                   .to_grid = recipes->pass.to_grid,
                                   .kernel = cross_flow,
                                   .context = &flow,
                                   .product_count = RETURN_KINETIC + advects,
                                   .from_grid_count = RETURN_KINETIC + advects,
                                   .from_grid = returns});
}

// The kernel adds its force to zeros, in the place of advection's.
static void run_kernel(void *kernels, const NacreCircle *circle) {
  REAL(shell_kernels_move)(kernels, circle);
  NacreCircle arc = *circle;
  for (int left = circle->points; left > 0; left -= arc.points) {
    arc.points = (int)nacre_least(KERNEL_POINTS, left);
    REAL(shell_kernels_gather)(kernels, &arc);
    Cell *f = arc.cells;
    for (int j = 0; j < arc.points; j++, f += arc.stride)
      f[FORCE] = f[FORCE + 1] = f[FORCE + 2] = (Cell){0};
    REAL(shell_kernels_add)(kernels, &arc);
    arc.cells = f;
    arc.longitude += arc.points * arc.spacing;
  }
}

static void of_kernel(const Shell *s, const Recipes *recipes, int kernel) {
  Physics physics = *s->physics;
  physics.kernels += kernel;
  physics.kernel_count = 1;
  Shell alone = *s;
  alone.physics = &physics;
  double extremes[FIELD_EXTREMES] = {0};
  const GridWork work = {.shell = &alone,
                         .transform = shell_borrow_transform(s),
                         .recipes = recipes,
                         .time = s->run->time,
                         .findings = &(Findings){extremes}};
  NacrePass pass = recipes->pass;
  pass.rows = s->layout.rows;
  pass.kernel = run_kernel;
  pass.context = REAL(shell_kernels_create)(&work);
  pass.product_count = pass.from_grid_count = RETURN_KINETIC;
  nacre_transform_run(work.transform, &pass);
  REAL(shell_kernels_destroy)(pass.context);
}

const GridForces REAL(shell_grid_forces) = {of_flow, of_kernel};
