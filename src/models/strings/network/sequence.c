#include "models/strings/network/sequence.h"

#include "models/strings/network/trace.h"
#include "nacre/text.h"

#include <stdlib.h>

typedef struct {
  int64_t fewest_links;
  size_t count;
  Strand *strands;
} Chosen;

static void choose(void *context, const Strand *strand) {
  Chosen *chosen = context;
  if (strand->links >= chosen->fewest_links)
    NACRE_APPEND(chosen->strands, chosen->count) = *strand;
}

// Collective. Where each strand's string starts in the sequence. The rank with the share of numbers
// that holds a head adds up the strings before it.
static int64_t *find_starts(const Network *network, const Chosen *chosen, int64_t *total) {
  Share numbers = strings_share(network->comm, network->total);
  Exchange exchange = strings_exchange_open(network->comm);
  for (size_t k = 0; k < chosen->count; k++)
    exchange_count(&exchange, share_owner(&numbers, chosen->strands[k].head));
  Strand *asked = strings_exchange_outbox(&exchange, sizeof *asked);
  for (size_t k = 0; k < chosen->count; k++)
    asked[exchange_place(&exchange, share_owner(&numbers, chosen->strands[k].head))] =
        chosen->strands[k];
  asked = strings_exchange_send(&exchange, asked, sizeof *asked);

  NACRE_SCOPED int64_t *before = nacre_alloc(numbers.count + 1, sizeof *before);
  for (size_t k = 0; k < exchange.received; k++)
    before[asked[k].head - numbers.first + 1] = asked[k].links;
  for (int64_t i = 0; i < numbers.count; i++)
    before[i + 1] += before[i];
  int64_t earlier = *total = before[numbers.count];
  strings_sum_before(network->comm, &earlier, 1);
  strings_sum(network->comm, total, 1);

  int64_t *answers = nacre_alloc(exchange.received, sizeof *answers);
  for (size_t k = 0; k < exchange.received; k++)
    answers[k] = earlier + before[asked[k].head - numbers.first];
  answers = strings_exchange_reply(&exchange, answers, sizeof *answers);
  int64_t *starts = nacre_alloc(chosen->count, sizeof *starts);
  for (size_t k = 0; k < chosen->count; k++)
    starts[k] = answers[exchange_place(&exchange, share_owner(&numbers, chosen->strands[k].head))];
  free(asked);
  free(answers);
  strings_exchange_close(&exchange);
  return starts;
}

typedef struct {
  int64_t index;
  Entry entry;
} PlacedEntry;

// Puts a strand's entries in the outbox, or only counts them if that is NULL.
static void pack_strand(const Network *network, const Strand *strand, int64_t start,
                        const Share *share, Exchange *exchange, PlacedEntry *outbox) {
  int64_t offset = strand->offset;
  for (Index k = 0, i = strand->start; k < strand->count; k++) {
    int rank = share_owner(share, start + offset);
    if (outbox) {
      outbox[exchange_place(exchange, rank)] = (PlacedEntry){
          start + offset,
          {translate(network, network->end[i], 1), network->kind[i], offset, strand->links}};
      i = network->next[i];
    } else {
      exchange_count(exchange, rank);
    }
    offset = offset + 1 < strand->links ? offset + 1 : 0;
  }
}

Sequence strings_sequence(const Network *network, int64_t fewest_links) {
  Chosen chosen = {fewest_links};
  strings_trace(network, true, choose, &chosen);
  int64_t total, *starts = find_starts(network, &chosen, &total);
  Share share = strings_share(network->comm, total);
  Exchange exchange = strings_exchange_open(network->comm);
  for (size_t k = 0; k < chosen.count; k++)
    pack_strand(network, &chosen.strands[k], starts[k], &share, &exchange, NULL);
  PlacedEntry *placed = strings_exchange_outbox(&exchange, sizeof *placed);
  for (size_t k = 0; k < chosen.count; k++)
    pack_strand(network, &chosen.strands[k], starts[k], &share, &exchange, placed);
  free(starts);
  free(chosen.strands);
  placed = strings_exchange_send(&exchange, placed, sizeof *placed);
  Entry *entries = nacre_alloc(share.count, sizeof *entries);
  for (size_t k = 0; k < exchange.received; k++)
    entries[placed[k].index - share.first] = placed[k].entry;
  free(placed);
  strings_exchange_close(&exchange);
  return (Sequence){network->comm, share, entries};
}
