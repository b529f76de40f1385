#include "models/shell/linear/neutral_file.h"

#include <math.h>
#include <stdlib.h>

static int by_order(const void *a, const void *b) {
  return (int)(((const Neutral *)a)->m - ((const Neutral *)b)->m);
}

static void write_curve(NacreFile *file, NacreAxis orders, const char *symmetry, const char *name,
                        const char *long_name, const char *units, const double *values) {
  char *whole = nacre_format("%s_%s", name, symmetry);
  nacre_file_write_whole(file, &(NacreArray){whole, long_name, units, 1, {orders}}, values);
  free(whole);
}

void shell_write_curves(NacreRun *run, const OnsetQuestion *question, const Onset *onset) {
  const Physics *physics = &question->physics;
  const size_t most = onset->count;
  Neutral *points = nacre_alloc(most, sizeof *points);
  int count = 0, size = 0;
  for (int k = 0; k < onset->count; k++)
    if (onset->points[k].level == onset->survey_level)
      points[count++] = onset->points[k];
  qsort(points, count, sizeof *points, by_order);

  double *orders = nacre_alloc(5 * most, sizeof *orders);
  double *rayleigh[] = {orders + most, orders + 2 * most};
  double *frequency[] = {orders + 3 * most, orders + 4 * most};
  for (size_t k = most; k < 5 * most; k++)
    orders[k] = NAN;
  for (const Neutral *point = points; point < points + count; point++) {
    if (!size || orders[size - 1] != point->m)
      orders[size++] = point->m;
    if (isinf(point->rayleigh))
      continue;
    rayleigh[point->symmetric != 0][size - 1] = point->rayleigh;
    frequency[point->symmetric != 0][size - 1] =
        shell_angular_frequency(physics, (int)point->m, I * point->imaginary);
  }

  const NacreAxis axis = {"m", size, orders, shell_has_axis(physics) ? "order" : "degree", "1"};
  NacreFile *file = nacre_run_create_file(run, "neutral.h5");
  for (int symmetric = 0; symmetric <= 1; symmetric++) {
    const char *symmetry = symmetric ? "symmetric" : "antisymmetric";
    write_curve(file, axis, symmetry, "rayleigh", "neutral Rayleigh number", "1",
                rayleigh[symmetric]);
    write_curve(file, axis, symmetry, "angular_frequency", "angular frequency at that number",
                "nu/D^2", frequency[symmetric]);
  }
  nacre_run_publish_file(run, file);
  free(orders);
  free(points);
}
