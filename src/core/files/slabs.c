// A box lies in memory in the same order as in the file, so its part within a slab is contiguous in
// memory. Ranks therefore send each other only boxes and those parts, and no lists of positions.
#include "core/files/slabs.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_OWN_SLAB = 1 << 27 }; // Elements. MPI-IO counts bytes in an int.

typedef struct {
  MPI_Comm comm;
  int ranks, dimensions;
  const int64_t *shape;
  size_t box_count;
  const NacreBox *boxes;
  int64_t first, end, slab_size; // This round's window of the array, and each rank's share of it.
} Exchange;

// What passes between this rank and each other rank, in one direction.
typedef struct {
  int boxes, values;
} Volume;

static int64_t box_size(const Exchange *x, const NacreBox *box) {
  return (int64_t)nacre_array_local_size(
      &(NacreArray){.dimensions = x->dimensions, .box_count = 1, .boxes = box});
}

// The position in the array of a box's element `k`.
static int64_t position_of(const Exchange *x, const NacreBox *box, int64_t k) {
  int64_t position = 0, stride = 1;
  for (int d = x->dimensions - 1; d >= 0; stride *= x->shape[d--]) {
    position += (box->start[d] + k % box->count[d]) * stride;
    k /= box->count[d];
  }
  return position;
}

// How many of a box's elements lie before `position`.
static int64_t count_before(const Exchange *x, const NacreBox *box, int64_t position) {
  int64_t count = 0, inner = 1;
  for (int d = x->dimensions - 1; d >= 0; inner *= box->count[d--]) {
    int64_t index = position % x->shape[d] - box->start[d];
    count = index < 0 ? 0 : index >= box->count[d] ? inner * box->count[d] : count + index * inner;
    position /= x->shape[d];
  }
  return position ? inner : count; // Anything left over means the array's end.
}

// How many of a box's elements at a time are neighbours in the array too.
static int64_t run_length(const Exchange *x, const NacreBox *box) {
  int64_t length = 1;
  for (int d = x->dimensions - 1; d >= 0; d--) {
    length *= box->count[d];
    if (box->count[d] < x->shape[d])
      break;
  }
  return length;
}

static int64_t slab_start(const Exchange *x, int rank) {
  return nacre_least(x->first + rank * x->slab_size, x->end);
}

// The elements of a box that lie in the slab of `rank`. They start at `offset` in this rank's data.
typedef struct {
  const NacreBox *box;
  int rank;
  int64_t offset, size;
} Part;

// The parts of this rank's boxes within the window.
static Part *list_parts(const Exchange *x, size_t *count) {
  Part *parts = NULL;
  int64_t offset = 0;
  *count = 0;
  for (const NacreBox *box = x->boxes; box < x->boxes + x->box_count;
       offset += box_size(x, box++)) {
    if (!box_size(x, box))
      continue;
    for (int64_t k = count_before(x, box, x->first), end = count_before(x, box, x->end); k < end;) {
      int rank = (int)((position_of(x, box, k) - x->first) / x->slab_size);
      int64_t next = count_before(x, box, slab_start(x, rank + 1));
      NACRE_APPEND(parts, *count) = (Part){box, rank, offset + k, next - k};
      k = next;
    }
  }
  return parts;
}

// Collective. Sets the window to the span of all the elements from `position` on.
static void span_from(Exchange *x, int64_t position) {
  int64_t bounds[] = {INT64_MAX, 0}; // The first position, and minus the end.
  for (const NacreBox *box = x->boxes; box < x->boxes + x->box_count; box++) {
    int64_t size = box_size(x, box), done = size ? count_before(x, box, position) : 0;
    if (done < size) {
      bounds[0] = nacre_least(bounds[0], position_of(x, box, done));
      bounds[1] = nacre_least(bounds[1], -1 - position_of(x, box, size - 1));
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, bounds, 2, MPI_INT64_T, MPI_MIN, x->comm);
  x->first = bounds[0];
  x->end = -bounds[1];
}

// The counts and displacements of one side of an all-to-all.
typedef struct {
  int *counts, *starts;
  int64_t total;
} Layout;

static Layout layout_of(const Exchange *x, const Volume *volumes, bool boxes) {
  Layout layout = {nacre_alloc(x->ranks, sizeof(int)), nacre_alloc(x->ranks, sizeof(int))};
  for (int r = 0; r < x->ranks; r++) {
    layout.starts[r] = nacre_int(layout.total);
    layout.total += layout.counts[r] = boxes ? volumes[r].boxes : volumes[r].values;
  }
  return layout;
}

// Collective. Sends boxes or values, in the order of their ranks.
static void all_to_all(const Exchange *x, const void *sent, const Volume *from, void *received,
                       const Volume *to, bool boxes) {
  Layout out = layout_of(x, from, boxes), in = layout_of(x, to, boxes);
  size_t size = boxes ? sizeof(NacreBox) : sizeof(double);
  MPI_Datatype item;
  MPI_Type_contiguous((int)size, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Alltoallv(sent, out.counts, out.starts, item, received, in.counts, in.starts, item, x->comm);
  MPI_Type_free(&item);
  free(out.counts), free(out.starts), free(in.counts), free(in.starts);
}

static void copy(double *packed, double *spread, int64_t count, bool packing) {
  memcpy(packing ? packed : spread, packing ? spread : packed, count * sizeof *packed);
}

// Copies between this rank's data and `packed`, in which its parts follow each other.
static void copy_parts(const Part *parts, size_t count, double *packed, double *data,
                       bool packing) {
  for (const Part *part = parts; part < parts + count; packed += part++->size)
    copy(packed, data + part->offset, part->size, packing);
}

// Copies between a slab and `packed`, in which the boxes' parts within it follow each other.
// Unpacking marks the elements in `given`.
static void copy_slab(const Exchange *x, const NacreBox *boxes, size_t count, double *packed,
                      const NacreSlab *slab, char *given) {
  for (const NacreBox *box = boxes; box < boxes + count; box++) {
    int64_t run = run_length(x, box), end = count_before(x, box, slab->first + slab->size);
    for (int64_t k = count_before(x, box, slab->first), size; k < end; k += size, packed += size) {
      int64_t at = position_of(x, box, k) - slab->first;
      size = nacre_least(run - k % run, end - k);
      copy(packed, slab->values + at, size, !given);
      if (given)
        memset(given + at, 1, size);
    }
  }
}

static int by_rank(const void *one, const void *other) {
  const Part *a = one, *b = other;
  return a->rank != b->rank ? a->rank - b->rank : (a->offset > b->offset) - (a->offset < b->offset);
}

// One round: the parts that this rank holds, and the boxes that reach into its slab.
typedef struct {
  size_t part_count, box_count;
  Part *parts;
  Volume *held, *served;
  int64_t held_values, served_values;
  double *held_buffer, *served_buffer; // For those values, with each part after the one before.
} Round;

static void clear_round(Round *round) {
  free(round->parts), free(round->held), free(round->served);
}

// Collective. False if some rank would send or receive more than `most` values.
static bool plan_round(const Exchange *x, int64_t most, Round *round) {
  *round = (Round){.held = nacre_alloc(x->ranks, sizeof(Volume)),
                   .served = nacre_alloc(x->ranks, sizeof(Volume))};
  round->parts = list_parts(x, &round->part_count);
  if (round->parts)
    qsort(round->parts, round->part_count, sizeof(Part), by_rank);
  for (const Part *part = round->parts; part < round->parts + round->part_count; part++) {
    Volume *volume = &round->held[part->rank];
    *volume = (Volume){volume->boxes + 1, (int)nacre_least(volume->values + part->size, INT32_MAX)};
    round->held_values += part->size;
  }
  MPI_Alltoall(round->held, 2, MPI_INT, round->served, 2, MPI_INT, x->comm);
  for (int r = 0; r < x->ranks; r++) {
    round->box_count += round->served[r].boxes;
    round->served_values += round->served[r].values;
  }
  int fits = nacre_most(round->held_values, round->served_values) <= most || x->end == x->first + 1;
  MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_LAND, x->comm);
  return fits;
}

// Collective. The boxes that reach into this rank's slab, in the order of their values.
static NacreBox *exchange_boxes(const Exchange *x, const Round *round) {
  NACRE_SCOPED NacreBox *sent = nacre_alloc(round->part_count, sizeof *sent);
  for (size_t p = 0; p < round->part_count; p++)
    sent[p] = *round->parts[p].box;
  NacreBox *received = nacre_alloc(round->box_count, sizeof *received);
  all_to_all(x, sent, round->held, received, round->served, true);
  return received;
}

static bool lie_in_order(const Part *parts, size_t count) {
  for (size_t p = 1; p < count; p++)
    if (parts[p].offset != parts[p - 1].offset + parts[p - 1].size)
      return false;
  return count > 0;
}

static void write_round(const Exchange *x, const Round *round, double *data, NacreSlab *slab,
                        char *given) {
  NACRE_SCOPED NacreBox *boxes = exchange_boxes(x, round);
  double *sent = round->held_buffer;
  if (lie_in_order(round->parts, round->part_count))
    sent = data + round->parts[0].offset;
  else
    copy_parts(round->parts, round->part_count, sent, data, true);
  if (x->ranks > 1)
    all_to_all(x, sent, round->held, round->served_buffer, round->served, false);
  copy_slab(x, boxes, round->box_count, x->ranks > 1 ? round->served_buffer : sent, slab, given);
}

static void read_round(const Exchange *x, const Round *round, double *data, const NacreSlab *slab) {
  NACRE_SCOPED NacreBox *boxes = exchange_boxes(x, round);
  copy_slab(x, boxes, round->box_count, round->served_buffer, slab, NULL);
  all_to_all(x, round->served_buffer, round->served, round->held_buffer, round->held, false);
  copy_parts(round->parts, round->part_count, round->held_buffer, data, false);
}

// Collective. Shortens the window until a round fits. Slabs are kept from being tiny, at the price
// of idle ranks, until the memory needs that too.
static Round fit_round(Exchange *x, int64_t limit) {
  int64_t size = nacre_least(x->end - x->first, x->ranks * limit), least = limit / 16;
  for (Round round;; size = (size + 1) / 2, least /= 2) {
    x->end = x->first + size;
    x->slab_size = nacre_most((size + x->ranks - 1) / x->ranks, least);
    if (plan_round(x, 4 * limit, &round))
      return round;
    clear_round(&round);
  }
}

// Collective. Whether each rank's data are one stretch of the array, and so a slab as they lie.
static bool find_own_slab(const Exchange *x, NacreSlab *slab) {
  int whole = true;
  for (const NacreBox *box = x->boxes; box < x->boxes + x->box_count; box++) {
    int64_t size = box_size(x, box);
    if (!size)
      continue;
    if (!slab->size)
      slab->first = position_of(x, box, 0);
    whole &= run_length(x, box) == size && position_of(x, box, 0) == slab->first + slab->size;
    slab->size += size;
  }
  struct {
    int scattered, holding;
  } ranks = {!whole || slab->size > LARGEST_OWN_SLAB, slab->size > 0};
  MPI_Allreduce(MPI_IN_PLACE, &ranks, 2, MPI_INT, MPI_SUM, x->comm);
  slab->alone = ranks.holding <= 1;
  return !ranks.scattered;
}

// Clearing fresh pages would cost more than the write. A plain malloc clears nothing, and gives the
// next round the same pages.
static double *alloc_buffers(int64_t count) {
  double *buffers = malloc((count + 1) * sizeof *buffers);
  if (!buffers)
    nacre_abort("out of memory for a file's buffers: use more nodes or a smaller grid");
  return buffers;
}

static void run_round(const Exchange *x, Round *round, double *data, bool writing,
                      NacreSlabTransfer *transfer, void *context) {
  int rank = nacre_rank(x->comm);
  int64_t first = slab_start(x, rank);
  int64_t size = round->box_count ? slab_start(x, rank + 1) - first : 0;
  NACRE_SCOPED double *values = alloc_buffers(size + round->served_values + round->held_values);
  round->served_buffer = values + size;
  round->held_buffer = round->served_buffer + round->served_values;
  NACRE_SCOPED char *given = writing ? nacre_alloc(size, 1) : NULL;
  NacreSlab slab = {first, size, values, given};
  if (writing)
    write_round(x, round, data, &slab, given);
  transfer(context, &slab);
  if (!writing)
    read_round(x, round, data, &slab);
}

void nacre_slabs_exchange(MPI_Comm comm, const NacreArray *array, const int64_t *shape,
                          double *data, bool writing, int64_t limit, NacreSlabTransfer *transfer,
                          void *context) {
  for (int d = 0; d < array->dimensions; d++)
    if (!shape[d]) // It has no storage, so HDF5's collective read would fail.
      return;
  Exchange x = {comm, nacre_ranks(comm), array->dimensions, shape, array->box_count, array->boxes};
  NacreSlab own = {.values = data};
  if (find_own_slab(&x, &own)) {
    transfer(context, &own);
    return;
  }
  for (span_from(&x, 0); x.first < x.end; span_from(&x, x.end)) {
    Round round = fit_round(&x, limit);
    run_round(&x, &round, data, writing, transfer, context);
    clear_round(&round);
  }
}
