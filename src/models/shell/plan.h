// What a case will need and give. Nothing here communicates.
#pragma once

#include "models/shell/shell.h"

// The model's hook.
void shell_plan(NacreCase *c, int ranks, NacrePlan *plan);

// A grid's layout on at most `ranks` ranks, not yet placed.
NacreLayout shell_layout(const NacreCase *c, const Physics *physics, GridSize size, int ranks);

// The bytes that the fullest rank then needs.
double shell_grid_memory(const NacreCase *c, const Physics *physics, GridSize size, int ranks);
