// Strands that leave the block are joined up by pointer jumping: each learns of a window of the
// string ahead of it, which doubles with every exchange.
#include "models/strings/network/trace.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>

// An open strand, by its rank and the number of its first link.
typedef struct {
  int64_t rank, number;
} Address;

typedef struct {
  Address self, beyond, holder; // This strand, the one after the window, and the one with the head.
  int64_t span;                 // Links in the window.
  int64_t head, to_head; // The lowest number in the window, and how far ahead it first comes.
  int64_t links;         // In the string, once the holder has worked that out.
  Index start, count;
} Window;

enum { FOREIGN, WAITING, FOLLOWS };

// Follows the links from `start` that have not been visited, and gives where they lead.
static inline Strand follow(const Network *network, uint8_t *state, Index start, bool named,
                            Index *after) {
  Strand strand = {start, 0, INT64_MAX};
  const Index *next = network->next;
  Index i = start;
  for (; state[i]; i = next[i], strand.count++) {
    state[i] = FOREIGN;
    bool lower = named && network->number[i] < strand.head;
    strand.head = lower ? network->number[i] : strand.head;
    strand.offset = lower ? strand.count : strand.offset;
  }
  *after = i;
  return strand; // Its offset is, for now, that of the head after the start.
}

static int compare_windows(const void *a, const void *b) {
  int64_t one = ((const Window *)a)->self.number, other = ((const Window *)b)->self.number;
  return (one > other) - (one < other);
}

// In the order of their addresses.
static Window *open_strands(const Network *network, uint8_t *state, size_t *count) {
  for (size_t i = 0; i < network->count; i++)
    state[network->next[i]] |= state[i] && state[network->next[i]] ? FOLLOWS : 0;
  Window *windows = NULL;
  for (size_t i = 0; i < network->count; i++)
    if (state[i] == WAITING) {
      Index after;
      Strand strand = follow(network, state, i, true, &after);
      Link beyond = link_at(network, after);
      Address self = {nacre_rank(network->comm), network->number[i]};
      NACRE_APPEND(windows, *count) =
          (Window){self,        {strings_box_owner(&network->box, beyond.end), beyond.number},
                   self,        strand.count,
                   strand.head, strand.offset,
                   0,           i,
                   strand.count};
    }
  if (windows)
    qsort(windows, *count, sizeof *windows, compare_windows);
  return windows;
}

// Collective. For each window, a copy of the one at its address.
static Window *fetch(MPI_Comm comm, const Window *windows, const Address *addresses, size_t count) {
  Exchange exchange = strings_exchange_open(comm);
  for (size_t k = 0; k < count; k++)
    exchange_count(&exchange, (int)addresses[k].rank);
  Address *asked = strings_exchange_outbox(&exchange, sizeof *asked);
  for (size_t k = 0; k < count; k++)
    asked[exchange_place(&exchange, (int)addresses[k].rank)] = addresses[k];
  asked = strings_exchange_send(&exchange, asked, sizeof *asked);
  Window *answers = nacre_alloc(exchange.received, sizeof *answers);
  for (size_t k = 0; k < exchange.received; k++) {
    const Window *found =
        count ? bsearch(&(Window){asked[k]}, windows, count, sizeof *windows, compare_windows)
              : NULL;
    if (!found)
      nacre_abort("bug: a string breaks off before link %lld", (long long)asked[k].number);
    answers[k] = *found;
  }
  answers = strings_exchange_reply(&exchange, answers, sizeof *answers);
  Window *fetched = nacre_alloc(count, sizeof *fetched);
  for (size_t k = 0; k < count; k++)
    fetched[k] = answers[exchange_place(&exchange, (int)addresses[k].rank)];
  free(asked);
  free(answers);
  strings_exchange_close(&exchange);
  return fetched;
}

// Collective. Doubles every window. Once that finds no lower head anywhere, all have the true one.
static bool widen(MPI_Comm comm, Window *windows, size_t count) {
  NACRE_SCOPED Address *addresses = nacre_alloc(count, sizeof *addresses);
  for (size_t k = 0; k < count; k++)
    addresses[k] = windows[k].beyond;
  NACRE_SCOPED Window *beyond = fetch(comm, windows, addresses, count);
  int64_t changes = 0;
  for (size_t k = 0; k < count; k++) {
    Window *window = &windows[k];
    if (beyond[k].head < window->head) {
      window->head = beyond[k].head;
      window->to_head = window->span + beyond[k].to_head;
      window->holder = beyond[k].holder;
      changes++;
    }
    window->span += beyond[k].span;
    window->beyond = beyond[k].beyond;
  }
  strings_sum(comm, &changes, 1);
  return changes;
}

// Collective. Gives each window the length of its string.
static void join_up(MPI_Comm comm, Window *windows, size_t count) {
  NACRE_SCOPED Address *addresses = nacre_alloc(count, sizeof *addresses);
  for (size_t k = 0; k < count; k++)
    addresses[k] = windows[k].beyond;
  while (widen(comm, windows, count))
    ;
  NACRE_SCOPED Window *successors = fetch(comm, windows, addresses, count);
  for (size_t k = 0; k < count; k++) {
    windows[k].links = windows[k].count + successors[k].to_head - windows[k].to_head;
    addresses[k] = windows[k].holder;
  }
  NACRE_SCOPED Window *holders = fetch(comm, windows, addresses, count);
  for (size_t k = 0; k < count; k++)
    windows[k].links = holders[k].links;
}

void strings_trace(const Network *network, bool named,
                   void (*visit)(void *context, const Strand *strand), void *context) {
  NACRE_SCOPED uint8_t *state = nacre_alloc(network->count, 1);
  for (size_t i = 0; i < network->count; i++)
    state[i] = owns(network, i) ? WAITING : FOREIGN;
  size_t count = 0;
  NACRE_SCOPED Window *windows =
      nacre_ranks(network->comm) > 1 ? open_strands(network, state, &count) : NULL;
  join_up(network->comm, windows, count);
  for (const Window *open = windows; count--; open++)
    visit(context, &(Strand){open->start, open->count, open->head,
                             open->to_head ? open->links - open->to_head : 0, open->links});
  for (size_t i = 0; i < network->count; i++)
    if (state[i]) {
      Strand loop = follow(network, state, i, named, &(Index){0});
      loop.links = loop.count;
      loop.offset = loop.offset ? loop.links - loop.offset : 0;
      visit(context, &loop);
    }
}
