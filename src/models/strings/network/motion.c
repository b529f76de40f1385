// Few ends meet, so the search is a sieve. Each end is hashed to a slot in its tile's part of a
// small table, which keeps the work in cache. Those that share a slot are sifted again with another
// hash, and only the rest are compared.
#include "models/strings/network/motion.h"

#include "models/strings/network/reconnect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS_PER_LINK = 6 };

typedef struct {
  void *items;
  size_t bytes;
} Buffer;

struct Motion {
  Buffer slots, sieve, suspects, table, chain, meeting;
};

Motion *strings_motion_create(void) {
  return nacre_alloc(1, sizeof(Motion));
}

void strings_motion_destroy(Motion *motion) {
  Buffer all[] = {motion->slots, motion->sieve, motion->suspects,
                  motion->table, motion->chain, motion->meeting};
  for (size_t k = 0; k < NACRE_COUNT(all); k++)
    free(all[k].items);
  free(motion);
}

// What the buffer held may be lost.
static void *room(Buffer *buffer, size_t bytes) {
  if (!buffer->items || bytes > buffer->bytes) {
    free(buffer->items);
    buffer->bytes = bytes + bytes / 8;
    buffer->items = nacre_alloc(buffer->bytes, 1);
  }
  return buffer->items;
}

static void *cleared(Buffer *buffer, size_t bytes) {
  return memset(room(buffer, bytes), 0, bytes);
}

// From 0 to size - 1.
static inline uint32_t hash(Site site, uint64_t multiplier, uint32_t size) {
  return (site * multiplier >> 32) * size >> 32;
}

// The wave equation. A link takes its successor's b, and its end moves along that.
static void move(const Network *network, uint32_t slots_per_tile, uint32_t *restrict slots) {
  Site *restrict end = network->end;
  Kind *restrict kind = network->kind;
  const Kind *restrict ahead = network->ahead;
  const Tiles tiles = network->tiles;
  const Site last = network->box.side - 1;
  for (size_t i = 0, count = network->count; i < count; i++) {
    Site b = backward_mover(ahead[i]), shift = (b >> 1) * COORDINATE_BITS;
    Site x = end[i] >> shift & ((1 << COORDINATE_BITS) - 1);
    Site up = x == last ? 0 : x + 1, down = x == 0 ? last : x - 1;
    end[i] ^= (x ^ (b & 1 ? down : up)) << shift;
    kind[i] = (kind[i] & ~kind_of(0, 7)) | kind_of(0, (int)b);
    slots[i] =
        tile_of(tiles, end[i]) * slots_per_tile + hash(end[i], 0x9E3779B97F4A7C15, slots_per_tile);
  }
}

// A slot has a bit for collapsed loops flying each way, one for any other link, and one for a
// second.
enum { OTHER = 64 };

static inline void hit(uint8_t *slot, uint8_t mark) {
  *slot |= mark | (*slot & mark & OTHER) << 1;
}

static inline bool crowded(uint8_t slot) {
  return slot & (slot - 1);
}

// A link ends where a cusp that follows it does. That is no collision, so it leaves no mark.
static inline uint8_t mark_of(Kind kind, Kind ahead) {
  uint8_t other = is_cusp(kind) | !is_cusp(ahead) ? OTHER : 0;
  return kind & COLLAPSED ? 1 << forward_mover(kind) : other;
}

static void look_ahead(const Network *network) {
  const Kind *restrict kind = network->kind;
  Kind *restrict ahead = network->ahead;
  const Index *restrict next = network->next;
  for (size_t i = 0, count = network->count; i < count; i++)
    ahead[i] = kind[next[i]];
}

// Returns how many links may meet another, having listed them in `suspects`.
static size_t sift_all(const Network *network, const uint32_t *restrict slots,
                       uint8_t *restrict sieve, Index *restrict suspects) {
  enum { BATCH = 256 }; // The marks are worked out in vectors.
  size_t count = network->count, kept = 0;
  for (size_t first = 0; first < count; first += BATCH) {
    uint8_t marks[BATCH];
    size_t size = count - first < BATCH ? count - first : BATCH;
    for (size_t k = 0; k < size; k++)
      marks[k] = mark_of(network->kind[first + k], network->ahead[first + k]);
#pragma GCC unroll 4
    for (size_t k = 0; k < size; k++)
      hit(&sieve[slots[first + k]], marks[k]);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    suspects[kept] = i;
    kept += crowded(sieve[slots[i]]);
  }
  return kept;
}

static size_t sift_again(Motion *motion, const Network *network, Index *suspects, size_t count) {
  uint32_t size = SLOTS_PER_LINK * count, *slots = room(&motion->slots, count * sizeof *slots);
  uint8_t *sieve = cleared(&motion->sieve, size);
  size_t kept = 0;
  for (size_t k = 0; k < count; k++) {
    Index i = suspects[k];
    slots[k] = hash(network->end[i], 0xD2E7470EE14C6C93, size);
    hit(&sieve[slots[k]], mark_of(network->kind[i], network->ahead[i]));
  }
  for (size_t k = 0; k < count; k++) {
    suspects[kept] = suspects[k];
    kept += crowded(sieve[slots[k]]);
  }
  return kept;
}

// Suspects count from 1 in `table`, which has the latest at each site, and `chain`, the one before.
static int64_t reconnect_suspects(Motion *motion, Network *network, const Index *suspects,
                                  size_t count) {
  uint32_t size = 2 * count + 1, *table = cleared(&motion->table, size * sizeof *table);
  uint32_t *chain = room(&motion->chain, count * sizeof *chain);
  for (size_t k = 0; k < count; k++) {
    Site site = network->end[suspects[k]];
    uint32_t place = hash(site, 0xCA5A826395121157, size);
    while (table[place] && network->end[suspects[table[place] - 1]] != site)
      place = place + 1 < size ? place + 1 : 0;
    chain[k] = table[place];
    table[place] = k + 1;
  }
  Index *meeting = room(&motion->meeting, count * sizeof *meeting);
  int64_t swaps = 0;
  for (size_t latest = count; latest; latest--) {
    size_t met = 0;
    for (uint32_t k = chain[latest - 1] ? latest : 0, before; k; k = before) {
      meeting[met++] = suspects[k - 1];
      before = chain[k - 1];
      chain[k - 1] = 0;
    }
    if (met)
      swaps += strings_reconnect(network, meeting, met) * owns(network, meeting[0]);
  }
  return swaps;
}

int64_t strings_motion_step(Motion *motion, Network *network) {
  size_t count = network->count, tiles = tile_count(network->tiles);
  uint32_t slots_per_tile = SLOTS_PER_LINK * count / tiles + 1;
  uint32_t *slots = room(&motion->slots, count * sizeof *slots);
  Index *suspects = room(&motion->suspects, count * sizeof *suspects);
  move(network, slots_per_tile, slots);
  look_ahead(network);
  count = sift_all(network, slots, cleared(&motion->sieve, tiles * slots_per_tile), suspects);
  count = sift_again(motion, network, suspects, count);
  network->age++;
  return reconnect_suspects(motion, network, suspects, count);
}
