// An eigenmode, as harmonics and in files.
#pragma once

#include "models/shell/linear/spectrum.h"
#include "models/shell/shell.h"

// At time 0, a field is the real part of Σ profile(r) P_lm(cos θ) exp(imφ). The rms of the scalars
// together is 1, or else, if they vanish, that of the speed.
enum { POLOIDAL_SLOPE = MAX_FIELDS, PROFILES };
typedef struct {
  Sector sector;
  double complex value;     // λ, or NAN if it did not converge.
  double complex *profiles; // [W, Z, the scalars and ∂W/∂r][l - m][r], released with free().
} Mode;

// The mode whose eigenvalue is nearest to `guess`.
Mode shell_mode_nearest(Spectrum *spectrum, double complex guess);

// Collective. Gives all ranks the mode of rank 0.
void shell_share_mode(Mode *mode, MPI_Comm comm);

// Adds so much of a mode to the state. Its degrees beyond the grid's are dropped.
void shell_add_mode(Shell *s, const Mode *mode, double amplitude);

double complex *shell_mode_profile(const Mode *mode, int profile, int l);

// ω in exp(i(mφ - ωt)), so positive when prograde: in units of ν/D², and of Ω. Without rotation
// the latter is 0 for a steady mode, and otherwise NAN.
double shell_angular_frequency(const Physics *physics, int m, double complex value);
double shell_frequency(const Physics *physics, int m, double complex value);
