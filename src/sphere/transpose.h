// The two transposes between ranks, and the buffers they work on. They move whole cells, and so do
// not care about precision.
#pragma once

#include "sphere/transform.h"

// Between modes and orders. A mode is `spectral_fields` cells, and both buffers are [batch][mode]:
// `own` has this rank's modes at every rank's radii, and `others` each peer's modes at this rank's
// radii.
typedef struct {
  MPI_Comm comm;
  MPI_Datatype mode;
  size_t mode_bytes;
  char *own, *others;
  int own_modes, batches;
  int *first_row; // Of every rank's batches in turn, and then the end.
  int *own_count, *own_start, *other_count, *other_start; // By peer, in modes.
  char **degree_start;                                    // By degree, in this rank's first batch.
  size_t *degree_stride;                                  // From one batch to the next.
} NacreModeTranspose;

// Between orders and rings, one batch at a time. An entry is `grid_fields` cells: the part of one
// order that is even or odd about the equator, on one ring. Both buffers are [order][parity][ring].
typedef struct {
  MPI_Comm comm;
  int ranks, rank;
  char *by_order, *by_ring;         // The same buffer, with a single order rank.
  char **order_start, **ring_start; // In each, by 2 × order + parity. The first counts own orders.
  MPI_Datatype *order_types, *ring_types;
  int *ones, *zeros;
} NacreRingTranspose;

static inline char *nacre_mode_transpose_panel(const NacreModeTranspose *transpose,
                                               const NacrePanel *panel, size_t batch) {
  return transpose->own +
         (batch * transpose->own_modes + panel->first_mode) * transpose->mode_bytes;
}

// All are collective.
NacreModeTranspose nacre_mode_transpose_create(MPI_Comm comm, const NacreLayout *layout);
void nacre_mode_transpose_destroy(NacreModeTranspose *transpose);
void nacre_mode_transpose_run(NacreModeTranspose *transpose, bool to_grid, NacreTraffic *traffic);

NacreRingTranspose nacre_ring_transpose_create(MPI_Comm comm, const NacreLayout *layout);
void nacre_ring_transpose_destroy(NacreRingTranspose *transpose);
void nacre_ring_transpose_run(NacreRingTranspose *transpose, bool to_grid, NacreTraffic *traffic);
