// A thin shell of ice on one wall. ice.c has its equations, and ice_maps.c what is reported of it.
#pragma once

#include "models/shell/terms/terms.h"

// The unknowns of its Boundary. The third is the case's `thickness`, and the last two are the
// offsets that make the temperature and the salinity meet their conditions.
enum { THICKNESS, FREEZING, GIVEN_THICKNESS, HEAT_OFFSET, SALT_OFFSET, ICE_UNKNOWNS };

typedef struct {
  int wall, first_unknown, first_imposed;
  enum { EVOLVING, BALANCED, PRESCRIBED } mode;
  bool freezes_by_flow;
  int salt; // The composition's field, or -1.
  double stefan, conduction, pressure, liquidus, salinity, flow;
  double net_freezing; // The mean of F.
} Ice;

// Adds its series and maps, and sets an evolving thickness at the start.
void shell_add_ice_maps(const NacreCase *c, Physics *physics, const Ice *ice);
