// Checks on a case's formulas, by sampling them. Nothing here communicates.
#pragma once

#include "models/shell/physics/physics.h"

// Refuses one that is not finite, has the wrong sign or lacks the grid's symmetry, and a starting
// vector that is not solenoidal.
void shell_check_formulas(NacreCase *c, const Physics *physics);

// About the highest degree that any of them needs. One that grid.lmax cannot hold is refused.
int shell_check_formula_degrees(NacreCase *c, const Physics *physics);

// About its largest value less its smallest. NULL gives 0.
double shell_formula_range(const Formula *formula);
