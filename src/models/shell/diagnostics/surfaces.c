#include "models/shell/diagnostics/surfaces.h"

#include "models/shell/files/grid_file.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

enum { RMS, NORTH, SOUTH, EQUATOR, MEASURES };

static void fill(const Hooks *hooks, const Shell *s, const NacrePanel *panel, double *rows) {
  memset(rows, 0, sizeof *rows * hooks->map_count * panel->width);
  hooks->fill_maps(hooks->data, s, panel, rows);
}

// P_l(0)
static double legendre_at_equator(int l) {
  double value = l % 2 == 0;
  for (int k = 2; k <= l; k += 2)
    value *= (1.0 - k) / k;
  return value;
}

static void add_measures(const NacrePanel *panel, const double *row, double sums[MEASURES]) {
  const double zonal = panel->m[0] == 0 ? sqrt(2 * panel->l + 1) * row[0] : 0;
  sums[RMS] += panel->l > 0 ? nacre_panel_dot(panel, 1, row, row) : 0;
  sums[NORTH] += zonal;
  sums[SOUTH] += panel->l % 2 ? -zonal : zonal;
  sums[EQUATOR] += legendre_at_equator(panel->l) * zonal;
}

void shell_put_map_series(const Hooks *hooks, const Shell *s, Series series) {
  const char *suffixes[MEASURES] = {"rms", "north", "south", "equator"};
  const char *meanings[MEASURES] = {"rms about its mean", "at the north pole", "at the south pole",
                                    "on the equator"};
  const int count = hooks->map_count * MEASURES;
  NACRE_SCOPED double *sums = nacre_alloc(count, sizeof *sums);
  if (s) {
    NACRE_SCOPED double *rows = shell_alloc_panel(hooks->map_count);
    FOR_PANELS(panel, s) {
      fill(hooks, s, panel, rows);
      for (ptrdiff_t k = 0; k < hooks->map_count; k++)
        add_measures(panel, rows + k * panel->width, sums + k * MEASURES);
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, s->run->comm);
  }
  for (int k = 0; k < count; k++) {
    const MeanMap *map = &hooks->maps[k / MEASURES];
    NACRE_SCOPED char *name = nacre_format("%s_%s", map->name, suffixes[k % MEASURES]);
    NACRE_SCOPED char *long_name = nacre_format("%s, %s", map->long_name, meanings[k % MEASURES]);
    shell_put_series(series, name, long_name, map->units,
                     k % MEASURES == RMS ? sqrt(sums[k]) : sums[k]);
  }
}

void shell_write_maps(Shell *s, NacreFile *file) {
  for (int h = 0; h < s->physics->hook_count; h++) {
    const Hooks *hooks = s->physics->hooks[h];
    NACRE_SCOPED double *rows = shell_alloc_panel(hooks->map_count);
    for (ptrdiff_t k = 0; k < hooks->map_count; k++) {
      const MeanMap *map = &hooks->maps[k];
      NacreTransform *transform = shell_borrow_transform(s);
      FOR_PANELS(panel, s) {
        fill(hooks, s, panel, rows);
        nacre_transform_put(transform, panel, 1, 1, (const double *[]){rows + k * panel->width});
      }
      shell_write_grid(s, file, 1, &(GridField){map->name, map->long_name, map->units}, 1, -1);
    }
  }
}
