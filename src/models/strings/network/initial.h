// Vachaspati and Vilenkin's strings: those about which random phases on a cubic lattice wind.
#pragma once

#include "models/strings/network/network.h"

// Collective. Fills an empty network, with three phases or else continuous ones.
void strings_initial_network(Network *network, uint64_t seed, bool three_phases);
