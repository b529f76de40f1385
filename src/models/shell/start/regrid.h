// Starting from another run's checkpoint.
#pragma once

#include "models/shell/shell.h"

// Collective. Replaces the interior of each field that the other run has under the same name, at
// whatever resolution, and likewise each boundary's unknowns.
void shell_regrid(Shell *s, NacreFile *file, const NacreCase *its_case);
