// Starting from fields on a grid: initial.file. Both do nothing for a case without it.
#pragma once

#include "models/shell/shell.h"

// Refuses a file that cannot be used. It does not communicate.
void shell_check_initial_file(NacreCase *c, const Physics *physics);

// Replaces the interior of each field that the file has.
void shell_read_initial_file(const Shell *s);
