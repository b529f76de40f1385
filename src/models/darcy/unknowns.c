#include "models/darcy/unknowns.h"

#include <math.h>

Unknowns darcy_unknowns_read(const NacreCase *c, int modes) {
  static const char *const keys[PARAMETERS] = {"prior.mean_deviation",
                                               "prior.variance_factor",
                                               "prior.length_factor",
                                               "prior.anisotropy_factor",
                                               "boundary.left.head_deviation",
                                               "boundary.right.head_deviation",
                                               "boundary.bottom.head_deviation",
                                               "boundary.top.head_deviation",
                                               "recharge_deviation"};
  Unknowns u = {modes, modes};
  for (int k = 0; k < PARAMETERS; k++) {
    bool factor = k >= VARIANCE && k <= ANISOTROPY;
    double given = nacre_case_number_or(c, keys[k], factor);
    u.deviation[k] = factor ? log(given) : given;
    u.place[k] = u.deviation[k] ? u.count++ : 0;
  }
  return u;
}

Shifts darcy_shifts(const Unknowns *u, const double *vector) {
  Shifts shifts = {.recharge = shift_of(u, vector, RECHARGE)};
  for (int side = 0; side < SIDES; side++)
    shifts.heads[side] = shift_of(u, vector, SIDE_HEAD + side);
  return shifts;
}

void darcy_stretch(const Unknowns *u, const double *vector, double stretch[2]) {
  double both = shift_of(u, vector, LENGTH), ratio = shift_of(u, vector, ANISOTROPY);
  stretch[X] = both + ratio / 2;
  stretch[Y] = both - ratio / 2;
}
