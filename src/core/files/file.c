// What reading and writing HDF5 files have in common.
#include "core/files/file.h"

#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

NacreAxis nacre_even_axis(const char *name, const char *long_name, int64_t first, int64_t size,
                          double spacing) {
  double *values = nacre_alloc(size, sizeof *values);
  for (int64_t i = 0; i < size; i++)
    values[i] = (double)(first + i) * spacing;
  return (NacreAxis){name, size, values, long_name, "1"};
}

static size_t box_size(const NacreBox *box, int dimensions) {
  size_t size = 1;
  for (int d = 0; d < dimensions; d++)
    size *= (size_t)box->count[d];
  return size;
}

size_t nacre_array_local_size(const NacreArray *array) {
  size_t size = 0;
  for (size_t b = 0; b < array->box_count; b++)
    size += box_size(&array->boxes[b], array->dimensions);
  return size;
}

NacreFile *nacre_file_new(MPI_Comm comm, const char *path, hid_t *access) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL); // Or every rank would print a stack of errors.
  *access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(*access, comm, MPI_INFO_NULL);
  NacreFile *file = nacre_alloc(1, sizeof *file);
  *file = (NacreFile){comm, nacre_copy(path), H5I_INVALID_HID, .descriptor = -1};
  return file;
}

const char *nacre_file_error(const NacreFile *file) {
  return file->error;
}

void nacre_file_close(NacreFile *file) {
  if (!file)
    return;
  if (file->id >= 0)
    H5Fclose(file->id);
  free(file->extents);
  free(file->error);
  free(file->path);
  free(file);
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *reason) {
  (void)depth;
  nacre_set_error(reason, "%.*s", (int)strcspn(entry->desc, "\n"), entry->desc);
  return 0;
}

char *nacre_hdf5_reason(void) {
  char *reason = NULL;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  return reason ? reason : nacre_copy("HDF5 gives no reason");
}

// One MPI-IO call moves less than 2 GiB, so larger boxes go in halves.
enum { LARGEST_PIECE = 1 << 26 };

typedef struct {
  size_t count;
  NacreBox *boxes;
} Pieces;

static void add_pieces(Pieces *pieces, NacreBox box, int dimensions) {
  size_t size = box_size(&box, dimensions);
  if (size <= LARGEST_PIECE) {
    if (size)
      NACRE_APPEND(pieces->boxes, pieces->count) = box;
    return;
  }
  int d = 0; // Halving the slowest dimension keeps each half dense in memory.
  while (box.count[d] == 1)
    d++;
  NacreBox upper = box;
  box.count[d] /= 2;
  upper.start[d] += box.count[d];
  upper.count[d] -= box.count[d];
  add_pieces(pieces, box, dimensions);
  add_pieces(pieces, upper, dimensions);
}

// Selects `box` in the file's space, or nothing if it is NULL, and returns the matching memory.
static hid_t select_box(hid_t space, const NacreBox *box, int dimensions) {
  hsize_t start[NACRE_MAX_DIMENSIONS], count[NACRE_MAX_DIMENSIONS];
  for (int d = 0; d < dimensions; d++) {
    start[d] = box ? (hsize_t)box->start[d] : 0;
    count[d] = box ? (hsize_t)box->count[d] : 1;
  }
  hid_t memory = H5Screate_simple(dimensions, count, NULL);
  if (!box) {
    H5Sselect_none(space);
    H5Sselect_none(memory);
  } else if (dimensions) {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL);
  }
  return memory;
}

bool nacre_file_transfer(NacreFile *file, hid_t dataset, const NacreArray *array, double *data,
                         bool writing) {
  Pieces pieces = {0};
  for (size_t b = 0; b < array->box_count; b++)
    add_pieces(&pieces, array->boxes[b], array->dimensions);
  uint64_t rounds = pieces.count;
  MPI_Allreduce(MPI_IN_PLACE, &rounds, 1, MPI_UINT64_T, MPI_MAX, file->comm);

  hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  bool good = true;
  double spare;
  for (size_t round = 0; round < rounds; round++) {
    const NacreBox *box = round < pieces.count ? &pieces.boxes[round] : NULL;
    hid_t space = H5Dget_space(dataset), memory = select_box(space, box, array->dimensions);
    double *buffer = box ? data : &spare;
    if (!writing)
      good &= H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, transfer, buffer) >= 0;
    else if (H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, transfer, buffer) < 0)
      return false; // Other ranks may be stuck inside HDF5: the caller aborts.
    if (box)
      data += box_size(box, array->dimensions);
    H5Sclose(memory);
    H5Sclose(space);
  }
  H5Pclose(transfer);
  free(pieces.boxes);
  return good;
}
