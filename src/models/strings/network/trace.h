// Which string each link is part of, found without bringing any string together.
#pragma once

#include "models/strings/network/network.h"

// Links that follow one another within this rank's block: a whole string, or a part of one.
typedef struct {
  Index start, count;
  int64_t head;   // The lowest number in the string, which names it.
  int64_t offset; // Of `start`, in links after the head.
  int64_t links;  // In the whole string.
} Strand;

// Collective. Calls `visit` with each of this rank's strands. Unless `named`, one that is a whole
// string has no head and an offset of 0, which saves time.
void strings_trace(const Network *network, bool named,
                   void (*visit)(void *context, const Strand *strand), void *context);
