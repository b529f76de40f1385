// A real ocean in SI units: its dimensionless numbers, and its regime of convection.
#pragma once

#include "nacre/model.h"

// A simulation's units of length and speed, as ice is reported. They are 0 without an ocean.
typedef struct {
  double km, mm_per_year;
  double mean_thickness_km; // Of the ice above it, if that is given.
} IceUnits;

IceUnits shell_ice_units(const NacreCase *c, double rotation);

extern const NacreKey shell_ocean_keys[];

// It comes before the terms' checks, since it may derive their keys.
void shell_check_ocean(NacreCase *c);
void shell_plan_regime(const NacreCase *c, NacrePlan *plan);

// Collective. The `regime` task. A simulation calls it too, and reports if its ocean is complete.
void shell_report_regime(NacreRun *run);
