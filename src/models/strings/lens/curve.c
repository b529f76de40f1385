#include "models/strings/lens/curve.h"

#include <math.h>
#include <stdlib.h>

void strings_curve_clear(Curve *curve) {
  free(curve->corners);
  free(curve->masses);
  *curve = (Curve){0};
}

// Gives its direction on the sky, and returns its density. The light travels up z, and the string
// lies in the plane of y and z.
static double project_straight(const NacreCase *c, double complex *direction) {
  double angle = nacre_case_real(c, "string.angle") * M_PI / 180;
  double heading = nacre_case_real(c, "string.heading") * M_PI / 180;
  double speed = nacre_case_real(c, "string.speed"), contraction = sqrt(1 - speed * speed);
  double complex tangent = I * contraction * sin(angle);
  double complex velocity = speed * (cos(heading) - I * sin(heading) * cos(angle));
  double tangent_z = contraction * cos(angle), velocity_z = speed * sin(heading) * sin(angle);
  double forward = 1 + (tangent_z - velocity_z), backward = 1 - (tangent_z + velocity_z);
  double complex advance = (tangent - velocity) * backward + (tangent + velocity) * forward;
  *direction = advance / cabs(advance);
  return 2 * forward * backward / cabs(advance);
}

double strings_straight_density(const NacreCase *c) {
  return project_straight(c, &(double complex){0});
}

Curve strings_straight_curve(const NacreCase *c, double width) {
  double length = 1e9 * width; // Its ends then change the deflection by a part in 1e9.
  double complex direction;
  Curve curve = {1, nacre_alloc(2, sizeof(double complex)), nacre_alloc(1, sizeof(double)), length};
  curve.masses[0] = length * project_straight(c, &direction);
  curve.corners[0] = -length / 2 * direction;
  curve.corners[1] = length / 2 * direction;
  return curve;
}
