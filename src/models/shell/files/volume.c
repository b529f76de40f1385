#include "models/shell/files/volume.h"

#include "models/shell/files/analysis.h"
#include "nacre/gridded.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { STENCIL = 6, VALUES_AT_A_TIME = 1 << 23 };

static bool is_chebyshev(const NacreRadial *radial, int count, const double *r) {
  NacreRadial same = nacre_radial_create(count, radial->r[0], radial->r[radial->nr - 1]);
  bool is = true;
  for (int j = 0; j < count; j++)
    is &= fabs(r[j] - same.r[j]) < 1e-9 * r[count - 1];
  nacre_radial_destroy(&same);
  return is;
}

// Row j has what radius j of the file gives to each of ours. A snapshot's radii carry one
// polynomial through them all. On any others that would swing wildly, so only the nearest few
// count.
static NacreMatrix interpolation(const NacreRadial *radial, int count, const double *r) {
  const int points = is_chebyshev(radial, count, r) || count < STENCIL ? count : STENCIL;
  NacreMatrix weights = nacre_matrix_create(count, radial->nr);
  for (int i = 0, above = 0; i < radial->nr; i++) {
    while (above < count && r[above] < radial->r[i])
      above++;
    const int first = (int)nacre_least(nacre_most(above - points / 2, 0), count - points);
    for (int j = first; j < first + points; j++) {
      long double weight = 1;
      for (int k = first; k < first + points; k++)
        weight *= k == j ? 1 : (radial->r[i] - r[k]) / (r[j] - r[k]);
      nacre_matrix_row(weights, j)[i] = (double)weight;
    }
  }
  return weights;
}

static bool spans_gap(const NacreRadial *radial, int64_t count, const double *r) {
  const double inner = radial->r[0], outer = radial->r[radial->nr - 1];
  return count >= 2 && r[0] - inner < 1.01 * (r[1] - r[0]) && inner - r[0] < 1e-3 + r[1] - r[0] &&
         outer - r[count - 1] < 1.01 * (r[count - 1] - r[count - 2]) &&
         r[count - 1] - outer < 1e-3 + r[count - 1] - r[count - 2];
}

static void add_layers(const VolumeRequest *request, NacreGridded *part, int layers,
                       NacreMatrix weights, int first, char **error) {
  const SampleGrid grid = {part->size[1], part->size[2], part->at[1], part->at[2]};
  const int lmax = request->lmax + request->horizontal;
  for (int64_t k = 0; request->horizontal && k < layers * grid.latitudes * grid.longitudes; k++)
    part->values[k] *= cos(grid.latitude[k / grid.longitudes % grid.latitudes] * M_PI / 180);
  Analysis *analysis = shell_analysis_create(grid, layers, part->values, lmax, error);
  const bool snapshot = is_chebyshev(request->radial, weights.rows, part->at[0]);
  const char *misfit =
      analysis ? shell_analysis_misfit(analysis, request->symmetry, snapshot) : NULL;
  if (misfit)
    nacre_set_error(error, "%s", misfit);
  if (analysis && request->horizontal)
    shell_analysis_divide(analysis);
  NACRE_SCOPED double complex *harmonics =
      nacre_alloc((size_t)layers * (lmax + 1), sizeof *harmonics);
  for (int m = 0; m <= request->lmax && !*error; m += request->symmetry) {
    if (!request->wants(request->context, m))
      continue;
    shell_analysis_project(analysis, m, harmonics);
    for (ptrdiff_t j = 0; j < layers; j++)
      request->add(request->context, m, shell_analysis_degree(analysis), part->at[0][first + j],
                   harmonics + j * (lmax + 1 - m), nacre_matrix_row(weights, first + (int)j));
  }
  shell_analysis_destroy(analysis);
}

bool shell_read_volume(const VolumeRequest *request, char **error) {
  NacreGriddedRequest wanted = {request->name,
                                3,
                                {"r", "latitude", "longitude"},
                                .by_name_only = true,
                                .optional = true,
                                .with_coordinates = true,
                                .partly = true};
  NacreGridded whole = nacre_gridded_read(request->path, &wanted, error);
  const NacreRadial *radial = request->radial;
  const int count = (int)whole.size[0];
  if (whole.name && !spans_gap(radial, count, whole.at[0]))
    nacre_set_error(
        error,
        "its radii run from %g to %g, but must cover the gap, from %g to %g in units of its depth",
        whole.at[0][0], whole.at[0][count - 1], radial->r[0], radial->r[radial->nr - 1]);
  const bool found = whole.name && !*error;
  NacreMatrix weights = found ? interpolation(radial, count, whole.at[0]) : (NacreMatrix){0};
  for (; found && wanted.first < count && !*error; wanted.first += wanted.count) {
    wanted.count =
        nacre_least(count - wanted.first, 1 + VALUES_AT_A_TIME / (whole.size[1] * whole.size[2]));
    NacreGridded part = nacre_gridded_read(request->path, &wanted, error);
    if (part.values)
      add_layers(request, &part, (int)wanted.count, weights, (int)wanted.first, error);
    nacre_gridded_clear(&part);
  }
  free(weights.entry);
  nacre_gridded_clear(&whole);
  return found && !*error;
}
