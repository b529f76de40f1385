#include "models/shell/terms/rigid.h"

#include <math.h>

static void cross_radius(const void *vector, double r, double theta, double phi, double *value) {
  double v[3];
  shell_to_sphere(vector, cos(theta), sin(theta), cos(phi), sin(phi), v);
  value[0] = 0;
  value[1] = v[2] * r;
  value[2] = -v[1] * r;
}

void shell_add_rigid_source(Physics *physics, int field, const double v[3],
                            double angular_frequency, double phase, int frequency_exponent) {
  nacre_physics_add_source(
      physics, (NacreSource){field, cross_radius, nacre_physics_keep(physics, v, 3 * sizeof *v),
                             .angular_frequency = angular_frequency, .phase = phase});
  physics->sources[physics->source_count - 1].frequency_exponent = frequency_exponent;
}
