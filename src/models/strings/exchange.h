// Items sent to any ranks, and the answers to them. Each pattern serves once, so this takes half
// the time that a PetscSF does with its set-up.
//
//   Exchange exchange = strings_exchange_open(comm);
//   for (each item) exchange_count(&exchange, its rank);
//   Item *outbox = strings_exchange_outbox(&exchange, sizeof(Item));
//   for (each item) outbox[exchange_place(&exchange, its rank)] = item;
//   Item *inbox = strings_exchange_send(&exchange, outbox, sizeof(Item));
//   strings_exchange_close(&exchange);
#pragma once

#include "nacre/base.h"

#include <mpi.h>

typedef struct {
  MPI_Comm comm;
  int ranks;
  size_t sent, received;
  int *counts, *starts, *places, *received_counts, *received_starts; // By rank.
} Exchange;

Exchange strings_exchange_open(MPI_Comm comm);
void strings_exchange_close(Exchange *exchange);

static inline void exchange_count(Exchange *exchange, int rank) {
  exchange->counts[rank]++;
}

// Collective. Room for the items counted.
void *strings_exchange_outbox(Exchange *exchange, size_t size);

static inline int exchange_place(Exchange *exchange, int rank) {
  return exchange->places[rank]++;
}

// Collective. Takes over the outbox, and returns the `received` items, to be released with free().
void *strings_exchange_send(Exchange *exchange, void *outbox, size_t size);

// Collective. Takes over an answer for each item received, and returns those to the items sent.
// Going through the items once more with exchange_place finds each one's.
void *strings_exchange_reply(Exchange *exchange, void *answers, size_t size);

// Collective. Every rank's few items, in the order of the ranks. `count` changes to the total.
void *strings_gather(MPI_Comm comm, const void *items, size_t *count, size_t size);

// A long array spread over the ranks in equal shares, apart from the last.
typedef struct {
  int64_t total, each, first, count; // This rank has `count` elements from `first`.
} Share;

Share strings_share(MPI_Comm comm, int64_t total);

static inline int share_owner(const Share *share, int64_t index) {
  return share->each >= share->total ? 0 : (int)(index / share->each);
}

// Collective. Replaces each value with its sum over the ranks: all, or those before this one.
void strings_sum(MPI_Comm comm, int64_t *values, int count);
void strings_sum_before(MPI_Comm comm, int64_t *values, int count);
