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
  Post post = strings_post_open(network->comm);
  for (size_t k = 0; k < chosen->count; k++)
    post_count(&post, share_owner(&numbers, chosen->strands[k].head));
  Strand *asked = strings_post_outbox(&post, sizeof *asked);
  for (size_t k = 0; k < chosen->count; k++)
    asked[post_place(&post, share_owner(&numbers, chosen->strands[k].head))] = chosen->strands[k];
  asked = strings_post_send(&post, asked, sizeof *asked);

  NACRE_SCOPED int64_t *before = nacre_alloc(numbers.count + 1, sizeof *before);
  for (size_t k = 0; k < post.received; k++)
    before[asked[k].head - numbers.first + 1] = asked[k].links;
  for (int64_t i = 0; i < numbers.count; i++)
    before[i + 1] += before[i];
  int64_t earlier = *total = before[numbers.count];
  strings_sum_before(network->comm, &earlier, 1);
  strings_sum(network->comm, total, 1);

  int64_t *answers = nacre_alloc(post.received, sizeof *answers);
  for (size_t k = 0; k < post.received; k++)
    answers[k] = earlier + before[asked[k].head - numbers.first];
  answers = strings_post_reply(&post, answers, sizeof *answers);
  int64_t *starts = nacre_alloc(chosen->count, sizeof *starts);
  for (size_t k = 0; k < chosen->count; k++)
    starts[k] = answers[post_place(&post, share_owner(&numbers, chosen->strands[k].head))];
  free(asked);
  free(answers);
  strings_post_close(&post);
  return starts;
}

typedef struct {
  int64_t index;
  Entry entry;
} Letter;

// Counts the letters if there is no outbox yet.
static void address(const Network *network, const Strand *strand, int64_t start, const Share *share,
                    Post *post, Letter *outbox) {
  int64_t offset = strand->offset;
  for (Index k = 0, i = strand->start; k < strand->count; k++) {
    int rank = share_owner(share, start + offset);
    if (outbox) {
      outbox[post_place(post, rank)] = (Letter){
          start + offset,
          {translate(network, network->end[i], 1), network->kind[i], offset, strand->links}};
      i = network->next[i];
    } else {
      post_count(post, rank);
    }
    offset = offset + 1 < strand->links ? offset + 1 : 0;
  }
}

Sequence strings_sequence(const Network *network, int64_t fewest_links) {
  Chosen chosen = {fewest_links};
  strings_trace(network, true, choose, &chosen);
  int64_t total, *starts = find_starts(network, &chosen, &total);
  Share share = strings_share(network->comm, total);
  Post post = strings_post_open(network->comm);
  for (size_t k = 0; k < chosen.count; k++)
    address(network, &chosen.strands[k], starts[k], &share, &post, NULL);
  Letter *letters = strings_post_outbox(&post, sizeof *letters);
  for (size_t k = 0; k < chosen.count; k++)
    address(network, &chosen.strands[k], starts[k], &share, &post, letters);
  free(starts);
  free(chosen.strands);
  letters = strings_post_send(&post, letters, sizeof *letters);
  Entry *entries = nacre_alloc(share.count, sizeof *entries);
  for (size_t k = 0; k < post.received; k++)
    entries[letters[k].index - share.first] = letters[k].entry;
  free(letters);
  strings_post_close(&post);
  return (Sequence){network->comm, share, entries};
}
