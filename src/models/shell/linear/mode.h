// An eigenmode or a forced wave, as harmonics.
#pragma once

#include "models/shell/linear/spectrum.h"

// At time 0, a variable is the real part of Σ profile(r) P_lm(cos θ) exp(imφ). In an eigenmode
// the rms of the scalars together is 1, or else, if they vanish, that of the vectors.
typedef struct Mode Mode;
struct Mode {
  Sector sector;
  double complex value; // λ, or NAN if it did not converge.
  int variables, wall_unknowns;
  double complex *numbers; // All that the two functions below point into. Released with free().
};

// A vector of the linear problem, with wall data of 0.
Mode shell_mode_create(const Linear *linear, Sector sector, double complex value,
                       const double complex *vector);

// Adds one wall datum of a variable.
void shell_mode_add_datum(const Linear *linear, const Mode *mode, Block block, int wall,
                          double complex value);

// The mode whose eigenvalue is nearest to `guess`. If there is none, it has no numbers.
Mode shell_mode_nearest(Spectrum *spectrum, double complex guess);

// The same real field at order 0, with the opposite frequency.
void shell_conjugate_mode(Mode *mode);

// The integral, by r² dr, of the squared modulus of the field that one variable has at one degree.
double shell_mode_square(const Physics *physics, const NacreRadial *radial, const Mode *mode,
                         int variable, int l);

// Collective. Gives all ranks the mode of rank 0.
void shell_share_mode(Mode *mode, MPI_Comm comm);

// A variable, or with `derivative` 1 its d/dr, at every radius. The poloidal velocity is W.
double complex *shell_mode_profile(const Mode *mode, int variable, int derivative, int l);
double complex *shell_mode_on_walls(const Mode *mode, int l);

// ω in exp(i(mφ - ωt)), so positive when prograde: in units of ν/D², and of Ω. Without rotation
// the latter is 0 for a steady mode, and otherwise NAN.
double shell_angular_frequency(const Physics *physics, int m, double complex value);
double shell_frequency(const Physics *physics, int m, double complex value);

// The first mode's or frequency's results have plain names, and the next ones end in _2, _3 and so
// on. Release it with free().
char *shell_numbered(const char *name, int number);
