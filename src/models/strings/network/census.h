// Counts over the whole network. They are integers, and so the same on any ranks.
#pragma once

#include "models/strings/network/network.h"

enum { OCTAVES = 48 };

typedef struct {
  int64_t links, long_links, strings, long_strings;
  int64_t twice_squared_speed;                 // The sum over links of 2 v^2.
  int64_t loops[OCTAVES], loop_links[OCTAVES]; // Of the loops with from 2^k to 2^(k+1) - 1 links.
} Census;

// Collective. A string is long if it has at least `long_links`, and otherwise a loop.
Census strings_census(const Network *network, int64_t long_links);
