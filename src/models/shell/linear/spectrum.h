// Eigenvalues λ of one sector, whose modes go as exp(λt + imφ), by shift-and-invert in SLEPc.
// Nothing here communicates.
#pragma once

#include "models/shell/linear/factors.h"
#include "models/shell/linear/scales.h"

#include <slepceps.h>

typedef struct {
  Physics physics; // Its Rayleigh numbers may be changed at any time.
  Sector sector;
  Journal *journal;

  // These are made for the first solve that the journal cannot answer.
  Operators operators;
  Linear linear;
  Factors *factors;
  Mat inverse; // (A - shift M)⁻¹ M
  EPS solver;
  double unconverged; // The distance from the shift to the nearest estimate that has not converged.
} Spectrum;

Spectrum *shell_spectrum_create(const Physics *physics, Sector sector, Journal *journal);
void shell_spectrum_destroy(Spectrum *spectrum);

// What a sector allocates, when at most `nearby` eigenvalues are sought at once.
double shell_spectrum_bytes(const Physics *physics, Sector sector, int nearby);

// The eigenvalue nearest to `guess`, or NAN.
double complex shell_spectrum_nearest(Spectrum *spectrum, double complex guess);

// The same, and the operator's eigenvector, which is released with free().
double complex *shell_spectrum_vector(Spectrum *spectrum, double complex *guess);

// The `count` eigenvalues nearest to `target`, nearest first. Returns how many have converged.
int shell_spectrum_nearby(Spectrum *spectrum, double complex target, int count,
                          double complex *values);

// A disc of the complex plane, and every eigenvalue in it to about five digits.
enum { DISC_VALUES = 32 };
typedef struct {
  double complex centre, values[DISC_VALUES];
  double radius;
  int count;
} Disc;

// As large a disc as a fixed effort gives.
Disc shell_spectrum_around(Spectrum *spectrum, double complex centre);

// How far a shift may be from an eigenvalue, and still tell it from its neighbours.
double shell_spectrum_reach(const Spectrum *spectrum, double complex value);
