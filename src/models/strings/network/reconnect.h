// What happens where the ends of links meet.
#pragma once

#include "models/strings/network/buffer.h"
#include "models/strings/network/network.h"

// A cusp followed by an equal one is in flight. Most loops end up so: as points that fly at the
// speed of light. Two links in flight the same way never cross.
#define IN_FLIGHT(kind, ahead) (IS_CUSP(kind) & ((kind) == (ahead)))

// Links that may collide, each in one of `groups`. All that end at one site are in the same group.
typedef struct {
  size_t count, groups;
  const Index *links;
  const uint32_t *group;
} Suspects;

enum { RECONNECT_BUFFERS = 6 };

// Returns the reconnections in this rank's block.
int64_t strings_reconnect(Network *network, Suspects suspects, Buffer work[RECONNECT_BUFFERS]);
