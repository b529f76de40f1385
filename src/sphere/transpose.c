#include "sphere/transpose.h"

#include "nacre/base.h"
#include "nacre/team.h"
#include "sphere/cell.h"

#include <stdlib.h>

static void count_message(NacreTraffic *traffic, double bytes) {
  traffic->bytes += bytes;
  traffic->messages += bytes > 0;
}

static void list_batches(NacreModeTranspose *transpose, const NacreLayout *layout) {
  transpose->first_row = nacre_alloc(layout->rows + 1, sizeof(int));
  for (int peer = 0; peer < layout->radial_ranks; peer++)
    for (int b = 0; b < nacre_layout_batches(layout, peer); b++)
      transpose->first_row[transpose->batches++] =
          nacre_layout_first_row(layout, peer) + b * layout->batch;
  transpose->first_row[transpose->batches] = layout->rows;
}

// A rank's own modes at its own radii are used where they lie, without a copy.
static void find_degrees(NacreModeTranspose *transpose, const NacreLayout *layout) {
  transpose->degree_start = nacre_alloc(layout->sphere.lmax + 1, sizeof(char *));
  transpose->degree_stride = nacre_alloc(layout->sphere.lmax + 1, sizeof(size_t));
  for (int peer = 0; peer < layout->radial_ranks; peer++) {
    char *start = peer == layout->radial_rank
                      ? transpose->own + transpose->own_start[peer] * transpose->mode_bytes
                      : transpose->others + transpose->other_start[peer] * transpose->mode_bytes;
    size_t stride = nacre_layout_modes(layout, peer, layout->order_rank) * transpose->mode_bytes;
    for (int k = 0; k < nacre_layout_degree_count(layout, peer); k++) {
      int l = nacre_layout_degree(layout, peer, k);
      transpose->degree_start[l] = start;
      transpose->degree_stride[l] = stride;
      start += nacre_layout_modes_of_degree(layout, layout->order_rank, l) * transpose->mode_bytes;
    }
  }
}

NacreModeTranspose nacre_mode_transpose_create(MPI_Comm comm, const NacreLayout *layout) {
  NacreModeTranspose transpose = {.mode_bytes =
                                      (size_t)NACRE_CELL_BYTES * layout->sphere.spectral_fields};
  int ranks = layout->radial_ranks, rank = layout->radial_rank;
  MPI_Comm_split(comm, layout->order_rank, rank, &transpose.comm);
  MPI_Type_contiguous((int)transpose.mode_bytes, MPI_BYTE, &transpose.mode);
  MPI_Type_commit(&transpose.mode);
  transpose.own_modes = nacre_layout_modes(layout, rank, layout->order_rank);
  transpose.own_count = nacre_alloc(4 * (size_t)ranks, sizeof(int));
  transpose.own_start = transpose.own_count + ranks;
  transpose.other_count = transpose.own_start + ranks;
  transpose.other_start = transpose.other_count + ranks;
  int64_t own = 0, others = 0;
  for (int peer = 0; peer < ranks; peer++) {
    int64_t sent = (int64_t)transpose.own_modes * nacre_layout_batches(layout, peer);
    transpose.own_start[peer] = nacre_int(own);
    transpose.other_start[peer] = nacre_int(others);
    own += sent;
    if (peer == rank)
      continue;
    transpose.own_count[peer] = nacre_int(sent);
    transpose.other_count[peer] =
        nacre_int((int64_t)nacre_layout_modes(layout, peer, layout->order_rank) *
                  nacre_layout_batches(layout, rank));
    others += transpose.other_count[peer];
  }
  transpose.own = nacre_alloc(own, transpose.mode_bytes);
  transpose.others = nacre_alloc(others, transpose.mode_bytes);
  list_batches(&transpose, layout);
  find_degrees(&transpose, layout);
  return transpose;
}

void nacre_mode_transpose_destroy(NacreModeTranspose *transpose) {
  MPI_Type_free(&transpose->mode);
  MPI_Comm_free(&transpose->comm);
  free(transpose->own);
  free(transpose->others);
  free(transpose->first_row);
  free(transpose->own_count);
  free(transpose->degree_start);
  free(transpose->degree_stride);
}

void nacre_mode_transpose_run(NacreModeTranspose *t, bool to_grid, NacreTraffic *traffic) {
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

// The entries of one owner's orders on another owner's rings, as they lie in either buffer.
static MPI_Datatype shared_entries(const NacreRingTranspose *transpose, const NacreLayout *layout,
                                   int order_owner, int ring_owner, bool by_order) {
  int owners = layout->order_ranks, bytes = NACRE_CELL_BYTES * layout->sphere.grid_fields;
  int orders = nacre_snake_count(layout->orders, order_owner, owners), count = 0;
  MPI_Aint *offsets =
      nacre_alloc(2 * (size_t)orders * (layout->rings / owners + 1), sizeof *offsets);
  for (int k = 0; k < 2 * orders; k++) {
    int order = nacre_snake_item(k / 2, order_owner, owners);
    MPI_Aint start = by_order ? transpose->order_start[k] - transpose->by_order
                              : transpose->ring_start[2 * order + k % 2] - transpose->by_ring;
    for (int j = 0; j < nacre_snake_count(layout->reach[order], ring_owner, owners); j++)
      offsets[count++] =
          start + (MPI_Aint)bytes * (by_order ? nacre_snake_item(j, ring_owner, owners) : j);
  }
  MPI_Datatype type;
  MPI_Type_create_hindexed_block(count, bytes, offsets, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  free(offsets);
  return type;
}

// A buffer for one owner's orders on one owner's rings. Of a single owner, that means all of them.
static char *create_buffer(const NacreLayout *layout, int order_owners, int ring_owners,
                           char ***starts) {
  int order_owner = layout->order_rank % order_owners,
      ring_owner = layout->order_rank % ring_owners;
  int lines = 2 * nacre_snake_count(layout->orders, order_owner, order_owners);
  size_t *first = nacre_alloc(lines + 1, sizeof *first);
  for (int k = 0; k < lines; k++) {
    int reach = layout->reach[nacre_snake_item(k / 2, order_owner, order_owners)];
    first[k + 1] = first[k] + nacre_snake_count(reach, ring_owner, ring_owners);
  }
  size_t bytes = (size_t)NACRE_CELL_BYTES * layout->sphere.grid_fields;
  char *buffer = nacre_alloc(first[lines], bytes);
  *starts = nacre_alloc(lines, sizeof **starts);
  for (int k = 0; k < lines; k++)
    (*starts)[k] = buffer + first[k] * bytes;
  free(first);
  return buffer;
}

NacreRingTranspose nacre_ring_transpose_create(MPI_Comm comm, const NacreLayout *layout) {
  NacreRingTranspose transpose = {.ranks = layout->order_ranks, .rank = layout->order_rank};
  MPI_Comm_split(comm, layout->radial_rank, transpose.rank, &transpose.comm);
  transpose.by_ring = transpose.by_order =
      create_buffer(layout, transpose.ranks, 1, &transpose.order_start);
  transpose.ring_start = transpose.order_start;
  if (transpose.ranks == 1)
    return transpose;
  transpose.by_ring = create_buffer(layout, 1, transpose.ranks, &transpose.ring_start);
  transpose.order_types = nacre_alloc(2 * (size_t)transpose.ranks, sizeof(MPI_Datatype));
  transpose.ring_types = transpose.order_types + transpose.ranks;
  transpose.ones = nacre_alloc(2 * (size_t)transpose.ranks, sizeof(int));
  transpose.zeros = transpose.ones + transpose.ranks;
  for (int peer = 0; peer < transpose.ranks; peer++) {
    transpose.order_types[peer] = shared_entries(&transpose, layout, transpose.rank, peer, true);
    transpose.ring_types[peer] = shared_entries(&transpose, layout, peer, transpose.rank, false);
    transpose.ones[peer] = 1;
  }
  return transpose;
}

void nacre_ring_transpose_destroy(NacreRingTranspose *transpose) {
  if (transpose->ranks > 1) {
    for (int k = 0; k < 2 * transpose->ranks; k++)
      MPI_Type_free(&transpose->order_types[k]);
    free(transpose->order_types);
    free(transpose->ones);
    free(transpose->by_ring);
    free(transpose->ring_start);
  }
  free(transpose->by_order);
  free(transpose->order_start);
  MPI_Comm_free(&transpose->comm);
}

void nacre_ring_transpose_run(NacreRingTranspose *t, bool to_grid, NacreTraffic *traffic) {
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
