// The state in a checkpoint. doc/shell.md lists the arrays.
#pragma once

#include "models/shell/shell.h"

// Collective: the model's hooks.
void shell_save(void *self, NacreFile *file);
void shell_load(void *self, NacreFile *file);
