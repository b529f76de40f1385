// Eigenvalues λ of one sector, whose modes go as exp(λt + imφ), by SLEPc's shift-and-invert.
// Nothing here communicates.
#pragma once

#include "models/shell/linear/operator.h"
#include "models/shell/linear/scales.h"

#include <slepceps.h>

typedef struct {
  Physics physics; // Its Rayleigh numbers may be changed at any time.
  Sector sector;
  Operators operators;
  Linear linear;
  Mat shifted, mass;
  EPS solver;
  double unconverged; // The distance from the shift to the nearest estimate that has not converged.
} Spectrum;

Spectrum *shell_spectrum_create(const Physics *physics, Sector sector);
void shell_spectrum_destroy(Spectrum *spectrum);

// The eigenvalue nearest to `guess`, or NAN. `vector`, unless NULL, gets the operator's
// eigenvector.
double complex shell_spectrum_nearest(Spectrum *spectrum, double complex guess,
                                      double complex *vector);

// A disc of the complex plane, and every eigenvalue in it to about five digits.
enum { DISC_VALUES = 32 };
typedef struct {
  double complex centre, values[DISC_VALUES];
  double radius;
  int count;
} Disc;

// As large a disc as a fixed effort gives.
Disc shell_spectrum_around(Spectrum *spectrum, double complex centre);
