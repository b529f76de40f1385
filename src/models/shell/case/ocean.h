// A real ocean in SI units. ocean.c reads it, ocean_numbers.c gives its dimensionless numbers, and
// regime.c places it among the regimes of convection.
#pragma once

#include "nacre/model.h"

extern const NacreKey shell_ocean_keys[];

#define SECONDS_A_YEAR (365.25 * 86400)

// It comes before the terms' checks, since it may derive their keys.
void shell_check_ocean(NacreCase *c);

void shell_plan_regime(const NacreCase *c, NacrePlan *plan);

// Collective. The `regime` task. A simulation calls it too, and reports if its ocean is complete.
void shell_report_regime(NacreRun *run);

// A simulation's units of length and speed, as ice is reported. They are 0 without an ocean.
typedef struct {
  double km, mm_per_year;
  double mean_thickness_km; // Of the ice above it, if that is given.
} IceUnits;

IceUnits shell_ice_units(const NacreCase *c, double rotation);

// ---- Among those three files.

// As in the keys. What a case leaves out is NaN, but for the salinity and freezing rate, which are
// 0.
typedef struct {
  double rotation_rate, depth, radius, heat_flux, gravity, density, heat_capacity;
  double viscosity, diffusivity, salt_diffusivity, expansivity, salinity, haline_contraction;
  struct {
    double thickness, surface_temperature, viscosity, freezing_rate;
  } ice;
} Ocean;

// False unless the case has a complete one.
bool shell_read_ocean(const NacreCase *c, Ocean *ocean);

// At a depth below the ice, in Pa.
double shell_ocean_pressure(const Ocean *ocean, double depth);

typedef struct {
  const char *name, *key; // As a result, and in a simulation.
  double value;           // NaN if the ocean lacks what it needs.
} OceanNumber;

// With 1 K and 1 g/kg as the units of temperature and salinity. The list ends with a NULL name, and
// is released with free().
OceanNumber *shell_ocean_numbers(const Ocean *ocean);
