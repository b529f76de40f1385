// The thin ice's thickness, melt rate and salt flux, for the series, the means and the snapshots.
#include "models/shell/case/ocean.h"
#include "models/shell/diagnostics/surfaces.h"
#include "models/shell/start/shapes.h"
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

static Rows unknown_of(const Ice *ice, const Shell *s, int unknown) {
  return (Rows){s->on_walls, s->physics->wall_unknowns, ice->first_unknown + unknown};
}

static void fill_maps(const void *data, const Shell *s, const NacrePanel *panel, double *rows) {
  const IceMaps *self = data;
  for (int k = 0; k < self->hooks.map_count; k++, rows += panel->width) {
    const double *row = shell_row(s, unknown_of(self->ice, s, self->source[k].unknown), panel);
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
  const Rows thickness = unknown_of(ice, s, THICKNESS);
  const Rows given = {s->imposed, s->physics->imposed_rows, ice->first_imposed + GIVEN_THICKNESS};
  if (!shell_is_empty(s, thickness, 1))
    return;
  FOR_PANELS(panel, s)
    if (panel->l > 0)
      memcpy(shell_row(s, thickness, panel), shell_row(s, given, panel),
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
