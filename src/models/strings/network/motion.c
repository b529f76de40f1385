// Most ends meet no other, so the search is a sieve. Each end is hashed to a slot in its tile's
// part of a small table, which keeps the work in cache. Only those that share a slot are compared.
#include "models/strings/network/motion.h"

#include "models/strings/network/reconnect.h"

enum { SLOTS_PER_LINK = 4, SLOTS_PER_GROUP = 8 };
enum { SLOTS, SIEVE, SUSPECTS, RECONNECTING, BUFFERS = RECONNECTING + RECONNECT_BUFFERS };

struct Motion {
  Buffer work[BUFFERS];
};

Motion *strings_motion_create(void) {
  return nacre_alloc(1, sizeof(Motion));
}

void strings_motion_destroy(Motion *motion) {
  for (int k = 0; k < BUFFERS; k++)
    free(motion->work[k].items);
  free(motion);
}

// From 0 to size - 1.
static inline uint32_t hash(Site site, uint32_t size) {
  return (site * HASH_MULTIPLIER >> 32) * size >> 32;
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
    Site x = COORDINATE(end[i], b >> 1);
    Site up = x == last ? 0 : x + 1, down = x == 0 ? last : x - 1;
    end[i] ^= (x ^ (b & 1 ? down : up)) << shift;
    kind[i] = (kind[i] & ~kind_of(0, 7)) | kind_of(0, (int)b);
    slots[i] = tile_of(tiles, end[i]) * slots_per_tile + hash(end[i], slots_per_tile);
  }
}

// A slot has a bit for the flights in each direction, one for any other link, and one for a second
// such.
enum { OTHER = 64 };

static inline void hit(uint8_t *slot, uint8_t mark) {
  *slot |= mark | (*slot & mark & OTHER) << 1;
}

static inline bool crowded(uint8_t slot) {
  return slot & (slot - 1);
}

// A link ends where a cusp that follows it does. That is no collision, so it leaves no mark.
static inline uint8_t mark_of(Kind kind, Kind ahead) {
  uint8_t other = (IS_CUSP(kind) | !IS_CUSP(ahead)) ? OTHER : 0;
  return IN_FLIGHT(kind, ahead) ? 1 << forward_mover(kind) : other;
}

static void look_ahead(const Network *network, size_t first, size_t end) {
  const Kind *restrict kind = network->kind;
  Kind *restrict ahead = network->ahead;
  const Index *restrict next = network->next;
#pragma GCC unroll 4
  for (size_t i = first; i < end; i++)
    ahead[i] = kind[next[i]];
}

// Brings `ahead` up to date. Returns how many links may meet another, having listed them in
// `suspects`.
static size_t sift(const Network *network, const uint32_t *restrict slots, uint8_t *restrict sieve,
                   Index *restrict suspects) {
  enum { BATCH = 256 }; // The marks are worked out in vectors.
  size_t count = network->count, kept = 0;
  for (size_t first = 0; first < count; first += BATCH) {
    uint8_t marks[BATCH];
    size_t size = count - first < BATCH ? count - first : BATCH;
    look_ahead(network, first, first + size);
    for (size_t k = 0; k < size; k++)
      marks[k] = mark_of(network->kind[first + k], network->ahead[first + k]);
#pragma GCC unroll 4
    for (size_t k = 0; k < size; k++) {
      __builtin_prefetch(&sieve[slots[first + k + PREFETCH_DISTANCE]], 1);
      hit(&sieve[slots[first + k]], marks[k]);
    }
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(&sieve[slots[i + PREFETCH_DISTANCE]]);
    suspects[kept] = i;
    kept += crowded(sieve[slots[i]]);
  }
  return kept;
}

int64_t strings_motion_step(Motion *motion, Network *network) {
  Buffer *work = motion->work;
  size_t count = network->count, tiles = tile_count(network->tiles);
  uint32_t slots_per_tile = SLOTS_PER_LINK * count / tiles + 1;
  uint32_t *slots = reserve(&work[SLOTS], count * sizeof *slots);
  Index *links = reserve(&work[SUSPECTS], count * sizeof *links);
  move(network, slots_per_tile, slots);
  count = sift(network, slots, cleared(&work[SIEVE], tiles * slots_per_tile), links);
  for (size_t k = 0; k < count; k++)
    slots[k] = slots[links[k]] / SLOTS_PER_GROUP;
  network->age++;
  Suspects suspects = {count, tiles * slots_per_tile / SLOTS_PER_GROUP + 1, links, slots};
  return strings_reconnect(network, suspects, work + RECONNECTING);
}
