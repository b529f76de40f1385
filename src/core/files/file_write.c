// Parallel HDF5 cannot recover from a write that fails on some ranks, and MPI-IO does not always
// report one. So disk space is set aside before HDF5 needs it, which turns a full disk into an
// ordinary error; a failure inside HDF5 aborts; and the data are read back before they count.
#include "core/files/file.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_OVERHEAD = 32 << 10, ARRAY_OVERHEAD = 8 << 10, BLOCK = 1 << 17 };

static hid_t must(const NacreFile *file, hid_t result) {
  if (result < 0)
    nacre_abort("cannot write %s: is the disk full? (%s)", file->path, nacre_hdf5_reason());
  return result;
}

// HDF5 writes its metadata with this call. If it fails on one rank, HDF5 goes on to skip a barrier,
// and all ranks hang. MPI's profiling interface lets the failure be caught before HDF5 sees it.
int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void *data, int count,
                      MPI_Datatype type, MPI_Status *status) {
  MPI_Status own, *outcome = status == MPI_STATUS_IGNORE ? &own : status;
  int written = -1;
  if (PMPI_File_write_at(file, offset, data, count, type, outcome) == MPI_SUCCESS)
    MPI_Get_count(outcome, type, &written);
  int size;
  MPI_Type_size(type, &size);
  if (written != count && size)
    nacre_abort("cannot write an HDF5 file of this run: %s", strerror(errno));
  return MPI_SUCCESS;
}

// Collective. Some file systems cannot do this, and there a full disk aborts.
static bool reserve(NacreFile *file, int64_t bytes) {
  if (file->descriptor >= 0 && !file->error &&
      fallocate(file->descriptor, 0, file->reserved, bytes) &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    nacre_disk_error(&file->error, "write", file->path);
  file->reserved += bytes;
  return nacre_agree(file->comm, &file->error);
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

void nacre_file_set_number(NacreFile *file, const char *name, double value) {
  file->saw_not_finite |= file->finite_only && !isfinite(value);
  if (!file->error)
    set_attribute(file, file->id, name, H5T_NATIVE_DOUBLE, &value);
}

NacreFile *nacre_file_create(MPI_Comm comm, const char *path, const char *case_yaml) {
  hid_t access_list;
  NacreFile *file = nacre_file_new(comm, path, &access_list);
  if (!nacre_rank(comm))
    file->descriptor = nacre_disk_begin(path, &file->error);
  int64_t overhead = FILE_OVERHEAD + (int64_t)strlen(case_yaml);
  if (reserve(file, overhead)) {
    NACRE_SCOPED char *partial = nacre_disk_partial(path);
    file->id = must(file, H5Fcreate(partial, H5F_ACC_TRUNC, H5P_DEFAULT, access_list));
    file->reserved = 0; // HDF5 has emptied the file.
    reserve(file, overhead);
    set_attribute(file, file->id, "format_version", H5T_NATIVE_INT, &(int){NACRE_FORMAT_VERSION});
    set_text(file, file->id, "nacre_version", nacre_version);
    set_text(file, file->id, "case", case_yaml);
  }
  H5Pclose(access_list);
  return file;
}

// Collective. Negative after a failure.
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

static uint64_t sum_bits(const double *data, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, &data[i], sizeof bits);
    sum += bits;
  }
  return sum;
}

static void write_boxes(NacreFile *file, hid_t dataset, const NacreArray *array,
                        const double *data) {
  file->written_sum += sum_bits(data, nacre_array_local_size(array));
  must(file, nacre_file_transfer(file, dataset, array, (double *)data, true) ? 0 : -1);
}

static void write_coordinates(NacreFile *file, hid_t scale, const NacreAxis *axis) {
  bool writer = !nacre_rank(file->comm);
  NACRE_SCOPED double *block = nacre_alloc(axis->size < BLOCK ? axis->size : BLOCK, sizeof *block);
  for (int64_t start = 0; start < axis->size; start += BLOCK) {
    NacreBox box = {{start}, {axis->size - start < BLOCK ? axis->size - start : BLOCK}};
    for (int64_t i = 0; writer && i < box.count[0]; i++)
      block[i] = axis->values ? axis->values[start + i] : (double)(start + i);
    write_boxes(file, scale, &(NacreArray){.dimensions = 1, .box_count = writer, &box}, block);
  }
}

// Collective. An axis is a dimension scale in the same group as its array.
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

void nacre_file_write(NacreFile *file, const NacreArray *array, const double *data) {
  if (file->error)
    return;
  size_t checked = file->finite_only ? nacre_array_local_size(array) : 0;
  for (size_t i = 0; i < checked; i++)
    file->saw_not_finite |= !isfinite(data[i]);
  hid_t dataset = H5Dopen2(file->id, array->name, H5P_DEFAULT);
  if (dataset < 0) {
    dataset = create_dataset(file, array);
    for (int d = 0; d < array->dimensions && !file->error; d++)
      attach_axis(file, dataset, array, d);
  }
  if (!file->error)
    write_boxes(file, dataset, array, data);
  if (dataset >= 0)
    must(file, H5Dclose(dataset));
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

// The sum of the bit patterns in this rank's share of every array.
static uint64_t read_back(NacreFile *file, int descriptor) {
  int rank = nacre_rank(file->comm), ranks = nacre_ranks(file->comm);
  NACRE_SCOPED double *block = nacre_alloc(BLOCK, sizeof *block);
  uint64_t sum = 0;
  for (size_t e = 0; e < file->extent_count; e++) {
    int64_t count = file->extents[e].size / (int64_t)sizeof *block;
    int64_t end = nacre_split(count, ranks, rank + 1);
    for (int64_t at = nacre_split(count, ranks, rank); at < end; at += BLOCK) {
      size_t size = end - at < BLOCK ? end - at : BLOCK;
      ssize_t got = pread(descriptor, block, size * sizeof *block,
                          file->extents[e].offset + at * (int64_t)sizeof *block);
      sum += sum_bits(block, got < 0 ? 0 : (size_t)got / sizeof *block);
    }
  }
  return sum;
}

void nacre_file_complete(NacreFile *file) {
  if (file->id >= 0)
    must(file, H5Fclose(file->id));
  file->id = H5I_INVALID_HID;
  if (file->descriptor >= 0)
    close(file->descriptor);
  file->descriptor = -1;
  if (!nacre_agree(file->comm, &file->error))
    return;
  // Every rank syncs, because each node caches its own writes.
  NACRE_SCOPED char *partial = nacre_disk_partial(file->path);
  int descriptor = open(partial, O_RDWR | O_CLOEXEC);
  if (descriptor < 0 || fsync(descriptor))
    nacre_disk_error(&file->error, "write", file->path);
  if (nacre_agree(file->comm, &file->error)) {
    uint64_t lost = file->written_sum - read_back(file, descriptor);
    MPI_Allreduce(MPI_IN_PLACE, &lost, 1, MPI_UINT64_T, MPI_SUM, file->comm);
    if (lost)
      nacre_set_error(&file->error, "cannot write %s: it does not read back. Is the disk full?",
                      file->path);
  }
  if (descriptor >= 0)
    close(descriptor);
}

bool nacre_file_publish(NacreFile *file, char **error) {
  NACRE_SCOPED char *partial = nacre_disk_partial(file->path);
  if (!nacre_rank(file->comm) && (file->error || !nacre_disk_commit(file->path, &file->error)))
    unlink(partial);
  bool good = nacre_agree(file->comm, &file->error) || nacre_set_error(error, "%s", file->error);
  nacre_file_close(file);
  return good;
}
