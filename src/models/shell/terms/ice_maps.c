// The thin ice's thickness, melt rate and salt flux, for the series, the means and the snapshots.
#include "models/shell/case/ocean.h"
#include "models/shell/diagnostics/surfaces.h"
#include "models/shell/terms/ice.h"
#include "nacre/text.h"

#include <string.h>

enum { MOST_MAPS = 5 };

typedef struct {
  const Ice *ice;
  Hooks hooks;
  MeanMap maps[MOST_MAPS];
  struct {
    int unknown;
    double factor, mean; // The map is its mean, and factor × the rest of that unknown.
  } source[MOST_MAPS];
} IceMaps;

static double *unknown_row(const Ice *ice, const Shell *s, const NacrePanel *panel, int unknown) {
  return shell_rows(s, s->on_walls, s->physics->wall_unknowns, panel) +
         (ptrdiff_t)(ice->first_unknown + unknown) * panel->width;
}

static void fill_maps(const void *data, const Shell *s, const NacrePanel *panel, double *rows) {
  const IceMaps *self = data;
  for (int k = 0; k < self->hooks.map_count; k++, rows += panel->width) {
    const double *row = unknown_row(self->ice, s, panel, self->source[k].unknown);
    for (int at = 0; at < 2 * panel->modes; at++)
      rows[at] = panel->l ? self->source[k].factor * row[at] : at ? 0 : self->source[k].mean;
  }
}

static void series(const void *data, const Shell *s, Series series) {
  const IceMaps *self = data;
  shell_put_map_series(&self->hooks, s, series);
}

static void plan(const void *data, const Physics *physics, NacrePlan *plan) {
  (void)physics;
  const IceMaps *self = data;
  NACRE_SCOPED char *name = nacre_format("%s_rms", self->maps[0].name);
  if (self->ice->mode != PRESCRIBED)
    nacre_plan_settling(plan, name);
}

// An evolving thickness starts as the case gives it, unless initial.from has brought one.
static void start(const void *data, Shell *s) {
  const IceMaps *self = data;
  const Ice *ice = self->ice;
  double brought = 0;
  FOR_PANELS(panel, s) {
    const double *h = unknown_row(ice, s, panel, THICKNESS);
    brought += nacre_panel_dot(panel, 1, h, h);
  }
  MPI_Allreduce(MPI_IN_PLACE, &brought, 1, MPI_DOUBLE, MPI_SUM, s->run->comm);
  FOR_PANELS(panel, s)
    if (brought == 0 && panel->l > 0)
      memcpy(unknown_row(ice, s, panel, THICKNESS),
             shell_rows(s, s->imposed, s->physics->imposed_rows, panel) +
                 (ptrdiff_t)(ice->first_imposed + GIVEN_THICKNESS) * panel->width,
             panel->width * sizeof(double));
}

static void add_map(Physics *physics, IceMaps *self, MeanMap map, int unknown, double factor,
                    double mean) {
  const int k = self->hooks.map_count++;
  if (self->ice->wall == INNER)
    map.name = shell_keep_text(physics, "inner_%s", map.name);
  self->maps[k] = map;
  self->source[k].unknown = unknown;
  self->source[k].factor = factor;
  self->source[k].mean = mean;
}

void shell_add_ice_maps(const NacreCase *c, Physics *physics, const Ice *ice) {
  IceMaps *self = nacre_physics_keep(physics, &(IceMaps){ice}, sizeof *self);
  self->hooks = (Hooks){.data = self,
                        .start = start,
                        .series = series,
                        .plan = plan,
                        .fill_maps = fill_maps,
                        .maps = self->maps};
  const double net = ice->net_freezing;
  add_map(physics, self, (MeanMap){"ice_thickness", "extra thickness of the ice", "D"}, THICKNESS,
          1, 0);
  add_map(physics, self, (MeanMap){"melt_rate", "rate at which the ice melts", "nu/D"}, FREEZING,
          -1, -net);
  if (ice->salt >= 0)
    add_map(physics, self, (MeanMap){"salt_flux", "salt that the ice gives", "Delta C nu/D"},
            FREEZING, ice->salinity, ice->salinity * net);
  const IceUnits units = shell_ice_units(c, physics->rotation);
  if (units.km > 0) {
    const double mean = ice->wall == OUTER ? units.mean_thickness_km : 0;
    add_map(physics, self,
            (MeanMap){"ice_thickness_km",
                      mean > 0 ? "thickness of the ice" : self->maps[0].long_name, "km"},
            THICKNESS, units.km, mean);
    add_map(physics, self, (MeanMap){"melt_rate_mm_per_year", self->maps[1].long_name, "mm/yr"},
            FREEZING, -units.mm_per_year, -units.mm_per_year * net);
  }
  shell_add_hooks(physics, &self->hooks);
}
