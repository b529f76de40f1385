// What a simulation takes from the linear problem.
#pragma once

#include "models/shell/shell.h"

// Collective. Sets the Rayleigh number if the case gives it as a multiple of the critical one, and
// adds any eigenmode to the state.
void shell_start_linear(Shell *s);

// What that allocates for a while.
double shell_linear_start_memory(const NacreCase *c, const Physics *physics);
