// Smith and Vilenkin's step: exact motion on the lattice, then reconnection where ends meet.
#pragma once

#include "models/strings/network/network.h"

// Work space, kept between steps.
typedef struct Motion Motion;

Motion *strings_motion_create(void);
void strings_motion_destroy(Motion *motion);

// Takes one of the network's lone steps, and returns the reconnections in this rank's block.
int64_t strings_motion_step(Motion *motion, Network *network);
