// Parallel HDF5 hangs if a write of its metadata fails on one rank. So rank 0 alone lays the file
// out with HDF5, and all ranks fill the arrays in through MPI-IO. Disk space is set aside first,
// which turns a full disk into an ordinary error, and since MPI-IO does not report every failure,
// the data are read back before they count.
#include "core/files/file.h"

#include "core/files/disk.h"
#include "core/files/layout.h"
#include "core/files/seal.h"
#include "core/files/slabs.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Other ranks may be waiting inside the call that failed, so there is no way to agree on an error.
static void must_mpi(const NacreFile *file, int result) {
  if (result == MPI_SUCCESS)
    return;
  char reason[MPI_MAX_ERROR_STRING];
  MPI_Error_string(result, reason, &(int){0});
  nacre_abort("cannot write %s: is the disk full? (%.*s)", file->path, (int)strcspn(reason, "\n"),
              reason);
}

NacreFile *nacre_file_create(MPI_Comm comm, const char *path, const char *case_yaml) {
  NacreFile *file = nacre_file_new(comm, path);
  if (!nacre_rank(comm))
    nacre_hdf5_create(file, case_yaml);
  nacre_share_text(comm, &file->partial);
  nacre_agree(comm, &file->error);
  return file;
}

void nacre_file_set_number(NacreFile *file, const char *name, double value) {
  file->saw_not_finite |= file->finite_only && !isfinite(value);
  if (!file->error && !nacre_rank(file->comm))
    nacre_hdf5_set_number(file, name, value);
}

typedef struct {
  NacreFile *file;
  int64_t offset;
} Target;

// Moves the slab's given elements together, and returns their count. `view` gets their places.
static int close_gaps(const NacreSlab *slab, MPI_Datatype *view) {
  NACRE_SCOPED int *starts = NULL, *lengths = NULL;
  size_t runs = 0;
  int total = 0;
  const char *end = slab->given + slab->size;
  for (const char *run = slab->given; (run = memchr(run, 1, end - run));) {
    const char *gap = memchr(run, 0, end - run);
    int start = (int)(run - slab->given), length = (int)((gap ? gap : end) - run);
    memmove(slab->values + total, slab->values + start, length * sizeof(double));
    starts = nacre_grow(starts, runs, sizeof *starts);
    starts[runs] = start;
    NACRE_APPEND(lengths, runs) = length;
    total += length;
    run += length;
  }
  if (runs) {
    MPI_Type_indexed((int)runs, lengths, starts, MPI_DOUBLE, view);
    MPI_Type_commit(view);
  }
  return total;
}

// Collective. Elements that no box holds may be another call's, so the file's view leaves them out.
static void write_around_gaps(NacreFile *file, MPI_Offset start, const NacreSlab *slab) {
  MPI_Datatype view = MPI_DOUBLE;
  int count = close_gaps(slab, &view);
  must_mpi(file, MPI_File_set_view(file->shared, start, MPI_DOUBLE, view, "native", MPI_INFO_NULL));
  must_mpi(file, MPI_File_write_at_all(file->shared, 0, slab->values, count, MPI_DOUBLE,
                                       MPI_STATUS_IGNORE));
  must_mpi(file, MPI_File_set_view(file->shared, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
  if (view != MPI_DOUBLE)
    MPI_Type_free(&view);
}

// Collective.
static bool any_has_gaps(MPI_Comm comm, const NacreSlab *slab) {
  int gaps = memchr(slab->given, 0, slab->size) != NULL;
  MPI_Allreduce(MPI_IN_PLACE, &gaps, 1, MPI_INT, MPI_LOR, comm);
  return gaps;
}

// Most arrays are small and on one rank, and the others need not wait for those.
static void write_slab(void *context, const NacreSlab *slab) {
  const Target *target = context;
  NacreFile *file = target->file;
  MPI_Offset start = target->offset + slab->first * (int64_t)sizeof(double);
  int count = (int)slab->size;
  if (slab->given && any_has_gaps(file->comm, slab))
    write_around_gaps(file, start, slab);
  else if (!slab->alone)
    must_mpi(file, MPI_File_write_at_all(file->shared, start, slab->values, count, MPI_DOUBLE,
                                         MPI_STATUS_IGNORE));
  else if (count)
    must_mpi(file, MPI_File_write_at(file->shared, start, slab->values, count, MPI_DOUBLE,
                                     MPI_STATUS_IGNORE));
  // The disk can work while the next slab is made, which leaves little for the sync to wait for.
  if (file->descriptor >= 0 && count >= NACRE_SLAB_SIZE / 16)
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

// Collective.
static bool on_one_node(MPI_Comm comm) {
  char own[MPI_MAX_PROCESSOR_NAME] = "", first[MPI_MAX_PROCESSOR_NAME];
  MPI_Get_processor_name(own, &(int){0});
  MPI_Bcast(memcpy(first, own, sizeof own), sizeof first, MPI_CHAR, 0, comm);
  int same = !strcmp(own, first);
  MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, comm);
  return same;
}

static void open_shared(NacreFile *file) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "romio_ds_write", "disable"); // Data sieving needs file locks.
  // Slabs are large already, so gathering them again pays only if it spares the servers clients.
  if (on_one_node(file->comm))
    MPI_Info_set(hints, "collective_buffering", "false");
  must_mpi(file, MPI_File_open(file->comm, file->partial, MPI_MODE_RDWR, hints, &file->shared));
  MPI_Info_free(&hints);
}

void nacre_file_write(NacreFile *file, const NacreArray *array, const double *data) {
  if (file->error)
    return;
  size_t size = nacre_array_local_size(array);
  for (size_t i = 0; file->finite_only && i < size; i++)
    file->saw_not_finite |= !isfinite(data[i]);
  NacrePlace place = nacre_rank(file->comm) ? (NacrePlace){0} : nacre_hdf5_place_array(file, array);
  if (!nacre_agree(file->comm, &file->error))
    return;
  MPI_Bcast(&place, sizeof place, MPI_BYTE, 0, file->comm);
  if (file->shared == MPI_FILE_NULL)
    open_shared(file);
  file->written_sum += nacre_sum_bits(data, 0, (int64_t)(size * sizeof *data));
  nacre_slabs_exchange(file->comm, array, place.shape, (double *)data, true, NACRE_SLAB_SIZE,
                       write_slab, &(Target){file, place.offset});
}

void nacre_file_write_whole(NacreFile *file, const NacreArray *array, const double *data) {
  NacreBox box = {0};
  for (int d = 0; d < array->dimensions; d++)
    box.count[d] = array->axes[d].size;
  NacreArray whole = *array;
  whole.box_count = !nacre_rank(file->comm);
  whole.boxes = &box;
  nacre_file_write(file, &whole, data);
}

void nacre_file_write_coordinate(NacreFile *file, const NacreArray *array, const double *data) {
  nacre_file_write_whole(file, array, data);
  if (!file->error && !nacre_rank(file->comm))
    nacre_hdf5_name_coordinate(file, array->name);
}

static void close_partial(NacreFile *file) {
  if (file->shared != MPI_FILE_NULL)
    must_mpi(file, MPI_File_close(&file->shared));
  MPI_Barrier(file->comm); // HDF5 sets the file's length as it closes.
  if (file->id >= 0)
    nacre_hdf5_must(file, H5Fclose(file->id));
  file->id = H5I_INVALID_HID;
  if (file->descriptor >= 0)
    close(file->descriptor);
  file->descriptor = -1;
}

static bool complete(NacreFile *file, bool sealed) {
  close_partial(file);
  if (!nacre_agree(file->comm, &file->error))
    return false;
  MPI_Bcast(&file->extent_count, sizeof file->extent_count, MPI_BYTE, 0, file->comm);
  if (nacre_rank(file->comm))
    file->extents = nacre_alloc(file->extent_count, sizeof *file->extents);
  MPI_Bcast(file->extents, nacre_int(2 * (int64_t)file->extent_count), MPI_INT64_T, 0, file->comm);
  // Every rank syncs, because each node caches its own writes.
  int descriptor = open(file->partial, O_RDWR | O_CLOEXEC);
  if (descriptor < 0 || fsync(descriptor))
    nacre_disk_error(&file->error, "write", file->path);
  if (nacre_agree(file->comm, &file->error))
    nacre_file_read_back(file, descriptor, sealed);
  if (descriptor >= 0)
    close(descriptor);
  return !file->error;
}

void nacre_file_complete(NacreFile *file) {
  complete(file, false);
}

bool nacre_file_complete_sealed(NacreFile *file) {
  return complete(file, true);
}

bool nacre_file_publish(NacreFile *file, char **error) {
  if (!nacre_rank(file->comm) && file->partial &&
      (file->error || !nacre_disk_commit(file->partial, file->path, &file->error)))
    unlink(file->partial);
  bool good = nacre_agree(file->comm, &file->error) || nacre_set_error(error, "%s", file->error);
  nacre_file_close(file);
  return good;
}
