#include "models/strings/exchange.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

Exchange strings_exchange_open(MPI_Comm comm) {
  int ranks = nacre_ranks(comm), *table = nacre_alloc(ranks, 5 * sizeof *table);
  return (Exchange){comm,
                    ranks,
                    0,
                    0,
                    table,
                    table + ranks,
                    table + 2 * ranks,
                    table + 3 * ranks,
                    table + 4 * ranks};
}

void strings_exchange_close(Exchange *exchange) {
  free(exchange->counts);
}

void *strings_exchange_outbox(Exchange *exchange, size_t size) {
  MPI_Alltoall(exchange->counts, 1, MPI_INT, exchange->received_counts, 1, MPI_INT, exchange->comm);
  for (int rank = 0; rank < exchange->ranks; rank++) {
    exchange->places[rank] = exchange->starts[rank] = nacre_int((int64_t)exchange->sent);
    exchange->received_starts[rank] = nacre_int((int64_t)exchange->received);
    exchange->sent += exchange->counts[rank];
    exchange->received += exchange->received_counts[rank];
  }
  return nacre_alloc(exchange->sent, size);
}

static void *all_to_all(Exchange *exchange, void *items, size_t size, bool back) {
  memcpy(exchange->places, exchange->starts, exchange->ranks * sizeof *exchange->places);
  if (exchange->ranks == 1)
    return items;
  void *arrived = nacre_alloc(back ? exchange->sent : exchange->received, size);
  const int *counts[] = {exchange->counts, exchange->received_counts};
  const int *starts[] = {exchange->starts, exchange->received_starts};
  MPI_Datatype type;
  MPI_Type_contiguous((int)size, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Alltoallv(items, counts[back], starts[back], type, arrived, counts[!back], starts[!back],
                type, exchange->comm);
  MPI_Type_free(&type);
  free(items);
  return arrived;
}

void *strings_exchange_send(Exchange *exchange, void *outbox, size_t size) {
  return all_to_all(exchange, outbox, size, false);
}

void *strings_exchange_reply(Exchange *exchange, void *answers, size_t size) {
  return all_to_all(exchange, answers, size, true);
}

void *strings_gather(MPI_Comm comm, const void *items, size_t *count, size_t size) {
  int ranks = nacre_ranks(comm), bytes = nacre_int((int64_t)(*count * size));
  NACRE_SCOPED int *sizes = nacre_alloc(ranks, sizeof *sizes);
  NACRE_SCOPED int *starts = nacre_alloc(ranks + 1, sizeof *starts);
  MPI_Allgather(&bytes, 1, MPI_INT, sizes, 1, MPI_INT, comm);
  for (int rank = 0; rank < ranks; rank++)
    starts[rank + 1] = nacre_int((int64_t)starts[rank] + sizes[rank]);
  void *all = nacre_alloc(starts[ranks], 1);
  MPI_Allgatherv(items, bytes, MPI_BYTE, all, sizes, starts, MPI_BYTE, comm);
  *count = starts[ranks] / size;
  return all;
}

Share strings_share(MPI_Comm comm, int64_t total) {
  int64_t each = (total + nacre_ranks(comm) - 1) / nacre_ranks(comm);
  int64_t first = nacre_least(each * nacre_rank(comm), total);
  return (Share){total, each, first, nacre_least(each, total - first)};
}

void strings_sum(MPI_Comm comm, int64_t *values, int count) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, comm);
}

void strings_sum_before(MPI_Comm comm, int64_t *values, int count) {
  MPI_Exscan(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, comm);
  if (!nacre_rank(comm))
    memset(values, 0, count * sizeof *values);
}
