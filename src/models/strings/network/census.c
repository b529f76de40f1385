#include "models/strings/network/census.h"

#include "models/strings/network/trace.h"

typedef struct {
  int64_t long_links;
  Census census;
} Count;

static void count_strand(void *context, const Strand *strand) {
  Count *count = context;
  Census *census = &count->census;
  bool has_head = !strand->offset || strand->offset + strand->count > strand->links;
  census->links += strand->count;
  census->strings += has_head;
  if (strand->links >= count->long_links) {
    census->long_links += strand->count;
    census->long_strings += has_head;
  } else {
    int octave = 63 - __builtin_clzll(strand->links);
    census->loop_links[octave] += strand->count;
    census->loops[octave] += has_head;
  }
}

Census strings_census(const Network *network, int64_t long_links) {
  Count count = {long_links};
  strings_trace(network, false, count_strand, &count);
  int64_t speeds = 0;
  for (size_t i = 0; i < network->count; i++) {
    Kind kind = network->kind[i];
    speeds += owns(network, i) * ((forward_mover(kind) != backward_mover(kind)) + IS_CUSP(kind));
  }
  count.census.twice_squared_speed = speeds;
  strings_sum(network->comm, (int64_t *)&count.census, sizeof(Census) / sizeof(int64_t));
  return count.census;
}
