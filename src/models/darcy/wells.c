#include "models/darcy/wells.h"

#include "models/darcy/input/table.h"
#include "nacre/text.h"

#include <math.h>

// NULL, or why the well cannot be read on the site.
static const char *fault_of(const Site *s, const Well *well) {
  bool pumped = false;
  for (int k = 0; k < s->pump_count; k++) {
    const Pump *pump = &s->pumps[k];
    pumped |= pump->test == well->test;
    if (feels(well, pump) && !pump->radius && pump->x == well->x && pump->y == well->y)
      return "is at a running pump, where the head depends on the well's radius: give the pump one";
  }
  if (well->kind == DRAWDOWN && !well->test)
    return "is a drawdown, which needs the number of its pumping test";
  if (well->test && !pumped)
    return "is of a test that no pump has";
  return darcy_site_excludes(s, well->x, well->y);
}

static double field_or(const NacreCase *c, const char *entry, const char *field, double otherwise) {
  NACRE_SCOPED char *key = nacre_format("%s.%s", entry, field);
  return nacre_case_number_or(c, key, otherwise);
}

void darcy_wells_add_list(NacreCase *c, const Site *s, const char *list, Kind kind, Wells *wells) {
  for (int k = 0; k < nacre_case_length(c, "%s", list); k++) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", list, k);
    Well well = {field_or(c, entry, "x", NAN),
                 field_or(c, entry, "y", NAN),
                 NAN,
                 field_or(c, entry, "error", NAN),
                 kind,
                 (int)field_or(c, entry, "test", 0),
                 k};
    const char *fault = fault_of(s, &well);
    if (fault)
      nacre_case_refuse(c, entry, "%s", fault);
    NACRE_APPEND(wells->items, wells->count) = well;
  }
}

static void add_chequerboard(const Site *s, Wells *wells) {
  for (int64_t j = 0; j < s->grid.ny; j++)
    for (int64_t i = j % 2; i < s->grid.nx; i += 2) {
      Well well = {centre_of(s, X, i), centre_of(s, Y, j), NAN, NAN};
      if (is_active(s, i, j) && !fault_of(s, &well))
        NACRE_APPEND(wells->items, wells->count) = well;
    }
}

static Wells read_file(NacreCase *c, const Site *s) {
  NACRE_SCOPED char *error = NULL;
  Wells wells = darcy_table_read_wells(nacre_case_text(c, "observations.file"), &error);
  if (error)
    nacre_case_refuse(c, "observations.file", "%s", error);
  for (size_t w = 0; w < wells.count && !nacre_case_refused(c); w++) {
    const Well *well = &wells.items[w];
    const char *fault = fault_of(s, well);
    if (fault)
      darcy_well_refuse(c, well, "the well at x = %.9g, y = %.9g %s", well->x, well->y, fault);
  }
  return wells;
}

Survey darcy_survey_read(NacreCase *c, const Site *s) {
  Wells all = nacre_case_has(c, "observations.file") ? read_file(c, s) : (Wells){0};
  if (nacre_case_is(c, "observations.pressure", "chequerboard"))
    add_chequerboard(s, &all);
  darcy_wells_add_list(c, s, PRESSURE_WELLS, HEAD, &all);
  darcy_wells_add_list(c, s, PERMEABILITY_WELLS, LN_K, &all);
  double head_error = sqrt(nacre_case_number_or(c, "observations.noise_variance", NAN));
  double ln_k_error = nacre_case_number_or(c, "observations.ln_permeability_error", 0);
  size_t pressures = 0;
  for (size_t w = 0; w < all.count; w++) {
    Well *well = &all.items[w];
    pressures += well->kind != LN_K;
    if (isnan(well->error))
      well->error = well->kind == LN_K ? ln_k_error : head_error;
  }
  return (Survey){all,
                  {pressures, all.items},
                  {all.count - pressures, all.items ? all.items + pressures : NULL}};
}

void darcy_well_refuse(NacreCase *c, const Well *well, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  NACRE_SCOPED char *entry = nacre_format(
      "%s[%zu]", well->kind == LN_K ? PERMEABILITY_WELLS : PRESSURE_WELLS, well->origin);
  if (nacre_case_has(c, "observations.file"))
    nacre_case_refuse(c, "observations.file", "%s:%zu: %s", nacre_case_text(c, "observations.file"),
                      well->origin, text);
  else
    nacre_case_refuse(c, entry, "%s", text);
}
