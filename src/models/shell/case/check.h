// The rules that span several terms, and the defaults that follow from the whole physics.
#pragma once

#include "models/shell/physics/physics.h"

// The model's hooks.
void shell_check(NacreCase *c);
void shell_check_inputs(MPI_Comm comm, NacreCase *c, NacreFile *from, const NacreCase *from_case);

// Adds the means of the walls' maps to the physics, and then refuses two fixed fluxes that no
// steady state can meet. Returns false if a map cannot be used.
bool shell_use_map_means(NacreCase *c, Physics *physics);
