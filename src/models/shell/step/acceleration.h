// A short cut through the transient of a scalar that has its flux fixed on one wall.
//
// Convection needs less contrast than conduction to carry that flux, and the surplus can leave only
// through the other wall's boundary layer, which takes far longer than the flow does to settle.
#pragma once

#include "models/shell/shell.h"

// At the end of a fresh start from conduction: lowers the contrast to near what convection needs.
void shell_start_near_balance(Shell *s);

// Collective, before each step: speeds up the change of the content, until it has about come to
// balance. No average includes that time.
void shell_accelerate(Shell *s, double time, double dt);
