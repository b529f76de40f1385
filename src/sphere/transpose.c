#include "sphere/transpose.h"

#include "nacre/base.h"
#include "nacre/team.h"
#include "sphere/cell.h"

#include <stdlib.h>

static void count_message(NacreTraffic *traffic, double bytes) {
  traffic->bytes += bytes;
  traffic->messages += bytes > 0;
}

static void list_batches(NacreModeTrade *trade, const NacreLayout *layout) {
  trade->first_row = nacre_alloc(layout->rows + 1, sizeof(int));
  for (int peer = 0; peer < layout->radial_ranks; peer++)
    for (int b = 0; b < nacre_layout_batches(layout, peer); b++)
      trade->first_row[trade->batches++] = nacre_layout_first_row(layout, peer) + b * layout->batch;
  trade->first_row[trade->batches] = layout->rows;
}

// A rank's own modes at its own radii are used where they lie, without a copy.
static void find_degrees(NacreModeTrade *trade, const NacreLayout *layout) {
  trade->degree_start = nacre_alloc(layout->sphere.lmax + 1, sizeof(char *));
  trade->degree_stride = nacre_alloc(layout->sphere.lmax + 1, sizeof(size_t));
  for (int peer = 0; peer < layout->radial_ranks; peer++) {
    char *start = peer == layout->radial_rank
                      ? trade->own + trade->own_start[peer] * trade->mode_bytes
                      : trade->others + trade->other_start[peer] * trade->mode_bytes;
    size_t stride = nacre_layout_modes(layout, peer, layout->order_rank) * trade->mode_bytes;
    for (int k = 0; k < nacre_layout_degree_count(layout, peer); k++) {
      int l = nacre_layout_degree(layout, peer, k);
      trade->degree_start[l] = start;
      trade->degree_stride[l] = stride;
      start += nacre_layout_modes_of_degree(layout, layout->order_rank, l) * trade->mode_bytes;
    }
  }
}

NacreModeTrade nacre_mode_trade_create(MPI_Comm comm, const NacreLayout *layout) {
  NacreModeTrade trade = {.mode_bytes = (size_t)NACRE_CELL_BYTES * layout->sphere.spectral_fields};
  int ranks = layout->radial_ranks, rank = layout->radial_rank;
  MPI_Comm_split(comm, layout->order_rank, rank, &trade.comm);
  MPI_Type_contiguous((int)trade.mode_bytes, MPI_BYTE, &trade.mode);
  MPI_Type_commit(&trade.mode);
  trade.own_modes = nacre_layout_modes(layout, rank, layout->order_rank);
  trade.own_count = nacre_alloc(4 * (size_t)ranks, sizeof(int));
  trade.own_start = trade.own_count + ranks;
  trade.other_count = trade.own_start + ranks;
  trade.other_start = trade.other_count + ranks;
  int64_t own = 0, others = 0;
  for (int peer = 0; peer < ranks; peer++) {
    int64_t sent = (int64_t)trade.own_modes * nacre_layout_batches(layout, peer);
    trade.own_start[peer] = nacre_int(own);
    trade.other_start[peer] = nacre_int(others);
    own += sent;
    if (peer == rank)
      continue;
    trade.own_count[peer] = nacre_int(sent);
    trade.other_count[peer] =
        nacre_int((int64_t)nacre_layout_modes(layout, peer, layout->order_rank) *
                  nacre_layout_batches(layout, rank));
    others += trade.other_count[peer];
  }
  trade.own = nacre_alloc(own, trade.mode_bytes);
  trade.others = nacre_alloc(others, trade.mode_bytes);
  list_batches(&trade, layout);
  find_degrees(&trade, layout);
  return trade;
}

void nacre_mode_trade_destroy(NacreModeTrade *trade) {
  MPI_Type_free(&trade->mode);
  MPI_Comm_free(&trade->comm);
  free(trade->own);
  free(trade->others);
  free(trade->first_row);
  free(trade->own_count);
  free(trade->degree_start);
  free(trade->degree_stride);
}

void nacre_mode_trade_run(NacreModeTrade *t, bool to_grid, NacreTraffic *traffic) {
  if (to_grid)
    MPI_Alltoallv(t->own, t->own_count, t->own_start, t->mode, t->others, t->other_count,
                  t->other_start, t->mode, t->comm);
  else
    MPI_Alltoallv(t->others, t->other_count, t->other_start, t->mode, t->own, t->own_count,
                  t->own_start, t->mode, t->comm);
  int ranks = nacre_ranks(t->comm);
  for (int peer = 0; peer < ranks; peer++)
    count_message(traffic, (double)t->mode_bytes * (to_grid ? t->own_count : t->other_count)[peer]);
}

// The entries of one hand's orders on another hand's rings, as they lie in either buffer.
static MPI_Datatype shared_entries(const NacreRingTrade *trade, const NacreLayout *layout,
                                   int order_hand, int ring_hand, bool by_order) {
  int hands = layout->order_ranks, bytes = NACRE_CELL_BYTES * layout->sphere.grid_fields;
  int orders = nacre_deal_count(layout->orders, order_hand, hands), count = 0;
  MPI_Aint *offsets =
      nacre_alloc(2 * (size_t)orders * (layout->rings / hands + 1), sizeof *offsets);
  for (int k = 0; k < 2 * orders; k++) {
    int order = nacre_deal_card(k / 2, order_hand, hands);
    MPI_Aint start = by_order ? trade->order_start[k] - trade->by_order
                              : trade->ring_start[2 * order + k % 2] - trade->by_ring;
    for (int j = 0; j < nacre_deal_count(layout->reach[order], ring_hand, hands); j++)
      offsets[count++] =
          start + (MPI_Aint)bytes * (by_order ? nacre_deal_card(j, ring_hand, hands) : j);
  }
  MPI_Datatype type;
  MPI_Type_create_hindexed_block(count, bytes, offsets, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  free(offsets);
  return type;
}

// A buffer for one hand's orders on one hand's rings. Of a single hand, that means all of them.
static char *create_buffer(const NacreLayout *layout, int order_hands, int ring_hands,
                           char ***starts) {
  int order_hand = layout->order_rank % order_hands, ring_hand = layout->order_rank % ring_hands;
  int lines = 2 * nacre_deal_count(layout->orders, order_hand, order_hands);
  size_t *first = nacre_alloc(lines + 1, sizeof *first);
  for (int k = 0; k < lines; k++) {
    int reach = layout->reach[nacre_deal_card(k / 2, order_hand, order_hands)];
    first[k + 1] = first[k] + nacre_deal_count(reach, ring_hand, ring_hands);
  }
  size_t bytes = (size_t)NACRE_CELL_BYTES * layout->sphere.grid_fields;
  char *buffer = nacre_alloc(first[lines], bytes);
  *starts = nacre_alloc(lines, sizeof **starts);
  for (int k = 0; k < lines; k++)
    (*starts)[k] = buffer + first[k] * bytes;
  free(first);
  return buffer;
}

NacreRingTrade nacre_ring_trade_create(MPI_Comm comm, const NacreLayout *layout) {
  NacreRingTrade trade = {.ranks = layout->order_ranks, .rank = layout->order_rank};
  MPI_Comm_split(comm, layout->radial_rank, trade.rank, &trade.comm);
  trade.by_ring = trade.by_order = create_buffer(layout, trade.ranks, 1, &trade.order_start);
  trade.ring_start = trade.order_start;
  if (trade.ranks == 1)
    return trade;
  trade.by_ring = create_buffer(layout, 1, trade.ranks, &trade.ring_start);
  trade.order_types = nacre_alloc(2 * (size_t)trade.ranks, sizeof(MPI_Datatype));
  trade.ring_types = trade.order_types + trade.ranks;
  trade.ones = nacre_alloc(2 * (size_t)trade.ranks, sizeof(int));
  trade.zeros = trade.ones + trade.ranks;
  for (int peer = 0; peer < trade.ranks; peer++) {
    trade.order_types[peer] = shared_entries(&trade, layout, trade.rank, peer, true);
    trade.ring_types[peer] = shared_entries(&trade, layout, peer, trade.rank, false);
    trade.ones[peer] = 1;
  }
  return trade;
}

void nacre_ring_trade_destroy(NacreRingTrade *trade) {
  if (trade->ranks > 1) {
    for (int k = 0; k < 2 * trade->ranks; k++)
      MPI_Type_free(&trade->order_types[k]);
    free(trade->order_types);
    free(trade->ones);
    free(trade->by_ring);
    free(trade->ring_start);
  }
  free(trade->by_order);
  free(trade->order_start);
  MPI_Comm_free(&trade->comm);
}

void nacre_ring_trade_run(NacreRingTrade *t, bool to_grid, NacreTraffic *traffic) {
  if (t->ranks == 1)
    return;
  MPI_Datatype *sent = to_grid ? t->order_types : t->ring_types;
  MPI_Alltoallw(to_grid ? t->by_order : t->by_ring, t->ones, t->zeros, sent,
                to_grid ? t->by_ring : t->by_order, t->ones, t->zeros,
                to_grid ? t->ring_types : t->order_types, t->comm);
  for (int peer = 0; peer < t->ranks; peer++) {
    MPI_Count bytes;
    MPI_Type_size_x(sent[peer], &bytes);
    count_message(traffic, peer == t->rank ? 0 : (double)bytes);
  }
}
