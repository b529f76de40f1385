#include "models/strings/network/network.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Marks a successor that is known only by its number, as yet.
static const Index UNJOINED = UINT32_MAX;

Network *strings_network_create(MPI_Comm comm, Box box) {
  Network *network = nacre_alloc(1, sizeof *network);
  *network = (Network){comm, box};
  // A cell starts with about one segment. The tiles hold about a thousand links.
  double sites_per_link = 8.0 * box.links_per_segment * box.links_per_segment;
  network->tiles.shift = (int)round(log2(1024 * sites_per_link) / 3);
  for (int axis = 0, rest = nacre_rank(comm); axis < 3; rest /= box.parts[axis++]) {
    int block = rest % box.parts[axis], start = block_start(&box, axis, block);
    network->width[axis] = block_start(&box, axis, block + 1) - start;
    network->low[axis] = box.parts[axis] > 1 ? box.halo + box.lone_steps : 0;
    network->origin[axis] = wrap(start - network->low[axis], box.side);
    int reach = (int)fmin(box.side, network->width[axis] + 2 * network->low[axis]);
    network->tiles.counts[axis] = ((reach - 1) >> network->tiles.shift) + 1;
  }
  return network;
}

void strings_network_destroy(Network *network) {
  free(network->end);
  free(network->kind);
  free(network->ahead);
  free(network->next);
  free(network->number);
  free(network);
}

// Collective. Sends each link to the ranks that need it, apart from `except`.
static Link *distribute(const Network *network, Link *links, size_t *count, int except) {
  Exchange exchange = strings_exchange_open(network->comm);
  Link *outbox = NULL;
  for (int pass = 0, ranks[8]; pass < 2; pass++) {
    for (size_t i = 0; i < *count; i++)
      for (int k = strings_box_holders(&network->box, links[i].end, ranks); k--;)
        if (ranks[k] != except && pass)
          outbox[exchange_place(&exchange, ranks[k])] = links[i];
        else if (ranks[k] != except)
          exchange_count(&exchange, ranks[k]);
    if (!pass)
      outbox = strings_exchange_outbox(&exchange, sizeof *outbox);
  }
  Link *inbox = strings_exchange_send(&exchange, outbox, sizeof *outbox);
  *count = exchange.received;
  strings_exchange_close(&exchange);
  return inbox;
}

static void *enlarged(void *items, size_t count, size_t capacity, size_t size) {
  void *larger = nacre_alloc(capacity, size);
  if (count)
    memcpy(larger, items, count * size);
  free(items);
  return larger;
}

static void append(Network *network, const Link *links, size_t count) {
  size_t had = network->count;
  network->count = had + count;
  if (network->count >= MOST_LINKS_PER_RANK)
    nacre_abort("over 2^%d links have come to one rank: resume on more ranks", INDEX_BITS);
  if (network->count >= network->capacity) {
    size_t capacity = network->capacity = network->count + network->count / 16 + 1;
    network->end = enlarged(network->end, had, capacity, sizeof(Site));
    network->kind = enlarged(network->kind, had, capacity, sizeof(Kind));
    network->ahead = enlarged(network->ahead, 0, capacity, sizeof(Kind));
    network->next = enlarged(network->next, had, capacity, sizeof(Index));
    network->number = enlarged(network->number, had, capacity, sizeof(int64_t));
  }
  for (size_t k = 0; k < count; k++) {
    network->end[had + k] = translate(network, links[k].end, -1);
    network->kind[had + k] = links[k].kind;
    network->next[had + k] = UNJOINED;
    network->number[had + k] = links[k].number;
  }
}

// Links that may be looked for by number: where they are, and what they were sent as.
typedef struct {
  size_t count;
  Link *links;
  Index *indices;
} LinkList;

// The place of `number` in an open-addressed table, or else of the gap where it belongs. Runs of
// numbers stay together, since a link's successor usually has the next one.
static size_t look_up(const Network *network, const Index *table, int bits, int64_t number) {
  size_t place = ((uint64_t)(number >> 4) * HASH_MULTIPLIER >> (64 - bits)) ^ (number & 15);
  while (table[place] != UNJOINED && network->number[table[place]] != number)
    place = (place + 17) & (((size_t)1 << bits) - 1);
  return place;
}

static void join(Network *network, const LinkList lists[2]) {
  int bits = (int)ceil(log2(16 + 2 * (double)(lists[0].count + lists[1].count)));
  NACRE_SCOPED Index *table = nacre_alloc((size_t)1 << bits, sizeof *table);
  memset(table, 0xff, sizeof *table << bits);
  for (const LinkList *list = lists; list < lists + 2; list++)
    for (size_t k = 0; k < list->count; k++)
      table[look_up(network, table, bits, list->links[k].number)] = list->indices[k];
  for (const LinkList *list = lists; list < lists + 2; list++)
    for (size_t k = 0; k < list->count; k++) {
      Index i = list->indices[k];
      if (network->next[i] == UNJOINED) {
        Index found = table[look_up(network, table, bits, list->links[k].next)];
        network->next[i] = found == UNJOINED ? i : found;
      }
    }
}

// Moves element i to places[i], through `spare`. A place of `count` drops it.
static inline void permute(void *items, size_t size, const Index *places, size_t had, size_t count,
                           void *spare) {
  for (size_t i = 0; i < had; i++)
    memcpy((char *)spare + places[i] * size, (char *)items + i * size, size);
  memcpy(items, spare, count * size);
}

// Sorts by tile, and drops the stale copies: those not owned among the first `old` links.
static void sort_by_tile(Network *network, size_t old) {
  size_t had = network->count, tiles = tile_count(network->tiles);
  NACRE_SCOPED Index *places = nacre_alloc(had, sizeof *places);
  NACRE_SCOPED Index *starts = nacre_alloc(tiles + 2, sizeof *starts);
  for (size_t i = 0; i < had; i++)
    places[i] = i >= old || owns(network, i) ? tile_of(network->tiles, network->end[i]) : tiles;
  for (size_t i = 0; i < had; i++)
    starts[places[i] + 1]++;
  for (size_t tile = 0; tile < tiles; tile++)
    starts[tile + 1] += starts[tile];
  size_t count = network->count = starts[tiles];
  for (size_t i = 0; i < had; i++)
    places[i] = places[i] < tiles ? starts[places[i]]++ : count;
  for (size_t i = 0; i < had; i++)
    network->next[i] = places[network->next[i]];
  NACRE_SCOPED void *spare = nacre_alloc(count + 1, sizeof(Site));
  permute(network->end, sizeof(Site), places, had, count, spare);
  permute(network->kind, sizeof(Kind), places, had, count, spare);
  permute(network->next, sizeof(Index), places, had, count, spare);
  permute(network->number, sizeof(int64_t), places, had, count, spare);
  for (size_t i = 0; i < count; i++)
    network->ahead[i] = network->kind[network->next[i]];
}

// Takes over both lists. The first is already here, and the second has no indices yet.
static void merge(Network *network, LinkList kept, LinkList arrived) {
  size_t old = network->count;
  append(network, arrived.links, arrived.count);
  arrived.indices = nacre_alloc(arrived.count, sizeof(Index));
  for (size_t k = 0; k < arrived.count; k++)
    arrived.indices[k] = old + k;
  join(network, (LinkList[]){kept, arrived});
  free(kept.links);
  free(kept.indices);
  free(arrived.links);
  free(arrived.indices);
  sort_by_tile(network, old);
  network->age = 0;
}

void strings_network_fill(Network *network, Link *links, size_t count) {
  network->total = (int64_t)count;
  strings_sum(network->comm, &network->total, 1);
  Link *arrived = distribute(network, links, &count, -1);
  free(links);
  merge(network, (LinkList){0}, (LinkList){count, arrived});
}

void strings_network_regroup(Network *network) {
  LinkList rim = {0};
  for (size_t i = 0; i < network->count; i++)
    if (!within_block(network, network->end[i], network->box.halo) && owns(network, i))
      NACRE_APPEND(rim.indices, rim.count) = i;
  rim.links = nacre_alloc(rim.count, sizeof(Link));
  for (size_t k = 0; k < rim.count; k++) {
    Index i = rim.indices[k];
    rim.links[k] = link_at(network, i);
    if (!owns(network, network->next[i]))
      network->next[i] = UNJOINED;
  }
  size_t count = rim.count;
  Link *arrived = distribute(network, rim.links, &count, nacre_rank(network->comm));
  merge(network, rim, (LinkList){count, arrived});
}
