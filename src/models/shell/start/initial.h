// The state at time 0.
#pragma once

#include "models/shell/shell.h"

// Collective: the model's hook.
void shell_start(void *self, NacreFile *from, const NacreCase *from_case);
