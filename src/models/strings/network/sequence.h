// Strings laid end to end, each from its head, in the order of their heads' numbers. The ranks
// share the sequence evenly, whatever their blocks.
#pragma once

#include "models/strings/network/network.h"

typedef struct {
  Site end : 56;
  Site kind : 8;
  int64_t offset, links; // Its place in its string, and that string's size.
} Entry;

typedef struct {
  MPI_Comm comm;
  Share share;
  Entry *entries; // To be released with free().
} Sequence;

// Collective. Leaves out the strings with fewer than `fewest_links`.
Sequence strings_sequence(const Network *network, int64_t fewest_links);
