// What happens where the ends of links meet.
#pragma once

#include "models/strings/network/network.h"

// Reorders `links`, which are all that end at one site. Returns the reconnections among them.
int strings_reconnect(Network *network, Index *links, size_t count);
