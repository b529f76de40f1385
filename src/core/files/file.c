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

NacreFile *nacre_file_new(MPI_Comm comm, const char *path) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL); // Or every rank would print a stack of errors.
  NacreFile *file = nacre_alloc(1, sizeof *file);
  *file = (NacreFile){comm, nacre_copy(path), H5I_INVALID_HID, .shared = MPI_FILE_NULL,
                      .descriptor = -1};
  return file;
}

hid_t nacre_hdf5_access(MPI_Comm comm) {
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL);
  return access;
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
  free(file->partial);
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
