#include "models/shell/physics/units.h"

#include <math.h>

static const double WATER_DENSITY = 1000;

// The viscosity is the one that gives the ocean the simulation's Ekman number.
Units shell_units(const NacreCase *c, const Physics *physics) {
  if (!nacre_case_has(c, "ocean.depth") || physics->rotation == 0)
    return (Units){0};
  const double depth = nacre_case_real(c, "ocean.depth");
  const double rate = nacre_case_real(c, "ocean.rotation_rate") / physics->rotation;
  const double density = nacre_case_number_or(c, "ocean.density", WATER_DENSITY);
  return (Units){depth, rate, density * pow(rate, 2) * pow(depth, 5)};
}
