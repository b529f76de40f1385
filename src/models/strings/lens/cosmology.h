// Distances in a flat universe of matter and vacuum energy, in units of c/H_0.
#pragma once

enum { QUADRATURE_NODES = 64 };

typedef struct {
  double matter;
  double nodes[QUADRATURE_NODES], weights[QUADRATURE_NODES]; // Gauss's, on (0, 1).
} Universe;

Universe strings_universe(double matter);

// H/H_0.
double strings_expansion_rate(const Universe *universe, double redshift);

// The comoving distance between two redshifts. Up to INFINITY, it is the comoving horizon at
// `near`.
double strings_distance(const Universe *universe, double near, double far);

// D_ls/D_s, of the angular diameter distances.
double strings_distance_ratio(const Universe *universe, double lens, double source);
