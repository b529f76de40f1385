// Items sent to any ranks, and the answers to them.
//
//   Post post = strings_post_open(comm);
//   for (each item) post_count(&post, its rank);
//   Item *outbox = strings_post_outbox(&post, sizeof(Item));
//   for (each item) outbox[post_place(&post, its rank)] = item;
//   Item *inbox = strings_post_send(&post, outbox, sizeof(Item));
//   strings_post_close(&post);
#pragma once

#include "nacre/base.h"

#include <mpi.h>

typedef struct {
  MPI_Comm comm;
  int ranks;
  size_t sent, received;
  int *counts, *starts, *places, *received_counts, *received_starts; // By rank.
} Post;

Post strings_post_open(MPI_Comm comm);
void strings_post_close(Post *post);

static inline void post_count(Post *post, int rank) {
  post->counts[rank]++;
}

// Collective. Room for the items counted.
void *strings_post_outbox(Post *post, size_t size);

static inline int post_place(Post *post, int rank) {
  return post->places[rank]++;
}

// Collective. Takes over the outbox, and returns the `received` items, to be released with free().
void *strings_post_send(Post *post, void *outbox, size_t size);

// Collective. Takes over an answer for each item received, and returns those to the items sent.
// Going through the items once more with post_place finds each one's.
void *strings_post_reply(Post *post, void *answers, size_t size);

// Collective. Every rank's few items, in the order of the ranks. `count` changes to the total.
void *strings_gather(MPI_Comm comm, const void *items, size_t *count, size_t size);

// A long array dealt to the ranks in equal shares, apart from the last.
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
