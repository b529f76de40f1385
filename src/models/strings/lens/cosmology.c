#include "models/strings/lens/cosmology.h"

#include <math.h>
#include <petscdt.h>

Universe strings_universe(double matter) {
  Universe universe = {matter};
  PetscDTGaussQuadrature(QUADRATURE_NODES, 0, 1, universe.nodes, universe.weights);
  return universe;
}

double strings_expansion_rate(const Universe *universe, double redshift) {
  return sqrt(universe->matter * pow(1 + redshift, 3) + 1 - universe->matter);
}

// In s = (1 + z)^(-1/2), the integrand is smooth right back to the big bang.
double strings_distance(const Universe *universe, double near, double far) {
  double from = 1 / sqrt(1 + far), range = 1 / sqrt(1 + near) - from, sum = 0;
  for (int k = 0; k < QUADRATURE_NODES; k++) {
    double s = from + range * universe->nodes[k], cube = s * s * s;
    sum += universe->weights[k] / sqrt(universe->matter + (1 - universe->matter) * cube * cube);
  }
  return 2 * range * sum;
}

double strings_distance_ratio(const Universe *universe, double lens, double source) {
  return strings_distance(universe, lens, source) / strings_distance(universe, 0, source);
}
