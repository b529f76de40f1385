// The links that one rank holds: those that end in its block, which it owns, and copies of those in
// its halo. A link migrates when its copy moves into the block.
#pragma once

#include "models/strings/exchange.h"
#include "models/strings/network/box.h"

typedef uint32_t Index; // Of a link on its rank.
// A link's index and number fit in one signed word together.
enum { INDEX_BITS = 27, NUMBER_BITS = 63 - INDEX_BITS, MOST_LINKS_PER_RANK = 1 << INDEX_BITS };

// For hashing: the high bits of a product with this depend on all those of the other factor.
static const uint64_t HASH_MULTIPLIER = 0x9E3779B97F4A7C15;

// Links are stored tile by tile, so that neighbours in space are near in memory.
typedef struct {
  int shift;     // A tile is 2^shift sites wide.
  int counts[3]; // They cover all that a link can reach between regroupings.
} Tiles;

static inline uint32_t tile_of(Tiles tiles, Site site) {
  uint32_t tile = 0;
  for (int axis = 2; axis >= 0; axis--)
    tile = tile * tiles.counts[axis] + (coordinate(site, axis) >> tiles.shift);
  return tile;
}

static inline size_t tile_count(Tiles tiles) {
  return (size_t)tiles.counts[0] * tiles.counts[1] * tiles.counts[2];
}

typedef struct {
  MPI_Comm comm;
  Box box;
  // Sites here count from `origin`, around the box. The block is `width` sites from `low`.
  int origin[3], low[3], width[3];
  Tiles tiles;
  int64_t total; // Links in the whole network.
  int age;       // Steps since the halo was filled.

  size_t count, capacity; // There is always a spare link after the last.
  Site *end;
  Kind *kind, *ahead; // Its own kind, and its successor's.
  Index *next;        // A copy whose successor is not here follows itself.
  int64_t *number;
} Network;

Network *strings_network_create(MPI_Comm comm, Box box);
void strings_network_destroy(Network *network);

// Collective. Fills an empty network from links spread over the ranks in any way, and takes them
// over.
void strings_network_fill(Network *network, Link *links, size_t count);

// Collective. Replaces the halo with fresh copies, and restores the order of the tiles.
void strings_network_regroup(Network *network);

static inline bool within_block(const Network *network, Site site, int inset) {
  bool within = true;
  for (int axis = 0; axis < 3; axis++) {
    int edge = network->box.parts[axis] > 1 ? inset : 0;
    within &= (unsigned)(coordinate(site, axis) - network->low[axis] - edge) <
              (unsigned)(network->width[axis] - 2 * edge);
  }
  return within;
}

static inline bool owns(const Network *network, size_t i) {
  return within_block(network, network->end[i], 0);
}

// With sign 1, from this rank's coordinates to the box's. With -1, back.
static inline Site translate(const Network *network, Site site, int sign) {
  int x[3];
  for (int axis = 0; axis < 3; axis++)
    x[axis] = wrap(coordinate(site, axis) + sign * network->origin[axis], network->box.side);
  return site_at(x);
}

static inline Link link_at(const Network *network, size_t i) {
  return (Link){translate(network, network->end[i], 1), network->kind[i], network->number[i],
                network->number[network->next[i]]};
}
