// How long a step may be.
#pragma once

#include "models/shell/shell.h"
#include "models/shell/step/scheme.h"

typedef struct Cfl Cfl;

// The shell's sources must be there, and its Rayleigh numbers known.
Cfl *shell_cfl_create(const Shell *s);
void shell_cfl_destroy(Cfl *cfl);

// Starts on a new state.
void shell_cfl_forget(Cfl *cfl);

// Takes note of one field in a panel of the state that a step will start from. A vector needs the
// derivative of its poloidal potential.
void shell_cfl_watch(const Shell *s, const NacrePanel *panel, int field, const double *derivative);

// Collective. Once every panel has been watched, sets the largest wavenumber that counts at each
// interior radius.
void shell_cfl_set_wavenumbers(const Shell *s);
const double *shell_radial_wavenumbers(const Shell *s);

// Collective. The longest stable step, from the extremes that the grid then showed.
double shell_cfl_limit(const Shell *s, const Scheme *scheme, const double *extremes);
