// Parallel HDF5 hangs if a write of its metadata fails on one rank. So rank 0 alone lays the file
// out with HDF5, and all ranks fill the arrays in through MPI-IO. Disk space is set aside first,
// which turns a full disk into an ordinary error, and since MPI-IO does not report every failure,
// the data are read back before they count.
#include "core/files/file.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "core/files/seal.h"
#include "core/files/slabs.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_OVERHEAD = 32 << 10, ARRAY_OVERHEAD = 8 << 10 };

static hid_t must(const NacreFile *file, hid_t result) {
  if (result < 0)
    nacre_abort("cannot write %s: is the disk full? (%s)", file->path, nacre_hdf5_reason());
  return result;
}

// Other ranks may be waiting inside the call that failed, so there is no way to agree on an error.
static void must_mpi(const NacreFile *file, int result) {
  if (result == MPI_SUCCESS)
    return;
  char reason[MPI_MAX_ERROR_STRING];
  MPI_Error_string(result, reason, &(int){0});
  nacre_abort("cannot write %s: is the disk full? (%.*s)", file->path, (int)strcspn(reason, "\n"),
              reason);
}

// ---- The layout, on rank 0.

// Some file systems cannot do this, and there a full disk aborts.
static bool reserve(NacreFile *file, int64_t bytes) {
  if (!file->error && fallocate(file->descriptor, 0, file->reserved, bytes) &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    nacre_disk_error(&file->error, "write", file->path);
  file->reserved += bytes;
  return !file->error;
}

static void set_attribute(NacreFile *file, hid_t object, const char *name, hid_t type,
                          const void *value) {
  hid_t space = H5Screate(H5S_SCALAR);
  if (H5Aexists(object, name) > 0)
    H5Adelete(object, name);
  hid_t attribute = must(file, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  must(file, H5Awrite(attribute, type, value));
  H5Aclose(attribute);
  H5Sclose(space);
}

static void set_text(NacreFile *file, hid_t object, const char *name, const char *text) {
  if (!text)
    return;
  hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  set_attribute(file, object, name, type, &text);
  H5Tclose(type);
}

static void create_hdf5(NacreFile *file, const char *case_yaml) {
  file->descriptor = nacre_disk_begin(file->path, &file->partial, &file->error);
  int64_t overhead = FILE_OVERHEAD + (int64_t)strlen(case_yaml);
  if (!reserve(file, overhead))
    return;
  hid_t access = nacre_hdf5_access(MPI_COMM_SELF);
  file->id = must(file, H5Fcreate(file->partial, H5F_ACC_TRUNC, H5P_DEFAULT, access));
  H5Pclose(access);
  file->reserved = 0; // HDF5 has emptied the file.
  reserve(file, overhead);
  set_attribute(file, file->id, "format_version", H5T_NATIVE_INT, &(int){NACRE_FORMAT_VERSION});
  set_text(file, file->id, "nacre_version", nacre_version);
  set_text(file, file->id, "case", case_yaml);
}

// Negative after a failure. Under MPI-IO a dataset is contiguous, and has its place at once.
static hid_t create_dataset(NacreFile *file, const NacreArray *array) {
  hsize_t shape[NACRE_MAX_DIMENSIONS];
  int64_t bytes = sizeof(double);
  for (int d = 0; d < array->dimensions; d++) {
    shape[d] = (hsize_t)array->axes[d].size;
    bytes *= array->axes[d].size;
  }
  if (!reserve(file, bytes + ARRAY_OVERHEAD))
    return H5I_INVALID_HID;
  hid_t space = H5Screate_simple(array->dimensions, shape, NULL);
  hid_t link = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(link, 1);
  H5Pset_obj_track_times(creation, false);
  hid_t dataset = must(file, H5Dcreate2(file->id, array->name, H5T_NATIVE_DOUBLE, space, link,
                                        creation, H5P_DEFAULT));
  H5Pclose(creation);
  H5Pclose(link);
  H5Sclose(space);
  set_text(file, dataset, "long_name", array->long_name);
  set_text(file, dataset, "units", array->units);
  if (bytes)
    NACRE_APPEND(file->extents, file->extent_count) =
        (NacreExtent){(int64_t)H5Dget_offset(dataset), bytes};
  return dataset;
}

static void write_coordinates(NacreFile *file, hid_t scale, const NacreAxis *axis) {
  NACRE_SCOPED double *block = nacre_alloc(nacre_least(axis->size, NACRE_SLAB_SIZE), sizeof *block);
  hid_t space = H5Dget_space(scale);
  for (hsize_t start = 0, count; (int64_t)start < axis->size; start += count) {
    count = nacre_least(axis->size - (int64_t)start, NACRE_SLAB_SIZE);
    for (hsize_t i = 0; i < count; i++)
      block[i] = axis->values ? axis->values[start + i] : (double)(start + i);
    file->written_sum += nacre_sum_bits(block, 0, (int64_t)(count * sizeof *block));
    hid_t memory = H5Screate_simple(1, &count, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
    must(file, H5Dwrite(scale, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, block));
    H5Sclose(memory);
  }
  H5Sclose(space);
}

// An axis is a dimension scale in the same group as its array.
static void attach_axis(NacreFile *file, hid_t dataset, const NacreArray *array, int d) {
  const NacreAxis *axis = &array->axes[d];
  int group = (int)(basename(array->name) - array->name);
  NACRE_SCOPED char *name = nacre_format("%.*s%s", group, array->name, axis->name);
  int64_t shape[NACRE_MAX_DIMENSIONS];
  int dimensions = nacre_file_shape(file, name, shape);
  hid_t scale;
  if (dimensions < 0) {
    scale = create_dataset(file, &(NacreArray){name, axis->long_name, axis->units, 1, {*axis}});
    if (scale < 0)
      return;
    must(file, H5DSset_scale(scale, axis->name));
    write_coordinates(file, scale, axis);
  } else {
    if (dimensions != 1 || shape[0] != axis->size || !strcmp(name, array->name))
      nacre_abort("bug: axis %s of %s clashes with another in %s", name, array->name, file->path);
    scale = must(file, H5Dopen2(file->id, name, H5P_DEFAULT));
  }
  must(file, H5DSattach_scale(dataset, scale, (unsigned)d));
  H5Dclose(scale);
}

// Where an array lies in the file.
typedef struct {
  int64_t offset, shape[NACRE_MAX_DIMENSIONS];
} Place;

// Creates the array if it is new.
static Place place_array(NacreFile *file, const NacreArray *array) {
  hid_t dataset = H5Dopen2(file->id, array->name, H5P_DEFAULT);
  if (dataset < 0) {
    dataset = create_dataset(file, array);
    for (int d = 0; d < array->dimensions && !file->error; d++)
      attach_axis(file, dataset, array, d);
  }
  Place place = {(int64_t)H5Dget_offset(dataset)};
  nacre_file_shape(file, array->name, place.shape);
  if (dataset >= 0)
    must(file, H5Dclose(dataset));
  return place;
}

// ---- On all ranks.

NacreFile *nacre_file_create(MPI_Comm comm, const char *path, const char *case_yaml) {
  NacreFile *file = nacre_file_new(comm, path);
  if (!nacre_rank(comm))
    create_hdf5(file, case_yaml);
  nacre_share_text(comm, &file->partial);
  nacre_agree(comm, &file->error);
  return file;
}

void nacre_file_set_number(NacreFile *file, const char *name, double value) {
  file->saw_not_finite |= file->finite_only && !isfinite(value);
  if (!file->error && !nacre_rank(file->comm))
    set_attribute(file, file->id, name, H5T_NATIVE_DOUBLE, &value);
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

// Elements that no box holds may be another call's, so the file's view leaves them out.
static void write_slab(void *context, const NacreSlab *slab) {
  const Target *target = context;
  NacreFile *file = target->file;
  MPI_Datatype view = MPI_DOUBLE;
  bool has_gaps = slab->given && memchr(slab->given, 0, slab->size);
  int count = has_gaps ? close_gaps(slab, &view) : (int)slab->size;
  MPI_Offset start = target->offset + slab->first * (int64_t)sizeof(double);
  must_mpi(file, MPI_File_set_view(file->shared, start, MPI_DOUBLE, view, "native", MPI_INFO_NULL));
  must_mpi(file, MPI_File_write_at_all(file->shared, 0, slab->values, count, MPI_DOUBLE,
                                       MPI_STATUS_IGNORE));
  if (view != MPI_DOUBLE)
    MPI_Type_free(&view);
  // The disk can work while the next slab is made, which leaves little for the sync to wait for.
  if (file->descriptor >= 0 && count >= NACRE_SLAB_SIZE / 16)
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static void open_shared(NacreFile *file) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "romio_ds_write", "disable"); // Data sieving needs file locks.
  must_mpi(file, MPI_File_open(file->comm, file->partial, MPI_MODE_RDWR, hints, &file->shared));
  MPI_Info_free(&hints);
}

void nacre_file_write(NacreFile *file, const NacreArray *array, const double *data) {
  if (file->error)
    return;
  size_t size = nacre_array_local_size(array);
  for (size_t i = 0; file->finite_only && i < size; i++)
    file->saw_not_finite |= !isfinite(data[i]);
  Place place = nacre_rank(file->comm) ? (Place){0} : place_array(file, array);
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

static void close_partial(NacreFile *file) {
  if (file->shared != MPI_FILE_NULL)
    must_mpi(file, MPI_File_close(&file->shared));
  MPI_Barrier(file->comm); // HDF5 sets the file's length as it closes.
  if (file->id >= 0)
    must(file, H5Fclose(file->id));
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
