// A quarter of the links are caught in knots of tiny loops, which reconnect at every step in ways
// that no processor can predict. So groups of equal size are reconnected side by side in vectors,
// without branches.
#include "models/strings/network/reconnect.h"

#include "simd/vector.h"

typedef int64_t Lanes __attribute__((vector_size(NACRE_VECTOR_BYTES), may_alias));

enum { GROUPS, HEADS, RANKS, KEYS, BATCHES, SCRATCH };

// A batch has a group in each lane, and a row of keys for each link in those.
typedef struct {
  size_t count;
  int64_t *keys;
  uint32_t *sizes;
} Batches;

// Keys sort as the links' numbers do.
static inline int64_t key_of(const Network *network, Index i) {
  return network->number[i] << INDEX_BITS | i;
}

#define INDEX_OF(key) ((key) & (MOST_LINKS_PER_RANK - 1))

static Batches fill_batches(const Network *network, Suspects suspects, Buffer *work) {
  // First the size of each group, and then where its first key goes.
  uint32_t *groups = cleared(&work[GROUPS], suspects.groups * sizeof *groups), largest = 0;
  uint32_t *heads = reserve(&work[HEADS], suspects.count * sizeof *heads);
  uint32_t *ranks = reserve(&work[RANKS], suspects.count * sizeof *ranks);
  size_t filled = 0, used = 0;
  for (size_t k = 0; k < suspects.count; k++) {
    __builtin_prefetch(&groups[suspects.group[k + PREFETCH_DISTANCE]], 1);
    uint32_t rank = ranks[k] = groups[suspects.group[k]]++;
    heads[filled] = suspects.group[k];
    filled += !rank;
    largest = rank < largest ? largest : rank + 1;
  }
  Batches batches = {.sizes = reserve(&work[BATCHES], filled * sizeof *batches.sizes)};
  uint32_t *open = cleared(&work[SCRATCH], (largest + 1) * sizeof *open); // By size.
  for (size_t k = 0; k < filled; k++) {
    uint32_t size = groups[heads[k]];
    if (open[size] % LANES == 0) {
      open[size] = used;
      used += (size_t)size * LANES;
      batches.sizes[batches.count++] = size;
    }
    groups[heads[k]] = open[size]++;
  }
  batches.keys = reserve(&work[KEYS], used * sizeof *batches.keys);
  for (size_t k = 0; k < suspects.count; k++) {
    __builtin_prefetch(&groups[suspects.group[k + PREFETCH_DISTANCE]]);
    __builtin_prefetch(&network->number[suspects.links[k + PREFETCH_DISTANCE]]);
    batches.keys[groups[suspects.group[k]] + ranks[k] * LANES] = key_of(network, suspects.links[k]);
  }
  // Empty lanes get the spare link.
  network->next[network->count] = network->count; // So that it collides with nothing.
  for (size_t size = 1; size <= largest; size++)
    for (size_t place = open[size]; place % LANES; place++)
      for (size_t rank = 0; rank < size; rank++)
        batches.keys[place + rank * LANES] = (int64_t)network->count;
  return batches;
}

static inline void swap_where(Lanes mask, Lanes *one, Lanes *other) {
  Lanes difference = (*one ^ *other) & mask;
  *one ^= difference, *other ^= difference;
}

static void sort_keys(Lanes *keys, size_t size) {
  for (size_t k = 0; k < size; k++) {
    Lanes least = keys[k];
    for (size_t m = k + 1; m < size; m++)
      swap_where(keys[m] < least, &least, &keys[m]);
    keys[k] = least;
  }
}

typedef struct {
  Lanes link, next, end;
  Lanes flight; // The same only for links in flight the same way.
} Row;

static inline Row row_of(const Network *network, Lanes keys) {
  Row row = {INDEX_OF(keys)};
  Lanes kind = {0}, ahead = {0};
#pragma GCC unroll 8
  for (int lane = 0; lane < LANES; lane++) {
    row.next[lane] = network->next[row.link[lane]];
    row.end[lane] = (int64_t)network->end[row.link[lane]];
    kind[lane] = network->kind[row.link[lane]];
    ahead[lane] = network->ahead[row.link[lane]];
  }
  Lanes flying = IN_FLIGHT(kind, ahead);
  row.flight = (flying & kind) | (~flying & ~row.link);
  return row;
}

// Neighbours on a string meet at every cusp, which is no collision.
static inline Lanes collide(const Row *one, const Row *other) {
  return (one->end == other->end) & (one->next != other->link) & (other->next != one->link) &
         (one->flight != other->flight);
}

// In the order of their numbers, each link swaps successors with the first later one that it
// collides with. Returns the swaps in this rank's block.
static Lanes reconnect_batch(Network *network, const Lanes *keys, size_t size, Row *rows) {
  Lanes swapped = {0};
  for (size_t k = 0; k < size; k++)
    rows[k] = row_of(network, keys[k]);
  for (size_t k = 0; k < size; k++) {
    Row row = rows[k];
    Lanes waiting = ~(Lanes){0};
    for (Row *other = rows + k + 1; other < rows + size; other++) {
      Lanes swap = waiting & collide(&row, other);
      swap_where(swap, &row.next, &other->next);
      waiting ^= swap;
    }
    Index *next = network->next;
    Kind *ahead = network->ahead;
    const Kind *kind = network->kind;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
      next[row.link[lane]] = row.next[lane];
      ahead[row.link[lane]] = kind[row.next[lane]];
    }
    Lanes counted = ~waiting;
    for (int axis = 0; axis < 3; axis++) {
      Lanes x = COORDINATE(row.end, axis) - network->low[axis];
      counted &= (x >= 0) & (x < network->width[axis]);
    }
    swapped -= counted;
  }
  return swapped;
}

int64_t strings_reconnect(Network *network, Suspects suspects, Buffer work[RECONNECT_BUFFERS]) {
  Batches batches = fill_batches(network, suspects, work);
  Lanes *keys = (Lanes *)batches.keys, swapped = {0};
  for (size_t k = 0; k < batches.count; keys += batches.sizes[k++]) {
    size_t size = batches.sizes[k];
    for (size_t m = 0; m < size * LANES; m++) {
      Index later = INDEX_OF(((int64_t *)keys)[m + PREFETCH_DISTANCE]);
      __builtin_prefetch(&network->end[later]);
      __builtin_prefetch(&network->next[later]);
    }
    sort_keys(keys, size);
    swapped += reconnect_batch(network, keys, size, reserve(&work[SCRATCH], size * sizeof(Row)));
  }
  int64_t swaps = 0;
  for (int lane = 0; lane < LANES; lane++)
    swaps += swapped[lane];
  return swaps;
}
