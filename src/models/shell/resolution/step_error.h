// Judging the time step, and shortening it where it is stable but not accurate.
#pragma once

#include "models/shell/shell.h"

// Collective. Takes one step. Now and then it first tries the same in two halves, on a copy.
void shell_judged_step(Shell *s, double time, double dt);
