// Starting from another run's checkpoint.
#pragma once

#include "models/shell/shell.h"

// Collective. Replaces the interior of each field that the other run has under the same name, at
// whatever resolution, and likewise each boundary's unknowns.
void shell_regrid(Shell *s, NacreFile *file, const NacreCase *its_case, NacreSphere sphere);

// From the other run's grid to this one's, at the same height in the gap. If the radius ratio
// differs, the potentials are scaled so as to keep the radial and the toroidal component.
NacreMatrix shell_interpolation(const Shell *s, const Physics *its, int its_nr, int its_variable);
