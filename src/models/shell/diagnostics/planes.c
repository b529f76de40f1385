#include "models/shell/diagnostics/planes.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/files/grid_file.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>

double *shell_sum_degrees(const Shell *s, int rows, int m, double *zonal) {
  const ptrdiff_t rings = s->layout.rings, count = s->layout.sphere.lmax + 1;
  MPI_Allreduce(MPI_IN_PLACE, zonal, nacre_int(rows * count), MPI_DOUBLE, MPI_SUM, s->run->comm);
  // Each rank sums a share of the rings.
  const int rank = nacre_rank(s->run->comm), ranks = nacre_ranks(s->run->comm);
  const ptrdiff_t first = nacre_split(rings, ranks, rank);
  const ptrdiff_t own = nacre_split(rings, ranks, rank + 1) - first;
  double *table = nacre_alloc(own * count, sizeof *table);
  double *plane = nacre_alloc(2 * rings * rows, sizeof *plane);
  nacre_harmonic_table(m, (int)count - 1, (int)own, shell_rings(s) + first, table);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < own; j++) {
      double parity[2] = {0}, *equator = plane + (2 * i + 1) * rings;
      for (int n = 0; n < count - m; n++)
        parity[n % 2] += zonal[i * count + m + n] * table[j * (count - m) + n];
      equator[-1 - first - j] = parity[0] + parity[1];
      equator[first + j] = parity[0] - parity[1];
    }
  MPI_Allreduce(MPI_IN_PLACE, plane, nacre_int(2 * rings * rows), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
  free(table);
  free(zonal);
  return plane;
}

double *shell_meridional(const Shell *s, const double *const *means, int detail, int quantity,
                         int m, double power, int r_power) {
  const NacreArray *array = shell_detail_array(s, detail);
  const ptrdiff_t nr = s->layout.sphere.nr, count = array->axes[0].size;
  double *zonal = nacre_alloc(nr * count, sizeof *zonal);
  for (size_t k = 0; k < array->box_count; k++) {
    const int l = (int)array->boxes[k].start[0];
    const double *column = means[detail] + (k * array->axes[1].size + quantity) * nr;
    for (int i = 0; i < nr; i++)
      zonal[i * count + l] =
          column[i] * pow(l * (l + 1.0), power) * pow(s->operators.radial.r[i], r_power);
  }
  return shell_sum_degrees(s, (int)nr, m, zonal);
}

double *shell_mean_plane(const Shell *s, const double *const *means, int field, int component) {
  const Physics *physics = s->physics;
  const int variable = physics->fields[field].variable;
  if (physics->fields[field].kind == SCALAR)
    return shell_meridional(s, means, ZONAL, variable, 0, 0, 0);
  if (component == RADIAL)
    return shell_meridional(s, means, ZONAL, variable + POLOIDAL, 0, 1, -2);
  if (component == EASTWARD)
    return shell_meridional(s, means, ZONAL, variable + TOROIDAL, 1, 0.5, -1);
  const int derivative = physics->variable_count + shell_count_fields(physics, SOLENOIDAL, field);
  double *plane = shell_meridional(s, means, ZONAL, derivative, 1, 0.5, -1);
  for (int k = 0; k < 2 * s->layout.rings * s->layout.sphere.nr; k++)
    plane[k] = -plane[k];
  return plane;
}

double *shell_mean_streamfunction(const Shell *s, const double *const *means) {
  const NacreAxis theta = shell_colatitude_axis(s);
  double *plane = shell_meridional(s, means, ZONAL, POLOIDAL, 1, 0.5, 0);
  for (int64_t k = 0; k < s->layout.sphere.nr * theta.size; k++)
    plane[k] *= sin(theta.values[k % theta.size]);
  free((double *)theta.values);
  return plane;
}
