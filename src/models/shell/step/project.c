#include "models/shell/step/project.h"

#include "models/shell/step/nonlinear.h"

#include <math.h>

typedef struct {
  const double *r; // By row.
  NacreFunction *function;
  const void *data;
  int components;
  double largest;
} Projection;

static void evaluate(void *context, const NacreCircle *circle) {
  Projection *p = context;
  const double north = atan2(circle->sine, circle->cosine);
  for (int j = 0; j < circle->points; j++) {
    const double phi = fmod(circle->longitude + j * circle->spacing + 2 * M_PI, 2 * M_PI);
    for (int lane = 0; lane < 2 * circle->rows; lane++) {
      const double r = p->r[circle->first_row + lane / 2];
      double value[3];
      p->function(p->data, r, lane % 2 ? M_PI - north : north, phi, value);
      for (int c = 0; c < p->components; c++) {
        p->largest = fmax(p->largest, isnan(value[c]) ? INFINITY : fabs(value[c]));
        nacre_circle_set(circle, nacre_circle_index(circle, c, 0, j) + lane,
                         c ? value[c] * r / circle->sine : value[c]);
      }
    }
  }
}

NacreTransform *shell_project(const Shell *s, NacreFunction *function, const void *data,
                              int components, int wall, double *largest) {
  Projection projection = {wall == INTERIOR ? s->operators.radial.r + 1 : &s->physics->radius[wall],
                           function, data, components};
  const NacreRecipe recipes[] = {shell_return_recipe(0, RETURN_RADIAL),
                                 shell_return_recipe(0, RETURN_DIVERGENCE),
                                 shell_return_recipe(0, RETURN_CURL)};
  NacreTransform *transform = shell_borrow_transform(s);
  nacre_transform_run(transform, &(NacrePass){.rows = wall == INTERIOR ? s->layout.rows : 1,
                                              .kernel = evaluate,
                                              .context = &projection,
                                              .product_count = components,
                                              .from_grid_count = components,
                                              .from_grid = recipes});
  MPI_Allreduce(&projection.largest, largest, 1, MPI_DOUBLE, MPI_MAX, s->run->comm);
  return transform;
}
