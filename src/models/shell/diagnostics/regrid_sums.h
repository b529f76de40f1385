// The averaged details, as the grid changes.
#pragma once

#include "models/shell/shell.h"

// Collective. Asks core to average a shell's details. If the shell replaces one on another grid,
// which must still exist, what has been summed for that is carried over. Otherwise `before` is
// NULL.
void shell_average_details(const Shell *s, const Shell *before);
