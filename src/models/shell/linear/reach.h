// The fields that take part in a linear problem.
#pragma once

#include "models/shell/physics/physics.h"

// A copy in which only those fields are active that the `forced` ones can stir. A scalar that is
// not forced must also act on something. Its list of fields is its own, and is released with
// free().
Physics shell_narrow(const Physics *physics, const bool *forced);
