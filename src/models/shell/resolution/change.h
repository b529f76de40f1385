// Moving a running simulation to another grid.
#pragma once

#include "models/shell/shell.h"

// Collective. Degrees that the new grid lacks are dropped, and new ones are 0. The averages follow.
void shell_change_grid(Shell *s, GridSize size);

// Collective. The same before there is a state: the new one is all zeros, and is not prepared.
void shell_reset_grid(Shell *s, GridSize size);
