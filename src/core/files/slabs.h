// Redistributes the ranks' boxes of an array into slabs, which are contiguous stretches of the
// file, so that a file system sees a few large requests however the array is shared out.
#pragma once

#include "nacre/file.h"

// The most elements in a rank's slab. A rank sends and receives at most four times as many at once.
enum { NACRE_SLAB_SIZE = NACRE_FILE_BUFFER_BYTES / 32 };

// Elements [first, first + size) of an array, counted in the file's order.
typedef struct {
  int64_t first, size;
  double *values;
  // For writing: 1 for each element that some box holds, and 0 for the others. NULL if `values` are
  // the caller's own data, which have no gaps and must stay as they are.
  const char *given;
  bool alone; // Whether all ranks know that at most one of them has any elements.
} NacreSlab;

// Collective. Writes or reads one slab on each rank, which may be empty.
typedef void NacreSlabTransfer(void *context, const NacreSlab *slab);

// Collective. Moves this rank's boxes of an array of `shape` from `data` to the slabs and then
// calls `transfer`, or if not `writing` the reverse, in as many rounds as slabs of `limit` elements
// need. If every rank's data are one stretch of the array, they are the slabs, and nothing moves.
void nacre_slabs_exchange(MPI_Comm comm, const NacreArray *array, const int64_t *shape,
                          double *data, bool writing, int64_t limit, NacreSlabTransfer *transfer,
                          void *context);
