#include "models/shell/files/wall_map.h"

#include "models/shell/files/analysis.h"
#include "nacre/gridded.h"
#include "nacre/text.h"

static Analysis *analyse(const char *path, int lmax, int symmetry, char **error) {
  static const NacreGriddedRequest request = {
      "pattern", 2, {"latitude", "longitude"}, .with_coordinates = true, .in_order = true};
  NacreGridded map = nacre_gridded_read(path, &request, error);
  SampleGrid grid = {map.size[0], map.size[1], map.at[0], map.at[1]};
  Analysis *analysis = map.values ? shell_analysis_create(grid, 1, map.values, lmax, error) : NULL;
  nacre_gridded_clear(&map);
  if (analysis && shell_analysis_misfit(analysis, symmetry, false))
    nacre_set_error(error, "%s", shell_analysis_misfit(analysis, symmetry, false));
  return analysis;
}

double complex *shell_wall_map(NacreCase *c, const char *key, int lmax, int symmetry) {
  NACRE_SCOPED char *error = NULL;
  Analysis *analysis = analyse(nacre_case_text(c, "%s", key), lmax, symmetry, &error);
  size_t degrees = lmax + 1;
  double complex *harmonics =
      error ? NULL : nacre_alloc((lmax / symmetry + 1) * degrees, sizeof *harmonics);
  for (int m = 0; harmonics && m <= lmax; m += symmetry)
    shell_analysis_project(analysis, m, harmonics + m / symmetry * degrees + m);
  if (error)
    nacre_case_refuse(c, key, "%s", error);
  shell_analysis_destroy(analysis);
  return harmonics;
}
