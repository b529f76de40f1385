// The Rayleigh number at which one order and symmetry turns unstable. Nothing here communicates.
#pragma once

#include "models/shell/linear/growth.h"

typedef struct {
  Physics physics;
  int scalar;   // Whose Rayleigh number is sought. The other's is fixed.
  Sector least; // Its order and symmetry are unused.
  int equator;
  double tolerance;
} OnsetQuestion;

typedef struct {
  double m, symmetric, level;
  double rayleigh;      // INFINITY: stable at `ceiling`. NAN: the search failed.
  double ceiling;       // Where the search starts from. INFINITY: wherever the order is unstable.
  double imaginary;     // λ = i × this.
  double derivative[2]; // The real and imaginary part of dλ/dRa.
} Neutral;

// A change of the Rayleigh number is measured against this. It may itself be 0, if the other
// scalar drives the flow.
double shell_rayleigh_scale(const OnsetQuestion *question, double rayleigh);

// Completes a point that has its order, symmetry and level. With a finite Rayleigh number, it is
// the guess of a mode to follow. Otherwise all modes are considered, from the ceiling down.
Neutral shell_find_neutral(const OnsetQuestion *question, Neutral point, Journal *journal);

// The grid of a symmetric order, and the problem at a point.
Sector shell_onset_sector(const OnsetQuestion *question, int m, int level);
Spectrum *shell_neutral_spectrum(const OnsetQuestion *question, const Neutral *point,
                                 Journal *journal);
